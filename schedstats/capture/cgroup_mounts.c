#include "schedstats/capture/cgroup_mounts.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/cgroup_path.h"

#define USUAL_MOUNT "sys/fs/cgroup"

static bool list_has(struct substr list, const char *item)
{
	while (list.len)
		if (substr_is(substr_cut(&list, ','), item))
			return true;
	return false;
}

/* The usual place wins over a second mount, such as one inside a container's root. */
static bool take_mount(char **dir, struct substr point)
{
	substr_skip(&point, "/");
	if (*dir &&
	    (substr_starts(substr_of(*dir), USUAL_MOUNT) || !substr_starts(point, USUAL_MOUNT)))
		return false;
	free(*dir);
	*dir = substr_dup(point);
	return true;
}

static void set_top(char **top, struct substr mounted)
{
	free(*top);
	*top = substr_is(mounted, "/") ? xstrdup("") : substr_dup(mounted);
}

/* A line is "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE OPTIONS". */
static void read_mount(struct substr line, struct cgroup_mounts *v1, struct cgroup_mounts *v2)
{
	struct substr word, mounted, point, type, options;

	for (int i = 0; i < 4; i++)
		mounted = substr_word(&line);
	point = substr_word(&line);
	do
		word = substr_word(&line);
	while (word.len && !substr_is(word, "-"));
	type = substr_word(&line);
	substr_word(&line);
	options = substr_word(&line);

	if (substr_is(type, "cgroup2") && take_mount(&v2->cpu, point))
		set_top(&v2->top, mounted);
	if (!substr_is(type, "cgroup"))
		return;
	if (list_has(options, "cpu") && take_mount(&v1->cpu, point))
		set_top(&v1->top, mounted);
	if (list_has(options, "cpuacct"))
		take_mount(&v1->cpuacct, point);
	if (list_has(options, "cpuset"))
		take_mount(&v1->cpuset, point);
}

static char *first_existing(const struct sysroot *root, const char *one, const char *other)
{
	if (!faccessat(root->dir, one, F_OK, 0))
		return xstrdup(one);
	return other && !faccessat(root->dir, other, F_OK, 0) ? xstrdup(other) : NULL;
}

/* Under --sysroot, mountinfo is missing or has our own mount points. */
static void guess_mounts(const struct sysroot *root, struct cgroup_mounts *v1,
			 struct cgroup_mounts *v2)
{
	if (faccessat(root->dir, USUAL_MOUNT "/cgroup.controllers", F_OK, 0) < 0)
		v1->cpu = first_existing(root, USUAL_MOUNT "/cpu,cpuacct", USUAL_MOUNT "/cpu");
	v1->cpuacct = first_existing(root, USUAL_MOUNT "/cpu,cpuacct", USUAL_MOUNT "/cpuacct");
	v1->cpuset = first_existing(root, USUAL_MOUNT "/cpuset", NULL);
	v2->cpu = first_existing(root, USUAL_MOUNT, NULL);
	v1->top = xstrdup("");
	v2->top = xstrdup("");
}

void cgroup_mounts_find(struct cgroup_mounts *mounts, const struct sysroot *root)
{
	struct cgroup_mounts v1 = { .is_v1 = true }, v2 = { 0 };
	AUTO_BUF struct buf text = { 0 };

	if (sysroot_is_live(root) && sysroot_read(root, &text, "proc/self/mountinfo"))
		for (struct substr rest = substr_of_buf(&text); rest.len;)
			read_mount(substr_cut(&rest, '\n'), &v1, &v2);
	else
		guess_mounts(root, &v1, &v2);
	if (v2.cpu) {
		v2.cpuacct = xstrdup(v2.cpu);
		v2.cpuset = xstrdup(v2.cpu);
	}
	/* A controller that version 1 has mounted is not in version 2. */
	*mounts = v1.cpu ? v1 : v2;
	cgroup_mounts_free(v1.cpu ? &v2 : &v1);
}

void cgroup_mounts_free(struct cgroup_mounts *mounts)
{
	free(mounts->cpu);
	free(mounts->cpuacct);
	free(mounts->cpuset);
	free(mounts->top);
	*mounts = (struct cgroup_mounts){ 0 };
}

struct substr cgroup_path_in(const struct cgroup_mounts *mounts, const char *text)
{
	for (struct substr rest = substr_of(text && mounts->cpu ? text : ""); rest.len;) {
		struct substr path = substr_cut(&rest, '\n');
		const struct substr id = substr_cut(&path, ':'),
				    controllers = substr_cut(&path, ':');

		if (mounts->is_v1 ? !list_has(controllers, "cpu") : !substr_is(id, "0"))
			continue;
		if (!substr_skip(&path, mounts->top) || (path.len && path.at[0] != '/') ||
		    substr_starts(path, "/.."))
			break;
		path.len -= substr_ends(path, " (deleted)") ? strlen(" (deleted)") : 0;
		return path.len ? path : substr_of("/");
	}
	return substr_of("");
}

bool cgroup_list_children(const struct cgroup_mounts *mounts, const struct sysroot *root,
			  const char *path, struct names *children)
{
	int fd = sysroot_openf(root, O_RDONLY | O_DIRECTORY, "%s%s", mounts->cpu, path);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);

	if (!dir) {
		fd_close(&fd);
		return false;
	}
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (entry->d_type == DT_DIR && !streq(entry->d_name, ".") &&
		    !streq(entry->d_name, ".."))
			*vec_add(children) = xstrdup(entry->d_name);
	closedir(dir);
	return true;
}

char *cgroup_child_path(const char *path, const char *child)
{
	return xasprintf("%s/%s", path[1] ? path : "", child);
}

static void find_named(const struct cgroup_mounts *mounts, const struct sysroot *root,
		       const char *path, struct nearest *nearest, struct names *found)
{
	AUTO_NAMES struct names children = { 0 };

	if (cgroup_answers_to(path, nearest->wanted))
		*vec_add(found) = xstrdup(path);
	cgroup_list_children(mounts, root, path, &children);
	vec_for_each(child, &children) {
		AUTO_FREE char *below = cgroup_child_path(path, *child);

		nearest_offer(nearest, strchr(nearest->wanted, '/') ? below : *child);
		find_named(mounts, root, below, nearest, found);
	}
}

char *cgroup_resolve(const struct cgroup_mounts *mounts, const struct sysroot *root,
		     const char *word, struct error *err)
{
	AUTO_NAMES struct names found = { 0 };
	struct nearest nearest = { word };
	struct substr inside = substr_of(word);

	if (!mounts->cpu) {
		error_format(err, "--cgroup: no cgroup file system is mounted");
		return NULL;
	}
	if (substr_skip(&inside, "/") && substr_skip(&inside, mounts->cpu) &&
	    substr_starts(inside, "/"))
		nearest.wanted = inside.at;
	find_named(mounts, root, "/", &nearest, &found);
	vec_for_each(path, &found)
		if (found.len == 1 || streq(*path + 1, word))
			return xstrdup(*path);
	if (found.len)
		error_format(err, "--cgroup %s names both %s and %s: give the path", word,
			     found.at[0], found.at[1]);
	else
		nearest_describe(&nearest, "cgroup", err);
	return NULL;
}
