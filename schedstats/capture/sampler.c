#include "schedstats/capture/sampler.h"

#include <errno.h>
#include <time.h>

#include "parse/recording.h"
#include "parse/sources/schedstat.h"
#include "schedstats/capture/clocks.h"
#include "schedstats/capture/host.h"
#include "schedstats/capture/sysctl.h"

#define MOST_READS 5
#define SETTLE_NS (2 * NS_PER_MS)

static int read_schedstat(struct sampler *sampler, struct error *err)
{
	if (polled_read(sampler->root, &sampler->schedstat) == 0)
		return 0;
	if (errno == ENOENT)
		return error_set(err,
				 "there is no %s/proc/schedstat: the kernel must be built with "
				 "CONFIG_SCHEDSTATS=y",
				 sampler->root->label);
	return error_errno(err, "%s/proc/schedstat", sampler->root->label);
}

/*
 * Gives a hash of the labels and masks, and finds the online CPUs. That is all that most
 * samples need, costs far less than parsing, and works on a version that we cannot parse.
 */
static uint64_t skim(struct sampler *sampler)
{
	uint64_t hash = HASH_START, cpu;

	cpuset_clear(&sampler->online);
	for (struct substr rest = substr_of_buf(&sampler->schedstat.text); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');
		const char *const start = line.at;

		if (substr_skip(&line, "cpu") && substr_numbers(&line, &cpu, 1) && cpu < MAX_CPUS) {
			cpuset_add(&sampler->online, (uint32_t)cpu);
		} else if (substr_skip(&line, "domain")) {
			substr_cut(&line, ' ');
			if (!schedstat_is_mask(substr_cut(&line, ' ')))
				substr_cut(&line, ' ');
		}
		hash = hash_bytes(hash, start, (size_t)(line.at - start));
	}
	return hash;
}

int sampler_open(struct sampler *sampler, const struct sysroot *root, struct error *err)
{
	*sampler = (struct sampler){
		.root = root,
		.schedstat = { "proc/schedstat", -1 },
		.stat = { "proc/stat", -1 },
		.sysctl = { SYSCTL_PATH, -1 },
		.sched_ext = { "sys/kernel/sched_ext/state", -1 },
	};
	rebuild_watch_open(&sampler->watch, root);
	if (read_schedstat(sampler, err) < 0)
		return -1;
	skim(sampler);
	return 0;
}

void sampler_restart(struct sampler *sampler)
{
	sampler->shape_hash = 0;
}

/* A rebuild detaches before it attaches, and on 6.1 the masks lag behind a hotplug. */
static bool is_settled(const struct snapshot *snap)
{
	AUTO_CPUSET struct cpuset torn = { 0 }, listed = { 0 }, spanned = { 0 };

	snapshot_inconsistent(snap, &torn);
	snapshot_listed(snap, &listed);
	snapshot_spanned(snap, &spanned);
	return cpuset_empty(&torn) && cpuset_subset(&spanned, &listed);
}

/* Text that we cannot parse is still recorded, for a later reader. */
static bool parse_shape(struct sampler *sampler)
{
	struct schedstat_parser parser = { &sampler->shape, &sampler->spans };
	struct error ignored;

	if (schedstat_parse(&parser, substr_of_buf(&sampler->schedstat.text), &ignored) == 0)
		return is_settled(&sampler->shape);
	snapshot_clear(&sampler->shape);
	return false;
}

/* Gives 1 if the shape is new. */
static int read_snapshot(struct sampler *sampler, struct error *err)
{
	struct sample *sample = &sampler->sample;
	bool reshaped = false;

	for (int reads = 1;; reads++) {
		bool settled;
		uint64_t hash;

		clocks_read(&sample->clocks);
		if (read_schedstat(sampler, err) < 0)
			return -1;
		sample->clocks.read_ns = monotonic_ns() - sample->clocks.ns[CLOCK_KIND_MONOTONIC];
		/* A rebuild seen only now may have come after the read, so then read again. */
		settled = !rebuild_watch_recreated(&sampler->watch, &sample->evidence.recreated);
		hash = skim(sampler);
		reshaped |= hash != sampler->shape_hash;
		sampler->shape_hash = hash;
		if (reshaped)
			settled &= parse_shape(sampler);
		if (settled || reads == MOST_READS)
			return reshaped;
		nanosleep(&(struct timespec){ .tv_nsec = SETTLE_NS }, NULL);
	}
}

static enum tristate state_in(const struct sampler *sampler, struct polled_file *file,
			      const char *on)
{
	if (polled_read(sampler->root, file) < 0 || !file->text.len)
		return STATE_UNKNOWN;
	return substr_starts(substr_of_buf(&file->text), on) ? STATE_ON : STATE_OFF;
}

/* The lines that follow these, of interrupts above all, are large and of no use here. */
static struct substr cpu_lines_of(const struct buf *stat)
{
	struct substr rest = substr_of_buf(stat);

	while (substr_starts(rest, "cpu"))
		substr_cut(&rest, '\n');
	return (struct substr){ stat->at, stat->len - rest.len };
}

static void put_gathered(struct sampler *sampler, struct buf *out, enum data_kind kind)
{
	if (sampler->data.len)
		recording_put_data(out, kind, substr_of_buf(&sampler->data));
	sampler->data.len = 0;
}

int sampler_take(struct sampler *sampler, struct buf *out, bool exhaustive, struct error *err)
{
	struct sample *sample = &sampler->sample;
	AUTO_BUF struct buf events = { 0 };
	bool has_stat;
	int reshaped;

	sample_clear(sample);
	rebuild_watch_bounced(&sampler->watch, &sample->evidence.bounced);
	reshaped = read_snapshot(sampler, err);
	if (reshaped < 0)
		return -1;
	has_stat = polled_read(sampler->root, &sampler->stat) == 0;
	if (sampler->counters)
		counters_read(sampler->counters, &sampler->online, &sample->evidence.bounced,
			      &events);
	sample->counting = state_in(sampler, &sampler->sysctl, "1");
	sample->sched_ext = state_in(sampler, &sampler->sched_ext, "enabled");
	if (sampler->threads)
		sample->threads_behind =
			!threads_read(sampler->threads, exhaustive, &sampler->data);

	recording_put_sample(out, sample);
	recording_put_data(out, DATA_SCHEDSTAT, substr_of_buf(&sampler->schedstat.text));
	if (has_stat)
		recording_put_data(out, DATA_STAT, cpu_lines_of(&sampler->stat.text));
	if (events.len)
		recording_put_data(out, DATA_EVENTS, substr_of_buf(&events));
	put_gathered(sampler, out, DATA_THREADS);
	if (reshaped) {
		rebuild_watch_select(&sampler->watch, &sampler->shape);
		host_put_topology(&sampler->data, sampler->root, &sampler->shape);
		put_gathered(sampler, out, DATA_TOPOLOGY);
	}
	return 0;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler->root)
		return;
	polled_close(&sampler->schedstat);
	polled_close(&sampler->stat);
	polled_close(&sampler->sysctl);
	polled_close(&sampler->sched_ext);
	rebuild_watch_close(&sampler->watch);
	sample_free(&sampler->sample);
	snapshot_free(&sampler->shape);
	span_table_free(&sampler->spans);
	cpuset_free(&sampler->online);
	buf_free(&sampler->data);
}
