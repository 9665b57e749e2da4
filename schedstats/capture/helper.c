#include "schedstats/capture/helper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/fd.h"
#include "lib/text.h"

#define STATE_DIR "run/schedstats"

/* A helper must not keep the recorder's pipes and files open. */
static void close_all_but(const int *kept, size_t count)
{
	DIR *open_fds = opendir("/proc/self/fd");

	for (const struct dirent *entry; open_fds && (entry = readdir(open_fds));) {
		uint64_t fd;
		bool keep =
			!substr_to_u64(substr_of(entry->d_name), &fd) || (int)fd == dirfd(open_fds);

		for (size_t i = 0; i < count; i++)
			keep = keep || (int)fd == kept[i];
		if (!keep)
			close((int)fd);
	}
	if (open_fds)
		closedir(open_fds);
}

void helper_begin(const char *name, const int *kept, size_t count)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, name);
	close_all_but(kept, count);
}

_Noreturn static void guard(const struct guardian_task *task, const int *recorder_pipe, int ready)
{
	int kept[MOST_GUARDED_FDS + 2] = { recorder_pipe[0], ready };
	char none;

	memcpy(kept + 2, task->kept, sizeof(task->kept));
	close(recorder_pipe[1]);
	helper_begin(task->name, kept, ARRAY_SIZE(kept));
	close(ready);
	/* Nothing is ever written: this returns when the recorder is gone. */
	while (read(recorder_pipe[0], &none, 1) < 0 && errno == EINTR)
		continue;
	task->undo(task->context);
	_exit(0);
}

bool guardian_start(struct guardian *guardian, const struct guardian_task *task)
{
	int recorder_pipe[2] = { -1, -1 }, ready[2] = { -1, -1 };
	pid_t pid = -1;
	char none;

	if (pipe2(recorder_pipe, O_CLOEXEC) == 0 && pipe2(ready, O_CLOEXEC) == 0)
		pid = fork();
	if (!pid)
		guard(task, recorder_pipe, ready[1]);
	fd_close(&recorder_pipe[0]);
	fd_close(&ready[1]);
	while (pid > 0 && read(ready[0], &none, 1) < 0 && errno == EINTR)
		continue;
	fd_close(&ready[0]);
	if (pid > 0)
		*guardian = (struct guardian){ pid, recorder_pipe[1] };
	else
		fd_close(&recorder_pipe[1]);
	return pid > 0;
}

void guardian_stop(struct guardian *guardian)
{
	if (!guardian->pid)
		return;
	kill(guardian->pid, SIGKILL);
	waitpid(guardian->pid, NULL, 0);
	fd_close(&guardian->recorder_pipe);
	guardian->pid = 0;
}

/* Nobody else may be able to plant state there, or to hold its locks against us. */
int helper_open_state_dir(const struct sysroot *root)
{
	struct stat status;
	int dir;

	mkdirat(root->dir, STATE_DIR, 0700);
	dir = sysroot_openf(root, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, STATE_DIR);
	if (dir >= 0 && (fstat(dir, &status) < 0 || status.st_uid != geteuid() ||
			 status.st_mode & (S_IWGRP | S_IWOTH)))
		fd_close(&dir);
	return dir;
}
