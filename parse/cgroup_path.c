#include "parse/cgroup_path.h"

#define CONTAINER_ID_LENGTH 64
#define SHORT_ID_LENGTH 12
#define POD_UID_LENGTH 36
#define SHORT_UID_LENGTH 8

bool cgroup_is_within(const char *path, const char *ancestor)
{
	const size_t len = strlen(ancestor);

	return len == 1 || (!strncmp(path, ancestor, len) && (!path[len] || path[len] == '/'));
}

size_t cgroup_parent_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return !slash || !path[1] ? 0 : MAX((size_t)(slash - path), 1);
}

static struct substr last_component(struct substr path)
{
	const char *slash = memrchr(path.at, '/', path.len);

	return slash ? substr_from(path, (size_t)(slash + 1 - path.at)) : path;
}

static struct substr without_suffix(struct substr name, const char *suffix)
{
	name.len -= substr_ends(name, suffix) ? strlen(suffix) : 0;
	return name;
}

/* "docker-ID.scope" under systemd's driver, and a bare ID under cgroupfs's. Gives the ID, or
 * nothing. */
static struct substr container_id(struct substr name)
{
	struct substr id = without_suffix(name, ".scope");

	if (id.len < CONTAINER_ID_LENGTH || memmem(id.at, id.len, "conmon", strlen("conmon")))
		return substr_of("");
	id = substr_from(id, id.len - CONTAINER_ID_LENGTH);
	for (size_t i = 0; i < id.len; i++)
		if (hex_digit(id.at[i]) < 0)
			return substr_of("");
	return id;
}

/* "kubepods-burstable-podUID.slice" or "podUID". Gives the UID, or nothing. */
static struct substr pod_uid(struct substr name)
{
	const struct substr bare = without_suffix(name, ".slice");
	struct substr tail;

	if (bare.len < strlen("pod") + POD_UID_LENGTH)
		return substr_of("");
	tail = substr_from(bare, bare.len - strlen("pod") - POD_UID_LENGTH);
	return substr_skip(&tail, "pod") && hex_digit(tail.at[0]) >= 0 ? tail : substr_of("");
}

static const char *runtime_of(struct substr name, struct substr parent)
{
	static const char *const runtimes[][2] = {
		{ "docker", "docker" },
		{ "libpod", "podman" },
		{ "crio", "crio" },
		{ "cri-containerd", "containerd" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (substr_starts(name, runtimes[i][0]) || substr_starts(parent, runtimes[i][0]))
			return runtimes[i][1];
	return "container";
}

/* Returns false, and appends nothing, unless the cgroup is a container or a pod. */
static bool put_container(struct buf *out, const char *path, bool with_pod)
{
	const struct substr name = last_component(substr_of(path));
	const struct substr parent =
		last_component((struct substr){ path, cgroup_parent_length(path) });
	const struct substr id = container_id(name), uid = pod_uid(id.len ? parent : name);

	if (uid.len && (with_pod || !id.len))
		buf_printf(out, "pod:%.*s%s", SHORT_UID_LENGTH, uid.at, id.len ? "/" : "");
	else if (id.len)
		buf_printf(out, "%s:", runtime_of(name, parent));
	if (id.len)
		buf_add(out, id.at, SHORT_ID_LENGTH);
	return uid.len || id.len;
}

/* systemd writes a dash within a name as \x2d. */
static void put_unit(struct buf *out, struct substr name)
{
	while (name.len) {
		if (substr_skip(&name, "\\x2d")) {
			buf_putc(out, '-');
		} else {
			buf_putc(out, name.at[0]);
			name = substr_from(name, 1);
		}
	}
}

void cgroup_put_short_name(struct buf *out, const char *path)
{
	const struct substr name = last_component(substr_of(path));

	if (put_container(out, path, true))
		return;
	if (substr_ends(name, ".service") || substr_ends(name, ".scope") ||
	    substr_ends(name, ".slice"))
		put_unit(out, name);
	else
		buf_puts(out, path);
}

void cgroup_put_leaf_name(struct buf *out, const char *path)
{
	if (!put_container(out, path, false))
		put_unit(out, path[1] ? last_component(substr_of(path)) : substr_of(path));
}

/* Version 1 has a mount for each set of controllers. */
static void skip_mount_point(struct substr *word)
{
	static const char *const hierarchies[] = { "/cpu,cpuacct/", "/cpuacct,cpu/", "/cpu/",
						   "/unified/" };

	if (!substr_skip(word, "/sys/fs/cgroup"))
		return;
	array_for_each(hierarchy, hierarchies)
		if (substr_skip(word, *hierarchy))
			return;
}

bool cgroup_answers_to(const char *path, const char *word)
{
	const struct substr name = last_component(substr_of(path));
	struct substr wanted = substr_of(word);
	AUTO_BUF struct buf short_name = { 0 };

	skip_mount_point(&wanted);
	while (substr_skip(&wanted, "/"))
		continue;
	while (substr_ends(wanted, "/"))
		wanted.len--;
	if (substr_is(wanted, path + 1))
		return true;
	cgroup_put_short_name(&short_name, path);
	return streq(buf_str(&short_name), word) || (strchr(word, '.') && substr_is(name, word)) ||
	       (substr_ends(name, ".service") && substr_is(without_suffix(name, ".service"), word));
}
