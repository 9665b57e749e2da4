/*
 * Holds kernel.sched_schedstats on, and puts it back however we end.
 *
 * Holders share a lock in /run/schedstats, beside a file that says that the switch was off. The
 * last to let go restores it. A guardian process shares our lock and lets go for us if we are
 * killed; if it is killed too, the file stays, and the next holder takes the duty over.
 */
#ifndef CAPTURE_SYSCTL_H
#define CAPTURE_SYSCTL_H

#include <sys/types.h>

#include "schedstats/capture/sysroot.h"

#define SYSCTL_PATH "proc/sys/kernel/sched_schedstats"

struct sysctl_hold {
	bool held;
	int sysctl;
	int dir, holders;  /* -1 where /run cannot be used: then we act alone */
	bool was_off;	   /* for that case */
	int recorder_pipe; /* the guardian sees it close */
	pid_t guardian;
};

/* Gives -1, and says what will not be counted and why, if the switch is off and stays so. */
int sysctl_hold(struct sysctl_hold *hold, const struct sysroot *root, struct error *err);
/* Safe on a zeroed hold, and to repeat. */
void sysctl_release(struct sysctl_hold *hold);

#endif
