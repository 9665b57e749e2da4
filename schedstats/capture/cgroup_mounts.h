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
	/*
	 * With version 1, systemd puts a unit in the CPU controller's tree only if it has a CPU
	 * setting. Its own tree, which is of version 2 on a hybrid host, has the rest. NULL if
	 * there is none.
	 */
	char *units, *units_top;
	bool units_are_v2;
};

void cgroup_mounts_find(struct cgroup_mounts *mounts, const struct sysroot *root);
void cgroup_mounts_free(struct cgroup_mounts *mounts);

/* Appends the path, from the mount point, that a task's "cgroup" file holds; or nothing. */
void cgroup_put_path_in(struct buf *out, const struct cgroup_mounts *mounts,
			const struct sysroot *root, const char *text);
/* Gives the deeper of a task's paths in the two trees. Either may be NULL. */
const char *cgroup_deeper(const char *path, const char *unit_path);

/* `mount` is one of the directories above, and may be NULL. */

/* Gives the inode number of the cgroup's directory, or 0 if there is none. */
uint64_t cgroup_inode(const char *mount, const struct sysroot *root, const char *path);
/* Appends the names of a cgroup's children. */
void cgroup_list_children(const char *mount, const struct sysroot *root, const char *path,
			  struct names *children);
/* The caller frees it. */
char *cgroup_child_path(const char *path, const char *child);
/* Gives the path of the one cgroup that --cgroup names, which the caller frees; or NULL. */
char *cgroup_resolve(const struct cgroup_mounts *mounts, const struct sysroot *root,
		     const char *word, struct error *err);

#endif
