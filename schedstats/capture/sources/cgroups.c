/*
 * A cgroup's usage and pressure include its descendants'. So if they have not changed, nothing
 * below it is read, except at a run's ends.
 */
#include "schedstats/capture/sources/cgroups.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "parse/sources/cgroups.h"
#include "schedstats/capture/cgroup_mounts.h"

#define NS_PER_US 1000
#define NEVER UINT64_MAX

struct node {
	char *path;
	uint64_t inode;
	struct cgroup_reading reading;
	struct cpuset allowed;
	VEC(struct node *) children;
	bool reported;
	bool active;	     /* it changed when it was last read */
	bool unlisted;	     /* it has changed since its children were listed */
	uint64_t read_in;    /* the number of a sample, or NEVER */
	uint64_t scanned_in; /* the number of a pass over the tree */
};

struct state {
	struct cgroup_mounts mounts;
	struct sampling *sampling;
	struct node *root;
	uint64_t pass;
	bool pass_is_open;  /* an earlier sample began it */
	bool made_progress; /* in this sample's scan */
	struct buf text;
};

static const char *read_file(struct state *state, const char *mount, const struct node *node,
			     const char *file)
{
	return mount ? sysroot_read(&state->sampling->root, &state->text, "%s%s/%s", mount,
				    node->path, file)
		     : NULL;
}

static uint64_t leading_number(const char *text)
{
	return text && is_digit(text[0]) ? strtoull(text, NULL, 10) : CGROUP_ABSENT;
}

/* Gives the number that follows `key`, which must start a word. */
static uint64_t number_after(const char *text, const char *key, uint64_t scale)
{
	const char *at = text;

	while (at && (at = strstr(at, key)) && at != text && at[-1] != '\n' && at[-1] != ' ')
		at++;
	return at && is_digit(at[strlen(key)]) ? strtoull(at + strlen(key), NULL, 10) * scale
					       : CGROUP_ABSENT;
}

static void read_counters(struct state *state, const struct node *node, uint64_t *values)
{
	const struct cgroup_mounts *mounts = &state->mounts;
	const char *stat = read_file(state, mounts->cpu, node, "cpu.stat");

	values[CGROUP_PERIODS] = number_after(stat, "nr_periods ", 1);
	values[CGROUP_NR_THROTTLED] = number_after(stat, "nr_throttled ", 1);
	if (mounts->is_v1) {
		values[CGROUP_THROTTLED_NS] = number_after(stat, "throttled_time ", 1);
		values[CGROUP_USAGE_NS] =
			leading_number(read_file(state, mounts->cpuacct, node, "cpuacct.usage"));
		values[CGROUP_PRESSURE_NS] = CGROUP_ABSENT;
		return;
	}
	values[CGROUP_THROTTLED_NS] = number_after(stat, "throttled_usec ", NS_PER_US);
	values[CGROUP_USAGE_NS] = number_after(stat, "usage_usec ", NS_PER_US);
	/* The first line is "some". */
	values[CGROUP_PRESSURE_NS] = number_after(
		read_file(state, mounts->cpu, node, "cpu.pressure"), "total=", NS_PER_US);
}

static void read_settings(struct state *state, struct node *node)
{
	const struct cgroup_mounts *mounts = &state->mounts;
	struct cgroup_reading *reading = &node->reading;
	const char *text =
		read_file(state, mounts->cpu, node, mounts->is_v1 ? "cpu.cfs_quota_us" : "cpu.max");
	struct error ignored;

	reading->quota_us = leading_number(text);
	reading->period_us = CGROUP_ABSENT;
	if (reading->quota_us != CGROUP_ABSENT && mounts->is_v1)
		reading->period_us =
			leading_number(read_file(state, mounts->cpu, node, "cpu.cfs_period_us"));
	else if (reading->quota_us != CGROUP_ABSENT && strchr(text, ' '))
		reading->period_us = leading_number(strchr(text, ' ') + 1);
	reading->weight =
		text ? leading_number(read_file(state, mounts->cpu, node,
						mounts->is_v1 ? "cpu.shares" : "cpu.weight"))
		     : CGROUP_ABSENT;

	text = read_file(state, mounts->cpuset, node,
			 mounts->is_v1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective");
	if (!text || cpuset_parse_list(&node->allowed, substr_of(text), &ignored) < 0)
		cpuset_clear(&node->allowed);
	text = text && !mounts->is_v1
		       ? read_file(state, mounts->cpuset, node, "cpuset.cpus.partition")
		       : NULL;
	reading->flags &= ~CGROUP_IS_PARTITION;
	if (text && (streq(text, "root") || streq(text, "isolated")))
		reading->flags |= CGROUP_IS_PARTITION;
}

/* Without `out`, says nothing of it. */
static void drop_node(struct node *node, struct buf *out)
{
	vec_for_each(child, &node->children)
		drop_node(*child, out);
	if (out && node->reported)
		cgroup_reading_put(out, &(struct cgroup_reading){ node->path, .gone = true }, NULL);
	vec_free(&node->children);
	cpuset_free(&node->allowed);
	free(node->path);
	free(node);
}

static struct node *new_node(const struct state *state, char *path, bool is_new)
{
	struct node *node = xcalloc(1, sizeof(*node));

	*node = (struct node){ path, .reading.path = path, .unlisted = true, .read_in = NEVER };
	node->reading.flags =
		(is_new ? CGROUP_IS_NEW : 0) | (state->mounts.is_v1 ? CGROUP_IS_V1 : 0);
	return node;
}

static void report(struct node *node, struct buf *out)
{
	cgroup_reading_put(out, &node->reading, &node->allowed);
	node->reported = true;
}

/* Reads it at most once a sample. Returns false if it is gone, or another has its name. */
static bool read_node(struct state *state, struct node *node, struct buf *out)
{
	AUTO_FREE char *dir = xasprintf("%s%s", state->mounts.cpu, node->path);
	const bool is_first = !node->inode;
	uint64_t values[NR_CGROUP_FIELDS];
	struct stat status;

	if (out && node->read_in == state->sampling->number)
		return true;
	read_counters(state, node, values);
	if (fstatat(state->sampling->root.dir, dir, &status, 0) < 0 ||
	    (!is_first && status.st_ino != node->inode))
		return false;
	node->inode = status.st_ino;
	node->read_in = out ? state->sampling->number : NEVER;
	node->active = is_first || memcmp(values, node->reading.values, sizeof(values)) != 0;
	/* With no usage to go by, there may be a change below it. */
	node->unlisted |= node->active || values[CGROUP_USAGE_NS] == CGROUP_ABSENT;
	memcpy(node->reading.values, values, sizeof(values));
	if (node->active)
		read_settings(state, node);
	if (out && node->active)
		report(node, out);
	return true;
}

static uint64_t hash_path(const char *path)
{
	return hash_bytes(HASH_START, path, strlen(path));
}

static void add_children(struct state *state, struct node *node, bool in_run)
{
	AUTO_NAMES struct names names = { 0 };
	AUTO_MAP struct map known = { 0 };

	cgroup_list_children(&state->mounts, &state->sampling->root, node->path, &names);
	vec_for_each(child, &node->children)
		map_put(&known, hash_path((*child)->path), 1);
	vec_for_each(name, &names) {
		char *path = cgroup_child_path(node->path, *name);

		if (map_get(&known, hash_path(path)))
			free(path);
		else
			*vec_add(&node->children) = new_node(state, path, in_run);
	}
}

enum scanned { SCAN_DONE, SCAN_OUT_OF_TIME, SCAN_GONE };

static enum scanned scan_node(struct state *state, struct node *node, struct buf *out);

/* Gives SCAN_GONE if it dropped any. */
static enum scanned scan_children(struct state *state, struct node *node, struct buf *out)
{
	enum scanned result = SCAN_DONE;

	add_children(state, node, out);
	for (size_t i = 0; i < node->children.len;) {
		const enum scanned scanned = scan_node(state, node->children.at[i], out);

		if (scanned == SCAN_OUT_OF_TIME)
			return scanned;
		if (scanned == SCAN_DONE) {
			i++;
			continue;
		}
		drop_node(node->children.at[i], out);
		vec_remove(&node->children, i);
		result = SCAN_GONE;
	}
	return result;
}

static enum scanned scan_node(struct state *state, struct node *node, struct buf *out)
{
	enum scanned below = SCAN_DONE;

	if (node->scanned_in == state->pass)
		return SCAN_DONE;
	if (state->made_progress && sampling_is_late(state->sampling))
		return SCAN_OUT_OF_TIME;
	if (!read_node(state, node, out))
		return SCAN_GONE;
	if (node->unlisted || state->sampling->exhaustive)
		below = scan_children(state, node, out);
	/* A new cgroup may have taken the name of one that is gone. */
	if (below == SCAN_GONE)
		below = scan_children(state, node, out);
	if (below == SCAN_OUT_OF_TIME)
		return below;
	node->unlisted = false;
	node->scanned_in = state->pass;
	state->made_progress = true;
	return SCAN_DONE;
}

static void scan(void *data, struct sampling *sampling, struct buf *out)
{
	struct state *state = data;
	const bool resumes = state->pass_is_open && !sampling->exhaustive;

	if (!state->root)
		return;
	state->pass += !resumes;
	state->made_progress = false;
	state->pass_is_open = scan_node(state, state->root, out) == SCAN_OUT_OF_TIME;
	if (out && (resumes || state->pass_is_open))
		sample_set_cgroups_behind(&sampling->sample);
}

static void read_active(struct state *state, struct node *node, struct buf *out)
{
	if (!node->active || sampling_is_late(state->sampling) || !read_node(state, node, out))
		return;
	vec_for_each(child, &node->children)
		read_active(state, *child, out);
}

static void report_all(struct node *node, struct buf *out)
{
	if (node->inode)
		report(node, out);
	vec_for_each(child, &node->children)
		report_all(*child, out);
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	struct state *state = data;

	(void)err;
	if (state->root && sampling->number)
		read_active(state, state->root, out);
	else if (state->root)
		report_all(state->root, out);
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	if (state->root)
		drop_node(state->root, NULL);
	cgroup_mounts_free(&state->mounts);
	buf_free(&state->text);
	*state = (struct state){ 0 };
}

static void begin_run(void *data, struct sampling *sampling)
{
	struct state *state = data;

	close_source(state);
	state->sampling = sampling;
	if (sampling->request.tasks != TASKS_UNSET)
		cgroup_mounts_find(&state->mounts, &sampling->root);
	if (state->mounts.cpu)
		state->root = new_node(state, xstrdup("/"), false);
}

const struct source_sampler cgroups_sampler = {
	.parser = &cgroups_parser,
	.state_size = sizeof(struct state),
	.begin_run = begin_run,
	.read = read_source,
	.scan = scan,
	.close = close_source,
};
