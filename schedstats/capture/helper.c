#include "schedstats/capture/helper.h"

#include <dirent.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/text.h"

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
