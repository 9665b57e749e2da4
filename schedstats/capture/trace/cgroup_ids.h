/* From the id by which BPF knows a cgroup, which is its directory's inode number, to its path. */
#ifndef CAPTURE_TRACE_CGROUP_IDS_H
#define CAPTURE_TRACE_CGROUP_IDS_H

#include "lib/map.h"
#include "schedstats/capture/cgroup_mounts.h"

struct cgroup_listing {
	struct names paths;
	struct map by_id; /* an index plus one */
};

struct cgroup_ids {
	const struct sysroot *root;
	const char *mount; /* NULL for none */
	/* The older one still has the cgroup that a task has just left by exiting. */
	struct cgroup_listing latest, older;
	struct map unknown; /* ids that the latest listing lacks */
	bool may_list;	    /* it is done at most once a sample */
};

void cgroup_ids_open(struct cgroup_ids *ids, const struct sysroot *root, const char *mount);
void cgroup_ids_close(struct cgroup_ids *ids);
/* Gives NULL for one that is out of view, or was removed before it was seen. Valid until the next
 * call. */
const char *cgroup_ids_path(struct cgroup_ids *ids, uint64_t id);

#endif
