/* Watches for rebuilds of the domains that leave the masks as they were. */
#ifndef CAPTURE_REBUILD_WATCH_H
#define CAPTURE_REBUILD_WATCH_H

#include "parse/sample.h"
#include "schedstats/capture/sysroot.h"

struct witness {
	const struct sysroot *root;
	int uevents; /* -1 where the kernel's hotplug messages do not reach us */
	VEC(struct watched_dir) dirs;
};

void witness_open(struct witness *witness, const struct sysroot *root);
/* Chooses what to watch from here on: one CPU of each partition. */
void witness_aim(struct witness *witness, const struct snapshot *snap);
/* Adds the CPUs whose domains debugfs has made anew since the last call; says if there were any. */
bool witness_recreated(struct witness *witness, struct cpuset *recreated);
/* Adds the CPUs that have gone both offline and online since the last call. */
void witness_bounced(struct witness *witness, struct cpuset *bounced);
void witness_close(struct witness *witness);

#endif
