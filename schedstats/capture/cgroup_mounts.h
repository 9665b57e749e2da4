/* Where the cgroups of the CPU controller are, in version 2 or version 1. */
#ifndef CAPTURE_CGROUP_MOUNTS_H
#define CAPTURE_CGROUP_MOUNTS_H

#include "schedstats/capture/sysroot.h"

/* Directories under the sysroot. In version 2 the three are the same. All are NULL if none is
 * mounted. */
struct cgroup_mounts {
	char *cpu, *cpuacct, *cpuset;
	char *top; /* the cgroup that is mounted, as /proc names it; "" for the root */
	bool is_v1;
};

void cgroup_mounts_find(struct cgroup_mounts *mounts, const struct sysroot *root);
void cgroup_mounts_free(struct cgroup_mounts *mounts);

/* Gives the path, from the mount point, that a task's "cgroup" file holds; or nothing. */
struct substr cgroup_path_in(const struct cgroup_mounts *mounts, const char *text);

/* Appends the names of a cgroup's children. Returns false if it is gone. */
bool cgroup_list_children(const struct cgroup_mounts *mounts, const struct sysroot *root,
			  const char *path, struct names *children);
/* The caller frees it. */
char *cgroup_child_path(const char *path, const char *child);
/* Gives the path of the one cgroup that --cgroup names, which the caller frees; or NULL. */
char *cgroup_resolve(const struct cgroup_mounts *mounts, const struct sysroot *root,
		     const char *word, struct error *err);

#endif
