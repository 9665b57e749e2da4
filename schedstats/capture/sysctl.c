#include "schedstats/capture/sysctl.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/fd.h"

#define HOLDERS_FILE "holders"
#define ORIGINAL_FILE "original"

static bool is_on(int sysctl)
{
	char value = 0;

	return pread(sysctl, &value, 1, 0) == 1 && value == '1';
}

static int set(int sysctl, const char *value)
{
	return pwrite(sysctl, value, strlen(value), 0) < 0 ? -1 : 0;
}

static void lock(int fd, int how)
{
	while (fd >= 0 && flock(fd, how) < 0 && errno == EINTR)
		continue;
}

static void open_state(struct sysctl_hold *hold, const struct sysroot *root)
{
	hold->dir = helper_open_state_dir(root);
	if (hold->dir >= 0)
		hold->holders = openat(hold->dir, HOLDERS_FILE,
				       O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (hold->holders < 0)
		fd_close(&hold->dir);
}

/* The lock on the directory serialises this with take(). */
static void drop_hold(const void *context)
{
	const struct sysctl_hold *hold = context;

	if (hold->dir < 0) {
		if (hold->was_off)
			set(hold->sysctl, "0\n");
		return;
	}
	lock(hold->dir, LOCK_EX);
	if (flock(hold->holders, LOCK_EX | LOCK_NB) == 0 &&
	    faccessat(hold->dir, ORIGINAL_FILE, F_OK, 0) == 0 && set(hold->sysctl, "0\n") == 0)
		unlinkat(hold->dir, ORIGINAL_FILE, 0);
	lock(hold->holders, LOCK_UN);
	lock(hold->dir, LOCK_UN);
}

static int take(struct sysctl_hold *hold)
{
	AUTO_FD int original = -1;
	int status = 0;

	lock(hold->dir, LOCK_EX);
	lock(hold->holders, LOCK_SH);
	if (!is_on(hold->sysctl)) {
		/*
		 * Only the file's existence is read, so it works even if /run has no room for data.
		 */
		if (hold->dir >= 0) {
			original = openat(hold->dir, ORIGINAL_FILE,
					  O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
			status = original < 0 ? -1 : 0;
			set(original, "0\n");
		}
		status = status < 0 ? -1 : set(hold->sysctl, "1\n");
	}
	lock(hold->dir, LOCK_UN);
	return status;
}

static int stays_off(struct error *err)
{
	return error_set(err,
			 "kernel.sched_schedstats is 0 and cannot be set (%s), so only run time, "
			 "waiting and busy time are counted. For the balancer and wake-ups, run as "
			 "root or first run 'sudo sysctl kernel.sched_schedstats=1'.",
			 strerror(errno));
}

int sysctl_hold(struct sysctl_hold *hold, const struct sysroot *root, struct error *err)
{
	*hold = (struct sysctl_hold){ .dir = -1, .holders = -1 };
	hold->sysctl = sysroot_openf(root, O_RDWR, SYSCTL_PATH);
	if (hold->sysctl < 0) {
		const int denied = errno;
		AUTO_FD int readable = sysroot_openf(root, O_RDONLY, SYSCTL_PATH);

		errno = denied;
		/* Kernels before 4.6 have no such sysctl, and always count. */
		return denied == ENOENT || is_on(readable) ? 0 : stays_off(err);
	}
	hold->held = true;
	hold->was_off = !is_on(hold->sysctl);
	open_state(hold, root);
	guardian_start(&hold->guardian,
		       &(struct guardian_task){ "sysctl-guardian",
						drop_hold,
						hold,
						{ hold->sysctl, hold->dir, hold->holders, -1 } });
	if (take(hold) == 0)
		return 0;
	(void)stays_off(err);
	sysctl_release(hold);
	return -1;
}

void sysctl_release(struct sysctl_hold *hold)
{
	if (!hold->held)
		return;
	hold->held = false;
	drop_hold(hold);
	guardian_stop(&hold->guardian);
	fd_close(&hold->holders);
	fd_close(&hold->dir);
	fd_close(&hold->sysctl);
}
