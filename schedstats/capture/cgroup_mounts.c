#include "schedstats/capture/cgroup_mounts.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/cgroup_path.h"

#define USUAL_MOUNT "sys/fs/cgroup"
#define DELETED " (deleted)"

static bool list_has(struct substr list, const char *item)
{
	while (list.len)
		if (substr_is(substr_cut(&list, ','), item))
			return true;
	return false;
}

/* mountinfo has a blank or a backslash in octal. */
static char *unescape(struct substr text)
{
	struct buf out = { 0 };

	while (text.len) {
		const bool is_escape = text.at[0] == '\\' && text.len > 3;

		buf_putc(&out, (char)(is_escape ? (text.at[1] & 3) << 6 | (text.at[2] & 7) << 3 |
							  (text.at[3] & 7)
						: text.at[0]));
		text = substr_from(text, is_escape ? 4 : 1);
	}
	return buf_take(&out);
}

/* The usual place wins over a second mount, such as one inside a container's root. */
static bool take_mount(char **dir, struct substr point)
{
	substr_skip(&point, "/");
	if (*dir &&
	    (substr_starts(substr_of(*dir), USUAL_MOUNT) || !substr_starts(point, USUAL_MOUNT)))
		return false;
	free(*dir);
	*dir = unescape(point);
	return true;
}

static void set_top(char **top, struct substr mounted)
{
	free(*top);
	*top = substr_is(mounted, "/") ? xstrdup("") : unescape(mounted);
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
	if (list_has(options, "name=systemd") && take_mount(&v1->units, point))
		set_top(&v1->units_top, mounted);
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
	const bool is_v2 = !faccessat(root->dir, USUAL_MOUNT "/cgroup.controllers", F_OK, 0);

	if (!is_v2)
		v1->cpu = first_existing(root, USUAL_MOUNT "/cpu,cpuacct", USUAL_MOUNT "/cpu");
	v1->units = first_existing(root, USUAL_MOUNT "/systemd", NULL);
	v1->units_top = xstrdup("");
	v1->cpuacct = first_existing(root, USUAL_MOUNT "/cpu,cpuacct", USUAL_MOUNT "/cpuacct");
	v1->cpuset = first_existing(root, USUAL_MOUNT "/cpuset", NULL);
	v2->cpu = first_existing(root, is_v2 ? USUAL_MOUNT : USUAL_MOUNT "/unified", NULL);
	/* A copy of version 2 may have only the files that have counters. */
	if (!v2->cpu && !faccessat(root->dir, USUAL_MOUNT "/cpu.stat", F_OK, 0))
		v2->cpu = xstrdup(USUAL_MOUNT);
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
	if (v2.cpu && v1.cpu) {
		free(v1.units);
		free(v1.units_top);
		v1.units = xstrdup(v2.cpu);
		v1.units_top = xstrdup(v2.top);
		v1.units_are_v2 = true;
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
	free(mounts->units);
	free(mounts->units_top);
	*mounts = (struct cgroup_mounts){ 0 };
}

uint64_t cgroup_inode(const char *mount, const struct sysroot *root, const char *path)
{
	AUTO_FREE char *dir = mount ? xasprintf("%s%s", mount, path) : NULL;
	struct stat status;

	return dir && fstatat(root->dir, dir, &status, 0) == 0 ? status.st_ino : 0;
}

/* `controller` is NULL for version 2. Gives NULL if the cgroup is out of view. */
static char *path_in(const char *mount, const char *top, const char *controller,
		     const struct sysroot *root, const char *text)
{
	for (struct substr rest = substr_of(mount ? text : ""); rest.len;) {
		struct substr path = substr_cut(&rest, '\n');
		const struct substr id = substr_cut(&path, ':'),
				    controllers = substr_cut(&path, ':');
		char *copy;

		if (controller ? !list_has(controllers, controller) : !substr_is(id, "0"))
			continue;
		if (!substr_skip(&path, top) || (path.len && path.at[0] != '/') ||
		    substr_is(path, "/..") || substr_starts(path, "/../"))
			break;
		copy = substr_dup(path.len ? path : substr_of("/"));
		/* proc_cgroup_show() adds this, and a name can end in it too. */
		if (!controller && substr_ends(path, DELETED) && !cgroup_inode(mount, root, copy))
			copy[path.len - strlen(DELETED)] = '\0';
		return copy;
	}
	return NULL;
}

const char *cgroup_deeper(const char *path, const char *unit_path)
{
	return path && unit_path && cgroup_is_within(unit_path, path) ? unit_path : path;
}

void cgroup_put_path_in(struct buf *out, const struct cgroup_mounts *mounts,
			const struct sysroot *root, const char *text)
{
	AUTO_FREE char *path =
		path_in(mounts->cpu, mounts->top, mounts->is_v1 ? "cpu" : NULL, root, text);
	AUTO_FREE char *unit_path =
		path_in(mounts->units, mounts->units_top,
			mounts->units_are_v2 ? NULL : "name=systemd", root, text);

	if (path)
		buf_puts(out, cgroup_deeper(path, unit_path));
}

void cgroup_list_children(const char *mount, const struct sysroot *root, const char *path,
			  struct names *children)
{
	int fd = mount ? sysroot_openf(root, O_RDONLY | O_DIRECTORY, "%s%s", mount, path) : -1;
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);

	if (!dir) {
		fd_close(&fd);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (entry->d_type == DT_DIR && !streq(entry->d_name, ".") &&
		    !streq(entry->d_name, ".."))
			*vec_add(children) = xstrdup(entry->d_name);
	closedir(dir);
}

char *cgroup_child_path(const char *path, const char *child)
{
	return xasprintf("%s/%s", path[1] ? path : "", child);
}

static void find_named(const char *mount, const struct sysroot *root, const char *path,
		       struct nearest *nearest, struct names *found)
{
	AUTO_NAMES struct names children = { 0 };
	AUTO_BUF struct buf recorded = { 0 };

	cgroup_put_recorded(&recorded, path);
	if (cgroup_answers_to(buf_str(&recorded), nearest->wanted))
		*vec_add(found) = xstrdup(path);
	cgroup_list_children(mount, root, path, &children);
	vec_for_each(child, &children) {
		AUTO_FREE char *below = cgroup_child_path(path, *child);

		nearest_offer(nearest, strchr(nearest->wanted, '/') ? below : *child);
		find_named(mount, root, below, nearest, found);
	}
}

char *cgroup_resolve(const struct cgroup_mounts *mounts, const struct sysroot *root,
		     const char *word, struct error *err)
{
	AUTO_NAMES struct names found = { 0 };
	struct nearest nearest = { word };
	struct substr inside = substr_of(word);
	const char *chosen;

	if (!mounts->cpu) {
		error_format(err, "--cgroup: no cgroup file system is mounted");
		return NULL;
	}
	if (substr_skip(&inside, "/") && substr_skip(&inside, mounts->cpu) &&
	    substr_starts(inside, "/"))
		nearest.wanted = inside.at;
	find_named(mounts->cpu, root, "/", &nearest, &found);
	if (!found.len)
		find_named(mounts->units, root, "/", &nearest, &found);
	if (!found.len) {
		nearest_describe(&nearest, "cgroup", err);
		return NULL;
	}
	chosen = cgroup_choose((const char *const *)found.at, found.len, nearest.wanted, err);
	return chosen ? xstrdup(chosen) : NULL;
}
