#include "parse/sample.h"

#include <stdio.h>

#define MAX_READINGS (1 << 20)

void sample_clear(struct sample *sample)
{
	snapshot_clear(&sample->snap);
	sample->clocks = (struct clocks){ 0 };
	sample->counting = sample->sched_ext = STATE_UNKNOWN;
	cpuset_clear(&sample->evidence.bounced);
	cpuset_clear(&sample->evidence.recreated);
	sample->evidence.unplaced = sample->threads_behind = false;
	sample->topology = NULL;
	sample->times.len = sample->events.len = sample->threads.len = 0;
}

void sample_swap(struct sample *a, struct sample *b)
{
	const struct sample held = *a;

	*a = *b;
	*b = held;
}

void sample_free(struct sample *sample)
{
	snapshot_free(&sample->snap);
	cpuset_free(&sample->evidence.bounced);
	cpuset_free(&sample->evidence.recreated);
	vec_free(&sample->times);
	vec_free(&sample->events);
	vec_free(&sample->threads);
}

int sample_stat_line(struct sample *sample, struct substr line, struct error *err)
{
	/* Guest time follows these, and is already part of user and nice. */
	enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, NR_STATES };
	struct substr label = substr_word(&line);
	uint64_t cpu, ticks[NR_STATES];

	if (!substr_skip(&label, "cpu") || !substr_to_u64(label, &cpu))
		return 0;
	if (cpu >= MAX_CPUS || (sample->times.len && cpu <= vec_last(&sample->times)->cpu) ||
	    !substr_numbers(&line, ticks, NR_STATES))
		return error_set(err, "not a CPU's line of /proc/stat");
	*vec_add(&sample->times) = (struct cpu_time){
		.cpu = (uint32_t)cpu,
		.busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFTIRQ] +
			ticks[STEAL],
		.idle = ticks[IDLE] + ticks[IOWAIT],
	};
	return 0;
}

int sample_event_line(struct sample *sample, struct substr line, size_t nr_events,
		      struct error *err)
{
	uint64_t n[6];

	if (!substr_numbers(&line, n, ARRAY_SIZE(n)) || n[0] >= nr_events || n[1] >= MAX_CPUS)
		return error_set(err, "not a reading of one of the run's events");
	if (sample->events.len == MAX_READINGS)
		return error_set(err, "more than the limit of %d event readings", MAX_READINGS);
	*vec_add(&sample->events) =
		(struct event_reading){ (uint32_t)n[0], (uint32_t)n[1], n[2], n[3], n[4], n[5] };
	return 0;
}

int sample_thread_line(struct sample *sample, struct span_table *spans, struct substr line,
		       struct error *err)
{
	struct thread_reading thread = { .gone = substr_skip(&line, "gone ") };
	uint64_t n[3] = { 0 };

	if (!substr_numbers(&line, n, thread.gone ? 1 : ARRAY_SIZE(n)) || n[0] > INT32_MAX ||
	    n[1] > INT32_MAX ||
	    (!thread.gone && !substr_numbers(&line, thread.values, NR_RUNTIME_FIELDS)))
		return error_set(err, "not a reading of a thread");
	if (sample->threads.len == MAX_READINGS)
		return error_set(err, "more than the limit of %d threads", MAX_READINGS);
	thread.tid = (uint32_t)n[0];
	thread.pid = (uint32_t)n[1];
	thread.start_ticks = n[2];
	if (!thread.gone) {
		thread.allowed = span_from_list(spans, substr_word(&line), err);
		if (!thread.allowed)
			return -1;
		substr_skip(&line, " ");
		memcpy(thread.name, line.at, MIN(line.len, sizeof(thread.name) - 1));
	}
	*vec_add(&sample->threads) = thread;
	return 0;
}
