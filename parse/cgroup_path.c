#include "parse/cgroup_path.h"

#define CONTAINER_ID_LENGTH 64
#define SHORT_ID_LENGTH 12
#define POD_UID_LENGTH 36
/* A static pod's is a hash of its manifest. */
#define STATIC_POD_UID_LENGTH 32
#define SHORT_UID_LENGTH 8
#define ESCAPE_LENGTH (sizeof("\\xNN") - 1)
#define LONGEST_CHARACTER 4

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

/* Gives the byte that a \xNN at the start of the text stands for, or -1. */
static int escaped_byte(const char *text)
{
	return text[0] == '\\' && text[1] == 'x' && hex_digit(text[2]) >= 0 &&
			       hex_digit(text[3]) >= 0
		       ? hex_digit(text[2]) << 4 | hex_digit(text[3])
		       : -1;
}

/* The length of a character that systemd has escaped and we never would, such as \x2d; else 0. */
static size_t foreign_escape_length(const char *text)
{
	char bytes[LONGEST_CHARACTER + 1] = { 0 };
	AUTO_BUF struct buf safe = { 0 };
	size_t len = 0;
	uint32_t code;

	for (int byte;
	     len < LONGEST_CHARACTER && (byte = escaped_byte(text + len * ESCAPE_LENGTH)) >= 0;)
		bytes[len++] = (char)byte;
	len = utf8_decode((struct substr){ bytes, len }, &code);
	bytes[len] = '\0';
	text_put_safe(&safe, bytes, false);
	return safe.len == len && code != '\\' ? len * ESCAPE_LENGTH : 0;
}

void cgroup_put_recorded(struct buf *out, const char *path)
{
	AUTO_BUF struct buf distinct = { 0 };

	for (const char *at = strchr(path, '\\'); at; at = strchr(path, '\\')) {
		const size_t kept = escaped_byte(at) < 0 ? 1 : foreign_escape_length(at);

		buf_add(&distinct, path, (size_t)(at - path) + kept);
		buf_puts(&distinct, kept ? "" : "\\x5c");
		path = at + MAX(kept, 1);
	}
	if (distinct.len)
		buf_puts(&distinct, path);
	text_put_safe(out, distinct.len ? buf_str(&distinct) : path, false);
}

void cgroup_put_real(struct buf *out, const char *recorded)
{
	while (*recorded) {
		const int byte = escaped_byte(recorded);
		const size_t kept = byte <= 0 ? 1 : foreign_escape_length(recorded);

		buf_add(out, recorded, kept);
		buf_fill(out, (char)byte, !kept);
		recorded += kept ? kept : ESCAPE_LENGTH;
	}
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
	static const size_t lengths[] = { POD_UID_LENGTH, STATIC_POD_UID_LENGTH };
	const struct substr bare = without_suffix(name, ".slice");

	array_for_each(length, lengths) {
		struct substr tail =
			substr_from(bare, minus_or_zero(bare.len, strlen("pod") + *length));

		if (substr_skip(&tail, "pod") && tail.len == *length && hex_digit(tail.at[0]) >= 0)
			return tail;
	}
	return substr_of("");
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

static struct substr parent_of(struct substr path)
{
	path.len -= MIN(last_component(path).len + 1, path.len);
	return path;
}

/* crun puts a container's tasks one level down, in "ID.scope/container". */
static struct substr without_crun_child(struct substr path)
{
	return substr_is(last_component(path), "container") &&
			       container_id(last_component(parent_of(path))).len
		       ? parent_of(path)
		       : path;
}

struct container cgroup_container(const char *path)
{
	const struct substr name = last_component(substr_of(path));
	const struct substr parent = last_component(parent_of(substr_of(path)));
	const struct substr id = container_id(name);

	return (struct container){ id, runtime_of(name, parent),
				   pod_uid(id.len ? parent : name).len > 0 };
}

size_t cgroup_service_length(const char *path)
{
	size_t unit_end = 0, end = 0;

	while (path[end] && path[end + 1]) {
		const struct substr name = { path + end + 1, strcspn(path + end + 1, "/") };
		const bool is_session =
			substr_starts(name, "session-") && substr_ends(name, ".scope");

		if (!unit_end && !substr_ends(name, ".slice"))
			unit_end = is_session && end ? end : end + 1 + name.len;
		end += 1 + name.len;
		if (pod_uid(name).len || container_id(name).len)
			return end;
	}
	return unit_end ? unit_end : strlen(path);
}

char *cgroup_pod_uid(const char *path)
{
	const struct substr uid = pod_uid(last_component(substr_of(path)));
	char *copy = uid.len ? substr_dup(uid) : NULL;

	for (char *at = copy; at && (at = strchr(at, '_'));)
		*at = '-';
	return copy;
}

/* Returns false, and appends nothing, unless the cgroup is a container or a pod. */
static bool put_container(struct buf *out, struct substr path, bool with_pod)
{
	const struct substr name = last_component(path), parent = last_component(parent_of(path));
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

	if (put_container(out, without_crun_child(substr_of(path)), true))
		return;
	if (substr_ends(name, ".service") || substr_ends(name, ".scope") ||
	    substr_ends(name, ".slice"))
		put_unit(out, name);
	else
		buf_puts(out, path);
}

void cgroup_put_leaf_name(struct buf *out, const char *path)
{
	if (!put_container(out, substr_of(path), false))
		put_unit(out, path[1] ? last_component(substr_of(path)) : substr_of(path));
}

/* Version 1 has a mount for each set of controllers. */
static void skip_mount_point(struct substr *word)
{
	static const char *const hierarchies[] = { "/cpu,cpuacct/", "/cpuacct,cpu/", "/cpu/",
						   "/unified/", "/systemd/" };

	if (!substr_skip(word, "/sys/fs/cgroup"))
		return;
	array_for_each(hierarchy, hierarchies)
		if (substr_skip(word, *hierarchy))
			return;
}

/* The start of an id, as docker prints it; or after "RUNTIME://", as kubectl does. */
static bool is_container_named(struct substr name, const char *word)
{
	const char *scheme_end = strstr(word, "://");
	const char *id = scheme_end ? scheme_end + strlen("://") : word;

	return strlen(id) >= SHORT_ID_LENGTH && substr_starts(container_id(name), id);
}

/* systemd's driver writes a UID's dashes as underscores. */
static bool is_pod_named(struct substr name, const char *word)
{
	const struct substr uid = pod_uid(name);
	struct substr wanted = substr_of(word);

	if (!substr_skip(&wanted, "pod:"))
		substr_skip(&wanted, "pod");
	for (size_t i = 0; i < MIN(uid.len, wanted.len); i++)
		if (wanted.at[i] != uid.at[i] && (wanted.at[i] != '-' || uid.at[i] != '_'))
			return false;
	return uid.len && uid.len == wanted.len;
}

static bool answers_to(const char *path, const char *word)
{
	const struct substr name = last_component(substr_of(path));
	struct substr wanted = substr_of(word);
	AUTO_BUF struct buf short_name = { 0 };

	skip_mount_point(&wanted);
	while (substr_skip(&wanted, "/"))
		continue;
	while (substr_ends(wanted, "/"))
		wanted.len--;
	if (substr_is(wanted, path + 1) || is_container_named(name, word) ||
	    is_pod_named(name, word))
		return true;
	cgroup_put_short_name(&short_name, path);
	return streq(buf_str(&short_name), word) || (strchr(word, '.') && substr_is(name, word)) ||
	       (substr_ends(name, ".service") && substr_is(without_suffix(name, ".service"), word));
}

bool cgroup_answers_to(const char *path, const char *word)
{
	AUTO_BUF struct buf recorded = { 0 };

	cgroup_put_recorded(&recorded, word);
	return answers_to(path, word) ||
	       (!streq(buf_str(&recorded), word) && answers_to(path, buf_str(&recorded)));
}

const char *cgroup_choose(const char *const *paths, size_t count, const char *word,
			  struct error *err)
{
	const char *outermost = paths[0];

	for (size_t i = 0; i < count; i++) {
		if (streq(paths[i] + 1, word + (word[0] == '/')))
			return paths[i];
		if (strlen(paths[i]) < strlen(outermost))
			outermost = paths[i];
	}
	for (size_t i = 0; i < count; i++) {
		if (!cgroup_is_within(paths[i], outermost)) {
			error_format(err, "--cgroup %s could be %s or %s: give its path", word,
				     outermost, paths[i]);
			return NULL;
		}
	}
	return outermost;
}
