/* Reads one thread's files under /proc. */
#ifndef CAPTURE_THREAD_FILES_H
#define CAPTURE_THREAD_FILES_H

#include "parse/sources/threads.h"
#include "schedstats/capture/cgroup_mounts.h"
#include "schedstats/capture/wait_start.h"

struct thread_files {
	const struct sysroot *root;
	struct cgroup_mounts mounts;
	struct wait_start_reader wait_start;
	bool has_our_pids; /* so a system call can stand in for a file */
	int fd_limit;	   /* a descriptor below this may be kept open */

	/* Of the latest reading. */
	uint32_t parent; /* in the stat file that was read last */
	struct cpuset allowed;
	struct buf cgroup;
	struct buf text;
};

void thread_files_open(struct thread_files *files, const struct sysroot *root);
void thread_files_close(struct thread_files *files);

/*
 * These return false if the thread is gone. The reading's tid and pid say which it is.
 *
 * The counts. *fd starts at -1, and may be left open: reading again then costs a quarter as much.
 */
bool thread_read_counts(struct thread_files *files, int *fd, struct thread_reading *reading);
/* The state, the name, and all else that the stat file has. */
bool thread_read_stat(struct thread_files *files, struct thread_reading *reading);
/* After the stat file: the cgroup, `allowed`, and what is read of a runnable or deadline thread. */
bool thread_read_rest(struct thread_files *files, struct thread_reading *reading);

#endif
