/*
 * Holds kernel.sched_schedstats at 1, and restores it however this process ends.
 *
 * Each holder has a shared lock in /run/schedstats, where a file records that the sysctl was 0.
 * The last holder to leave restores it. A forked guardian shares our lock, and leaves for us if we
 * are killed. If it is killed too, the file stays, and the next holder restores the sysctl.
 */
#ifndef CAPTURE_SYSCTL_H
#define CAPTURE_SYSCTL_H

#include "schedstats/capture/helper.h"

#define SYSCTL_PATH "proc/sys/kernel/sched_schedstats"

struct sysctl_hold {
	bool held;
	int sysctl;
	int dir, holders; /* -1 where /run cannot be used: then we act alone */
	bool was_off;	  /* for that case */
	struct guardian guardian;
};

/* Gives -1, and says what will not be counted and why, if the sysctl is 0 and cannot be set. */
int sysctl_hold(struct sysctl_hold *hold, const struct sysroot *root, struct error *err);
/* Safe on a zeroed hold, and to repeat. */
void sysctl_release(struct sysctl_hold *hold);

#endif
