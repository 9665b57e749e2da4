/* Watches for rebuilds of the domains that leave the masks as they were. */
#ifndef CAPTURE_REBUILD_WATCH_H
#define CAPTURE_REBUILD_WATCH_H

#include "parse/schedstat/snapshot.h"
#include "schedstats/capture/sysroot.h"

struct rebuild_watch {
	const struct sysroot *root;
	int uevents; /* -1 where the kernel's hotplug messages do not reach us */
	VEC(struct watched_dir) dirs;
};

void rebuild_watch_open(struct rebuild_watch *watch, const struct sysroot *root);
/* Chooses what to watch from here on: one CPU of each partition. */
void rebuild_watch_select(struct rebuild_watch *watch, const struct snapshot *snap);
/*
 * Adds the CPUs whose domains debugfs has made anew since the last call; returns true if there were
 * any.
 */
bool rebuild_watch_recreated(struct rebuild_watch *watch, struct cpuset *recreated);
/* Adds the CPUs that have gone both offline and online since the last call. */
void rebuild_watch_bounced(struct rebuild_watch *watch, struct cpuset *bounced);
/* Safe on a zeroed watch. */
void rebuild_watch_close(struct rebuild_watch *watch);

#endif
