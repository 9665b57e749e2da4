/* Paths of cgroups, from their mount point: "/" or "/a/b". */
#ifndef PARSE_CGROUP_PATH_H
#define PARSE_CGROUP_PATH_H

#include <limits.h>

#include "lib/text.h"

/* A byte can take four to write. */
#define MAX_RECORDED_PATH ((size_t)4 * PATH_MAX)

/* True if `path` is `ancestor`, or is below it. */
bool cgroup_is_within(const char *path, const char *ancestor);
/* The length of the parent's path, which starts this one; 0 for the root. */
size_t cgroup_parent_length(const char *path);

/* Appends the kernel's path as a recording has it: printable, and unlike that of any other. */
void cgroup_put_recorded(struct buf *out, const char *path);

/* The reverse. */
void cgroup_put_real(struct buf *out, const char *recorded);

/*
 * True if a user's word names the cgroup with this recorded path: as its path, with or without the
 * mount point; as a systemd unit, with or without ".service"; as a container's id or a pod's UID;
 * or as its short name.
 */
bool cgroup_answers_to(const char *path, const char *word);
/* Of those that answer to the word, gives the one that is meant: or NULL, if that is unclear. */
const char *cgroup_choose(const char *const *paths, size_t count, const char *word,
			  struct error *err);

struct container {
	struct substr id;    /* empty unless the cgroup is a container's own */
	const char *runtime; /* "docker", "podman", "crio", "containerd" or "container" */
	bool is_of_pod;	     /* the cgroup is a pod, or a container in one */
};

struct container cgroup_container(const char *path);

/*
 * The length of the start of the path that is its service: a pod or container; else a user's slice
 * for a login session; else the first cgroup that is no slice.
 */
size_t cgroup_service_length(const char *path);
/* As Kubernetes writes it; NULL unless the cgroup is a pod. The caller frees it. */
char *cgroup_pod_uid(const char *path);

/* "docker:0123456789ab", "pod:1a2b3c4d", "pod:1a2b3c4d/0123456789ab", "api.service", or else the
 * path. */
void cgroup_put_short_name(struct buf *out, const char *path);
/* The same for a row of a tree, whose parents say the rest. */
void cgroup_put_leaf_name(struct buf *out, const char *path);

#endif
