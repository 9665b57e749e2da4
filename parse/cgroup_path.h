/* Paths of cgroups, from their mount point: "/" or "/a/b". */
#ifndef PARSE_CGROUP_PATH_H
#define PARSE_CGROUP_PATH_H

#include "lib/text.h"

/* True if `path` is `ancestor`, or is below it. */
bool cgroup_is_within(const char *path, const char *ancestor);
/* The length of the parent's path, which starts this one; 0 for the root. */
size_t cgroup_parent_length(const char *path);

/*
 * True if a user's word names the cgroup: as its path, with or without the mount point; as a
 * systemd unit, with or without ".service"; or as its short name.
 */
bool cgroup_answers_to(const char *path, const char *word);

/* "docker:0123456789ab", "pod:1a2b3c4d", "pod:1a2b3c4d/0123456789ab", "api.service", or else the
 * path. */
void cgroup_put_short_name(struct buf *out, const char *path);
/* The same for a row of a tree, whose parents say the rest. */
void cgroup_put_leaf_name(struct buf *out, const char *path);

#endif
