/* Reads /proc/schedstat with the clocks, and holds kernel.sched_schedstats on. */
#include "schedstats/capture/sources/source.h"
#include <errno.h>
#include <time.h>

#include "parse/schedstat/snapshot_text.h"
#include "parse/sources/schedstat.h"
#include "schedstats/capture/clocks.h"
#include "schedstats/capture/rebuild_watch.h"
#include "schedstats/capture/sysctl.h"

#define MOST_READS 5
#define SETTLE_NS (2 * NS_PER_MS)

struct state {
	bool is_open;
	struct polled_file schedstat, sysctl, sched_ext, switch_all;
	struct buf setting; /* the text of one of the last three */
	struct sysctl_hold hold;
	struct rebuild_watch watch;
	struct span_table spans;
	struct snapshot hierarchy; /* parsed when it last changed; empty if we cannot parse it */
	uint64_t hierarchy_hash;
};

static int read_file(struct state *state, const struct sysroot *root, struct buf *text,
		     struct error *err)
{
	if (polled_read(root, &state->schedstat, text) == 0) {
		if (substr_starts(substr_of_buf(text), "version ") && strstr(text->at, "\ncpu"))
			return 0;
		return error_set(
			err,
			"%s/proc/schedstat %s: is it masked, as a container may do with /dev/null?",
			root->label, text->len ? "has no version and cpu lines" : "is empty");
	}
	if (errno == ENOENT)
		return error_set(err,
				 "there is no %s/proc/schedstat: the kernel must be built with "
				 "CONFIG_SCHEDSTATS=y",
				 root->label);
	return error_errno(err, "%s/proc/schedstat", root->label);
}

/*
 * Hashes the labels and masks, and finds the online CPUs. That is all that most samples need,
 * costs far less than parsing, and works on a version that we cannot parse.
 */
static uint64_t hash_hierarchy(struct substr text, struct cpuset *online)
{
	uint64_t hash = HASH_START, cpu;

	cpuset_clear(online);
	while (text.len) {
		struct substr line = substr_cut(&text, '\n');
		const char *const start = line.at;

		if (substr_skip(&line, "cpu") && substr_numbers(&line, &cpu, 1) && cpu < MAX_CPUS) {
			cpuset_add(online, (uint32_t)cpu);
		} else if (substr_skip(&line, "domain")) {
			substr_cut(&line, ' ');
			if (!snapshot_word_is_mask(substr_cut(&line, ' ')))
				substr_cut(&line, ' ');
		}
		hash = hash_bytes(hash, start, (size_t)(line.at - start));
	}
	return hash;
}

static int open_source(void *data, struct sampling *sampling, struct error *err)
{
	struct state *state = data;
	AUTO_BUF struct buf text = { 0 };

	if (!sampling->has_schedstat)
		return 0;
	state->is_open = true;
	state->schedstat.path = "proc/schedstat";
	state->sysctl.path = SYSCTL_PATH;
	state->sched_ext.path = "sys/kernel/sched_ext/state";
	state->switch_all.path = "sys/kernel/sched_ext/switch_all";
	rebuild_watch_open(&state->watch, &sampling->root);
	if (read_file(state, &sampling->root, &text, err) < 0)
		return -1;
	hash_hierarchy(substr_of_buf(&text), &sampling->online);
	return 0;
}

static int start(void *state, const struct sampling *sampling, struct error *warning)
{
	return sampling->has_schedstat
		       ? sysctl_hold(&((struct state *)state)->hold, &sampling->root, warning)
		       : 0;
}

/*
 * partition_sched_domains_locked() detaches the old domains before it attaches the new, and on
 * 6.1 cpuset_hotplug_workfn() rebuilds them some time after a CPU has come or gone.
 */
static bool is_settled(const struct snapshot *snap)
{
	AUTO_CPUSET struct cpuset inconsistent = { 0 }, listed = { 0 }, spanned = { 0 };

	snapshot_inconsistent(snap, &inconsistent);
	snapshot_listed(snap, &listed);
	snapshot_spanned(snap, &spanned);
	return cpuset_empty(&inconsistent) && cpuset_subset(&spanned, &listed);
}

/*
 * Returns true if it has settled. Text that we cannot parse is still recorded, for a later release.
 */
static bool parse_hierarchy(struct state *state, struct substr text)
{
	struct snapshot_parser parser = { &state->hierarchy, &state->spans };
	struct error ignored;

	if (snapshot_parse(&parser, text, &ignored) == 0)
		return is_settled(&state->hierarchy);
	snapshot_clear(&state->hierarchy);
	return false;
}

static int read_snapshot(struct state *state, struct sampling *sampling, struct buf *text,
			 struct error *err)
{
	struct clocks *clocks = &sampling->sample.clocks;
	struct rebuild_evidence *evidence = &sample_edit_schedstat(&sampling->sample)->evidence;

	sampling->new_hierarchy = sampling->number ? NULL : &state->hierarchy;
	for (int reads = 1;; reads++) {
		bool settled;
		uint64_t hash;

		clocks_read(clocks);
		if (read_file(state, &sampling->root, text, err) < 0)
			return -1;
		clocks->read_ns = monotonic_ns() - clocks->ns[CLOCK_KIND_MONOTONIC];
		/* A rebuild seen only now may have come after the read, so then read again. */
		settled = !rebuild_watch_recreated(&state->watch, &evidence->recreated);
		hash = hash_hierarchy(substr_of_buf(text), &sampling->online);
		if (hash != state->hierarchy_hash)
			sampling->new_hierarchy = &state->hierarchy;
		state->hierarchy_hash = hash;
		if (sampling->new_hierarchy)
			settled &= parse_hierarchy(state, substr_of_buf(text));
		if (settled || reads == MOST_READS)
			return 0;
		nanosleep(&(struct timespec){ .tv_nsec = SETTLE_NS }, NULL);
	}
}

static enum tristate read_setting(struct state *state, const struct sysroot *root,
				  struct polled_file *file, const char *on)
{
	if (polled_read(root, file, &state->setting) < 0 || !state->setting.len)
		return STATE_UNKNOWN;
	return substr_starts(substr_of_buf(&state->setting), on) ? STATE_ON : STATE_OFF;
}

static int read_source(void *data, struct sampling *sampling, struct buf *text, struct error *err)
{
	struct schedstat_sample *sample = sample_edit_schedstat(&sampling->sample);
	struct state *state = data;

	if (!state->is_open)
		return 0;
	rebuild_watch_bounced(&state->watch, &sample->evidence.bounced);
	if (read_snapshot(state, sampling, text, err) < 0)
		return -1;
	sample->enabled = read_setting(state, &sampling->root, &state->sysctl, "1");
	sample->sched_ext = read_setting(state, &sampling->root, &state->sched_ext, "enabled");
	sample->sched_ext_partial =
		sample->sched_ext == STATE_ON &&
		read_setting(state, &sampling->root, &state->switch_all, "1") == STATE_OFF;
	if (sampling->new_hierarchy)
		rebuild_watch_select(&state->watch, &state->hierarchy);
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	if (!state->is_open)
		return;
	sysctl_release(&state->hold);
	polled_close(&state->schedstat);
	polled_close(&state->sysctl);
	polled_close(&state->sched_ext);
	polled_close(&state->switch_all);
	buf_free(&state->setting);
	rebuild_watch_close(&state->watch);
	snapshot_free(&state->hierarchy);
	span_table_free(&state->spans);
}

const struct source_sampler schedstat_sampler = {
	.parser = &schedstat_parser,
	.state_size = sizeof(struct state),
	.open = open_source,
	.start = start,
	.read = read_source,
	.close = close_source,
};
