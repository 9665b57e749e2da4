/* Processes that are forked to outlive the recorder, however it ends. */
#ifndef CAPTURE_HELPER_H
#define CAPTURE_HELPER_H

#include <sys/types.h>

#include "schedstats/capture/sysroot.h"

/*
 * In the child: blocks every signal, leaves the process group, and closes all but `kept`. `name`
 * differs from ours so that `pkill -9 schedstats` spares it.
 */
void helper_begin(const char *name, const int *kept, size_t count);

#define MOST_GUARDED_FDS 4

/* A helper that undoes something if the recorder is killed. A zeroed one has not started. */
struct guardian {
	pid_t pid;
	int recorder_pipe; /* it sees this close */
};

struct guardian_task {
	const char *name;
	void (*undo)(const void *context);
	const void *context;	    /* as it is at the start */
	int kept[MOST_GUARDED_FDS]; /* the descriptors that it needs; the rest are -1 */
};

/* Returns once it is out of our process group, so that killing the group spares it. False if it
 * cannot start. */
bool guardian_start(struct guardian *guardian, const struct guardian_task *task);
/* It undoes nothing. */
void guardian_stop(struct guardian *guardian);

/* /run/schedstats, where what is to be undone outlasts the guardian too. Gives -1 unless only we
 * can write there. */
int helper_open_state_dir(const struct sysroot *root);

#endif
