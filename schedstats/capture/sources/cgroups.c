/* The usage, throttling, pressure and settings of every cgroup. */
/*
 * A cgroup's usage and pressure include its descendants'. So if they have not changed, nothing
 * below it is read, except at a run's ends.
 */
#include "parse/cgroup_path.h"
#include "schedstats/capture/cgroup_files.h"
#include "schedstats/capture/sources/source.h"

#define NEVER UINT64_MAX
/* An older reading of an active cgroup is taken again as the run begins. */
#define FRESH_NS (10 * NS_PER_MS)
/* So many throttled cgroups are read in a sample, even if the threads have left no time. */
#define THROTTLED_PAST_DEADLINE 16

struct node {
	char *path;
	uint64_t inode;
	uint64_t values[NR_CGROUP_FIELDS]; /* the kernel's */
	uint64_t base[NR_CGROUP_FIELDS];   /* what they were under another name */
	struct cgroup_reading reading;
	struct cpuset allowed;
	VEC(struct node *) children;
	bool only_unit; /* it is not in the CPU controller's tree */
	bool reported;
	bool active;	     /* it changed when it was last read */
	bool throttled;	     /* and its count of throttles was among the changes */
	bool unlisted;	     /* it has changed since its children were listed */
	uint64_t read_ns;    /* when `values` were last known to hold */
	uint64_t read_in;    /* the number of a sample, or NEVER */
	uint64_t scanned_in; /* the number of a pass over the tree */
};

struct state {
	struct cgroup_files files;
	struct sampling *sampling;
	struct node *root;
	/* Version 1 can rename a cgroup, so a removed node stays until the next pass ends. */
	struct map by_inode; /* its address */
	VEC(struct node *) removed;
	uint64_t start_ns; /* of the run; 0 before it */
	uint64_t pass;
	bool pass_is_open;  /* an earlier sample began it */
	bool made_progress; /* in this sample's scan */
};

static struct node *node_with_inode(const struct state *state, uint64_t inode)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (struct node *)map_get(&state->by_inode, inode);
}

/* Without `out`, says nothing of it. */
static void drop_node(struct state *state, struct node *node, struct buf *out)
{
	vec_for_each(child, &node->children)
		drop_node(state, *child, out);
	if (out && node->reported)
		cgroup_reading_put(out, &(struct cgroup_reading){ node->path, .gone = true }, NULL);
	node->scanned_in = state->pass;
	*vec_add(&state->removed) = node;
}

static void free_removed(struct state *state, uint64_t before_pass)
{
	size_t kept = 0;

	vec_for_each(entry, &state->removed) {
		struct node *node = *entry;

		if (node->scanned_in >= before_pass) {
			state->removed.at[kept++] = node;
			continue;
		}
		if (node_with_inode(state, node->inode) == node)
			map_remove(&state->by_inode, node->inode);
		vec_free(&node->children);
		cpuset_free(&node->allowed);
		free(node->path);
		free(node);
	}
	state->removed.len = kept;
}

static struct node *new_node(const struct state *state, char *path, bool only_unit, bool is_new)
{
	struct node *node = xcalloc(1, sizeof(*node));

	*node = (struct node){ path, .reading.path = path, .only_unit = only_unit, .unlisted = true,
			       .read_in = NEVER };
	/* A unit that has left the CPU controller's tree has counted in systemd's all along. */
	for (size_t i = 0; only_unit && i < state->removed.len; i++)
		is_new &=
			state->removed.at[i]->only_unit || !streq(state->removed.at[i]->path, path);
	node->reading.flags =
		(is_new ? CGROUP_IS_NEW : 0) | (state->files.mounts.is_v1 ? CGROUP_IS_V1 : 0);
	return node;
}

/* A renamed cgroup is recorded as a new one, which has only what it gained since. */
static void follow_rename(struct state *state, struct node *node, const uint64_t *values)
{
	const struct node *old = node_with_inode(state, node->inode);

	if (!state->files.mounts.is_v1 || node->only_unit)
		return;
	for (size_t i = 0; old && i < NR_CGROUP_FIELDS; i++)
		if (old->values[i] != CGROUP_ABSENT && old->values[i] <= values[i])
			node->base[i] = old->values[i];
	map_put(&state->by_inode, node->inode, (uintptr_t)node);
}

static void report(struct node *node, struct buf *out)
{
	for (size_t i = 0; i < NR_CGROUP_FIELDS; i++)
		node->reading.values[i] = node->values[i] == CGROUP_ABSENT
						  ? CGROUP_ABSENT
						  : minus_or_zero(node->values[i], node->base[i]);
	cgroup_reading_put(out, &node->reading, &node->allowed);
	node->reported = true;
}

/* How much of the time since the node's last reading is outside the run; 0 if little. */
static uint64_t time_outside_run(const struct state *state, const struct node *node,
				 uint64_t now_ns)
{
	const struct sampling *sampling = state->sampling;
	const uint64_t before_ns =
		node->read_ns ? minus_or_zero(state->start_ns, node->read_ns) : 0;
	const uint64_t late_ns = now_ns - sampling->sample.clocks.ns[CLOCK_KIND_MONOTONIC];

	if (!state->start_ns)
		return 0;
	return (before_ns > CGROUP_SKEW_NS && sampling->number ? before_ns : 0) +
	       (late_ns > CGROUP_SKEW_NS && sampling->exhaustive ? late_ns : 0);
}

static uint64_t find_inode(const struct state *state, const struct node *node)
{
	const struct cgroup_files *files = &state->files;
	const uint64_t inode = cgroup_inode(files->mounts.cpu, files->root, node->path);

	if (!node->only_unit)
		return inode;
	return inode ? 0 : cgroup_inode(files->mounts.units, files->root, node->path);
}

static void confirm_below(struct node *node, uint64_t now_ns)
{
	vec_for_each(child, &node->children) {
		(*child)->read_ns = now_ns;
		confirm_below(*child, now_ns);
	}
}

/* Reads it at most once a sample. Returns false if it is gone, or another has its name. */
static bool read_node(struct state *state, struct node *node, struct buf *out)
{
	const bool is_first = !node->inode;
	uint64_t values[NR_CGROUP_FIELDS], inode, now_ns;

	if (out && node->read_in == state->sampling->number)
		return true;
	cgroup_read_counters(&state->files, node->path, node->only_unit, values);
	now_ns = monotonic_ns();
	inode = find_inode(state, node);
	if (!inode || (!is_first && inode != node->inode))
		return false;
	node->inode = inode;
	if (is_first)
		follow_rename(state, node, values);
	node->reading.outside_ns = time_outside_run(state, node, now_ns);
	node->read_ns = now_ns;
	node->read_in = out ? state->sampling->number : NEVER;
	node->active = is_first || memcmp(values, node->values, sizeof(values)) != 0;
	node->throttled = values[CGROUP_NR_THROTTLED] != CGROUP_ABSENT &&
			  values[CGROUP_NR_THROTTLED] > node->values[CGROUP_NR_THROTTLED];
	/* With no usage to go by, there may be a change below it. */
	node->unlisted |= node->active || values[CGROUP_USAGE_NS] == CGROUP_ABSENT;
	memcpy(node->values, values, sizeof(values));
	if (!node->unlisted && !(state->sampling->exhaustive && state->sampling->number))
		confirm_below(node, now_ns);
	if (node->active && (out || is_first))
		cgroup_read_settings(&state->files, &state->sampling->online, &node->reading,
				     &node->allowed);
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
	const char *const mounts[] = { node->only_unit ? NULL : state->files.mounts.cpu,
				       state->files.mounts.units };
	AUTO_MAP struct map known = { 0 };

	vec_for_each(child, &node->children)
		map_put(&known, hash_path((*child)->path), 1);
	array_for_each(mount, mounts) {
		AUTO_NAMES struct names names = { 0 };

		cgroup_list_children(*mount, state->files.root, node->path, &names);
		vec_for_each(name, &names) {
			char *path = cgroup_child_path(node->path, *name);

			if (map_get(&known, hash_path(path))) {
				free(path);
				continue;
			}
			map_put(&known, hash_path(path), 1);
			*vec_add(&node->children) = new_node(state, path, mount != mounts, in_run);
		}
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
		drop_node(state, node->children.at[i], out);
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
	if (!state->pass_is_open)
		free_removed(state, state->pass);
}

/* These come first, as their threads' waiting has no known cause without them. */
static void read_throttled(struct state *state, struct node *node, struct buf *out, size_t *count)
{
	if (node->throttled &&
	    (++*count <= THROTTLED_PAST_DEADLINE || !sampling_is_late(state->sampling)))
		read_node(state, node, out);
	vec_for_each(child, &node->children)
		read_throttled(state, *child, out, count);
}

static void read_active(struct state *state, struct node *node, struct buf *out)
{
	if (!node->active || sampling_is_late(state->sampling) || !read_node(state, node, out))
		return;
	vec_for_each(child, &node->children)
		read_active(state, *child, out);
}

static bool is_of_workload(const struct state *state, const struct node *node)
{
	const char *workload = state->sampling->workload_cgroup;

	return workload &&
	       (cgroup_is_within(node->path, workload) || cgroup_is_within(workload, node->path));
}

/* The scans before the run can take seconds, and what was used meanwhile is no part of it. */
static void refresh(struct state *state, struct node *node)
{
	const bool was_active = node->active, was_throttled = node->throttled;

	if (!was_active && !is_of_workload(state, node))
		return;
	if (node->read_ns + FRESH_NS < state->start_ns)
		read_node(state, node, NULL);
	node->active |= was_active;
	node->throttled |= was_throttled;
	vec_for_each(child, &node->children)
		refresh(state, *child);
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
	if (!state->root)
		return 0;
	if (sampling->number) {
		read_throttled(state, state->root, out, &(size_t){ 0 });
		read_active(state, state->root, out);
		return 0;
	}
	state->start_ns = sampling->sample.clocks.ns[CLOCK_KIND_MONOTONIC];
	refresh(state, state->root);
	report_all(state->root, out);
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	if (state->root)
		drop_node(state, state->root, NULL);
	free_removed(state, NEVER);
	vec_free(&state->removed);
	map_free(&state->by_inode);
	cgroup_mounts_free(&state->files.mounts);
	buf_free(&state->files.text);
	*state = (struct state){ 0 };
}

static void begin_run(void *data, struct sampling *sampling)
{
	struct state *state = data;

	close_source(state);
	state->sampling = sampling;
	state->files.root = &sampling->root;
	if (sampling->request.tasks != TASKS_UNSET)
		cgroup_mounts_find(&state->files.mounts, &sampling->root);
	if (state->files.mounts.cpu)
		state->root = new_node(state, xstrdup("/"), false, false);
}

static void describe(const void *data, const struct sampling *sampling, struct run_info *info)
{
	struct cgroup_mounts mounts;

	(void)data;
	if (sampling->request.tasks == TASKS_UNSET)
		return;
	cgroup_mounts_find(&mounts, &sampling->root);
	run_set_cgroup_dirs(info, mounts.cpu, mounts.cpuset);
	cgroup_mounts_free(&mounts);
}

const struct source_sampler cgroups_sampler = {
	.parser = &cgroups_parser,
	.state_size = sizeof(struct state),
	.describe = describe,
	.begin_run = begin_run,
	.read = read_source,
	.scan = scan,
	.close = close_source,
};
