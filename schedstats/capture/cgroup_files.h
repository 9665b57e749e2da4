/* Reads one cgroup's counters and settings. */
#ifndef CAPTURE_CGROUP_FILES_H
#define CAPTURE_CGROUP_FILES_H

#include "parse/sources/cgroups.h"
#include "schedstats/capture/cgroup_mounts.h"

/* Start with `root` set, and `mounts` found. */
struct cgroup_files {
	const struct sysroot *root;
	struct cgroup_mounts mounts;
	struct buf text;
};

/* `only_unit`: it is in systemd's tree, and not in the CPU controller's. */
void cgroup_read_counters(struct cgroup_files *files, const char *path, bool only_unit,
			  uint64_t *values);
void cgroup_read_settings(struct cgroup_files *files, const struct cpuset *online,
			  struct cgroup_reading *reading, struct cpuset *allowed);

#endif
