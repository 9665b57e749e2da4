/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A task that changes cgroup leaves its past with the old one: it sends a record for each cgroup
 * that it has left. This can be as late as its next switch, or the scan. The caller of a follow_
 * function has the lock on the task's records.
 */
#ifndef TRACE_BPF_CGROUPS_H
#define TRACE_BPF_CGROUPS_H

#include "schedstats/capture/trace/bpf/change_log.h"
#include "schedstats/capture/trace/bpf/records.h"
#include "schedstats/capture/trace/bpf/waits.h"

/* Sets the scratch's stretch to the open wait until then. Returns false if that is empty. */
static __always_inline bool stretch_until(const struct task_struct *task,
					  const struct task_trace *trace, struct stretch *stretch,
					  __u64 to)
{
	stretch->from = trace->counted_until;
	stretch->to = to;
	return has_wait(task, trace) && stretch->from && stretch->from < to;
}

/*
 * Counts an open wait up to the first change. The old queue's throttle clock can be read only as it
 * is now. So the quota gets the least that it can have held the task for, and if it held it at
 * all, the rest is unknown.
 */
static __always_inline void count_until_first(const struct task_struct *task,
					      struct task_trace *trace, struct scratch *scratch)
{
	const __u64 at = scratch->changes.first_at, now = scratch->changes.present.at;
	__u64 throttled_ns = 0;

	if (!stretch_until(task, trace, &scratch->stretch, at))
		return;
	scratch->quota_before = scratch->quota_after = trace->quota;
	if (is_fair(task))
		throttled_ns = minus_or_zero(
			throttle_clock(trace->quota.queue, rq_clock_at(rq_of(task), now)),
			scratch->quota_before.clock);
	if (throttled_ns)
		scratch->quota_after = (struct quota_reading){ .clock = NEVER };
	scratch->stretch.throttled_ns = minus_or_zero(throttled_ns, now - at);
	if (!count_to_scratch(task, trace, scratch))
		return;
	trace->quota = at == now ? read_quota(task, now) : (struct quota_reading){ 0 };
	scratch->changes.has_parts = true;
}

struct follower {
	const struct task_struct *task;
	struct task_trace *trace;
	struct scratch *scratch;
	const struct control *settings;
};

/* Up to a later change. Whether a quota held the task in a cgroup that came between is not known.
 */
static __always_inline void count_as_unknown(const struct follower *f, __u64 at)
{
	struct stretch *stretch = &f->scratch->stretch;
	const struct split split = { stretch, get_cpu(stretch->cpu), &f->scratch->parts };

	if (!split.cpu || !stretch_until(f->task, f->trace, stretch, at) ||
	    !swap_if(f->trace->counted_until, stretch->from, at))
		return;
	book(&split, CAUSE_UNKNOWN, 0,
	     minus_or_zero(at, max(stretch->from, f->settings->run_start_ns)));
	f->trace->quota = (struct quota_reading){ 0 };
	f->scratch->changes.has_parts = true;
}

/* Sends the task's last record in its old cgroup, less the `ran_ns` that it has run since. */
static __noinline void leave_cgroup(const struct task_struct *task, struct task_trace *trace,
				    struct scratch *scratch, __u64 ran_ns,
				    const struct control *settings)
{
	const __u64 reported_ns = trace->reported_counts[0];
	struct task_record *record = &scratch->task;

	fill_task_record(record, task, trace, settings);
	drain_parts(record, &scratch->parts);
	record->at_ns = trace->locked_since; /* before that of an exit meanwhile */
	record->counts[0] -= min(ran_ns, minus_or_zero(record->counts[0], reported_ns));
	trace->reported_counts[0] = record->counts[0];
	send_task(record);
}

/* The logged changes come first, and then the present cgroup. */
static long follow_next(__u32 index, const struct follower *f)
{
	struct pending_changes *changes = &f->scratch->changes;
	struct change_log *log = changes->next != changes->end ? change_log_of(f->task) : 0;

	changes->latest = log ? *change_at(log, changes->next++) : changes->present;
	if (!same_cgroup(&changes->latest.cgroup, &f->trace->cgroup)) {
		const __u64 at = changes->latest.at;

		if (!changes->ran_until)
			count_as_unknown(f, at);
		if (changes->has_parts || has_new_counts(f->task, f->trace))
			leave_cgroup(f->task, f->trace, f->scratch,
				     minus_or_zero(changes->ran_until, at), f->settings);
		changes->has_parts = false;
		f->trace->cgroup = changes->latest.cgroup;
	}
	return log ? 0 : 1;
}

static __noinline void follow_changes(const struct task_struct *task, struct task_trace *trace,
				      struct scratch *scratch, const struct control *settings)
{
	const struct pending_changes *changes = &scratch->changes;

	/* The log may have dropped changes, which matters unless the task slept through them. */
	if (changes->end - changes->next == CHANGES_KEPT &&
	    (changes->ran_until || changes->has_parts))
		count_loss(LOST_THREADS);
	if (changes->first_at)
		bpf_loop(CHANGES_KEPT + 1, follow_next,
			 &(struct follower){ task, trace, scratch, settings }, 0);
	note_workload_cgroup(task, trace, settings);
	trace->followed_until = changes->present.at;
	trace->cgroup_stamp = changes->stamp;
}

/* For a task that has run since its changes. */
static __always_inline void follow_on_cpu(const struct task_struct *task, struct task_trace *trace,
					  struct scratch *scratch, __u64 now,
					  const struct control *settings)
{
	const struct rq *rq = rq_of(task);

	find_changes(&scratch->changes, task, trace, now, settings);
	/* Its run time stands still between ticks, as that clock does. */
	scratch->changes.ran_until = now - minus_or_zero(rq_clock_at(rq, now), rq->clock);
	follow_changes(task, trace, scratch, settings);
}

/* For a task that has not. The scratch must have its CPU's latest turn. */
static __always_inline void follow_off_cpu(const struct task_struct *task, struct task_trace *trace,
					   struct scratch *scratch, enum user user, __u64 now,
					   const struct control *settings)
{
	find_changes(&scratch->changes, task, trace, now, settings);
	scratch->stretch = (struct stretch){ .cpu = rq_of(task)->cpu, .user = user };
	count_until_first(task, trace, scratch);
	follow_changes(task, trace, scratch, settings);
}

/* For a caller without the run queue's lock. */
static __always_inline void follow_cgroup(const struct task_struct *task, struct task_trace *trace,
					  enum user user, __u64 now, const struct control *settings)
{
	const struct rq *rq = rq_of(task);
	const struct cpu_trace *cpu = get_cpu(rq->cpu);
	struct scratch *scratch = get_scratch(user);

	if (!cpu || !scratch)
		return;
	if (is_running(task)) {
		follow_on_cpu(task, trace, scratch, now, settings);
	} else {
		read_turn(&scratch->turn, cpu, rq->curr, rq, now, settings);
		follow_off_cpu(task, trace, scratch, user, now, settings);
	}
}

#endif
