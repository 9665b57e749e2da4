#include "schedstats/capture/trace/cgroup_ids.h"

#include <sys/stat.h>

static void listing_free(struct cgroup_listing *listing)
{
	names_free(&listing->paths);
	map_free(&listing->by_id);
}

/* Takes over the path. */
static void list_below(struct cgroup_ids *ids, char *path)
{
	AUTO_NAMES struct names children = { 0 };
	AUTO_FREE char *dir = xasprintf("%s%s", ids->mount, path);
	struct stat status;

	*vec_add(&ids->latest.paths) = path;
	if (fstatat(ids->root->dir, dir, &status, 0) < 0)
		return;
	map_put(&ids->latest.by_id, status.st_ino, ids->latest.paths.len);
	/* A directory has two links, and one more for each below it. */
	if (status.st_nlink != 2)
		cgroup_list_children(ids->mount, ids->root, path, &children);
	vec_for_each(child, &children)
		list_below(ids, cgroup_child_path(path, *child));
}

static void list_again(struct cgroup_ids *ids)
{
	listing_free(&ids->older);
	ids->older = ids->latest;
	ids->latest = (struct cgroup_listing){ 0 };
	ids->may_list = false;
	map_free(&ids->unknown);
	if (ids->mount)
		list_below(ids, xstrdup("/"));
}

void cgroup_ids_open(struct cgroup_ids *ids, const struct sysroot *root, const char *mount)
{
	*ids = (struct cgroup_ids){ root, mount };
	list_again(ids);
}

void cgroup_ids_close(struct cgroup_ids *ids)
{
	listing_free(&ids->latest);
	listing_free(&ids->older);
	map_free(&ids->unknown);
}

static const char *find(const struct cgroup_listing *listing, uint64_t id)
{
	const size_t found = map_get(&listing->by_id, id);

	return found ? listing->paths.at[found - 1] : NULL;
}

const char *cgroup_ids_path(struct cgroup_ids *ids, uint64_t id)
{
	const char *path = find(&ids->latest, id);

	if (!path && !find(&ids->older, id) && !map_get(&ids->unknown, id) && ids->may_list) {
		list_again(ids);
		path = find(&ids->latest, id);
	}
	if (!path && !ids->may_list)
		map_put(&ids->unknown, id, 1);
	return path ? path : find(&ids->older, id);
}
