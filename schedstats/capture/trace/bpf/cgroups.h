/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A task that changes cgroup leaves its past with the old one. The tracepoint fires after the
 * change, and of a process it names only the leader. So a thread's change is often found later: at
 * its next switch, or by the scan.
 */
#ifndef TRACE_BPF_CGROUPS_H
#define TRACE_BPF_CGROUPS_H

#include "schedstats/capture/trace/bpf/records.h"
#include "schedstats/capture/trace/bpf/waits.h"

/* The scan waits no longer for a hook, which on PREEMPT_RT can be starved. */
#define CHANGE_PATIENCE_NS 500000000

static __always_inline bool has_new_css_set(const struct task_struct *task,
					    const struct task_trace *trace)
{
	return trace->css_set != (__u64)task->cgroups;
}

/* A thread changed when its leader did. If the leader has not yet, they are changing now. */
static __always_inline __u64 time_of_change(const struct task_struct *task, __u64 now)
{
	const struct task_trace *leader = get_task(task->group_leader);

	return leader && !has_new_css_set(task, leader) ? min(leader->css_set_since, now) : now;
}

/* Several CPUs can find a change at once. Returns true on one, which must call end_change(). */
static __always_inline bool begin_change(const struct task_struct *task, struct task_trace *trace,
					 struct cgroup_change *change, __u64 at,
					 const struct control *settings)
{
	if (!swap_if(trace->changing_since, 0, bpf_ktime_get_ns()) || trace->dead)
		return false;
	change->css_set = (__u64)task->cgroups;
	change->at = change->css_set != trace->css_set ? at : trace->css_set_since;
	read_cgroup(&change->cgroup, task, settings);
	return true;
}

/* A css_set also changes with the hierarchies that we do not read. */
static __always_inline bool is_to_another_cgroup(const struct cgroup_change *change,
						 const struct task_trace *trace)
{
	return change->cgroup.cpu != trace->cgroup.cpu || change->cgroup.v2 != trace->cgroup.v2;
}

/* Its last record in the old cgroup is on its way, and must come before any in the new. */
static __always_inline bool is_changing(const struct task_trace *trace)
{
	const __u64 since = trace->changing_since;

	return since && bpf_ktime_get_ns() < since + CHANGE_PATIENCE_NS;
}

/*
 * Counts an open wait up to the change, and returns true if there was one. The old queue's throttle
 * clock can be read only as it is now. So the quota gets the least that it can have held the task
 * for, and if it held it at all, the rest is unknown.
 */
static __always_inline bool count_before_change(const struct task_struct *task,
						struct task_trace *trace, struct scratch *scratch,
						enum user user, __u64 now)
{
	const struct rq *rq = rq_of(task);
	__u64 throttled_ns = 0;

	scratch->stretch =
		(struct stretch){ trace->counted_until, scratch->change.at, rq->cpu, user };
	if (!has_wait(task, trace) || !scratch->stretch.from ||
	    scratch->stretch.from >= scratch->stretch.to)
		return false;
	scratch->quota_before = scratch->quota_after = trace->quota;
	if (is_fair(task))
		throttled_ns =
			minus_or_zero(throttle_clock(trace->quota.queue, rq_clock_at(rq, now)),
				      scratch->quota_before.clock);
	if (throttled_ns)
		scratch->quota_after = (struct quota_reading){ .clock = NEVER };
	scratch->stretch.throttled_ns = minus_or_zero(throttled_ns, now - scratch->change.at);
	if (!count_to_scratch(task, trace, scratch))
		return false;
	trace->quota =
		scratch->change.at == now ? read_quota(task, now) : (struct quota_reading){ 0 };
	return true;
}

/* Sends the task's last record in its old cgroup, less the `ran_ns` that it has run in the new. */
static __noinline void leave_cgroup(const struct task_struct *task, struct task_trace *trace,
				    struct scratch *scratch, __u64 ran_ns,
				    const struct control *settings)
{
	const __u64 reported_ns = trace->reported_counts[0];
	struct task_record *record = &scratch->task;

	fill_task_record(record, task, trace, settings);
	drain_parts(record, &scratch->parts);
	record->at_ns = trace->changing_since; /* before that of an exit meanwhile */
	record->counts[0] -= min(ran_ns, minus_or_zero(record->counts[0], reported_ns));
	trace->reported_counts[0] = record->counts[0];
	send_task(record);
}

static __noinline void end_change(const struct task_struct *task, struct task_trace *trace,
				  const struct cgroup_change *change,
				  const struct control *settings)
{
	trace->css_set_since = change->at;
	barrier();
	trace->css_set = change->css_set;
	trace->cgroup = change->cgroup;
	note_workload_cgroup(task, trace, settings);
	barrier();
	trace->changing_since = 0;
}

/* For a task that has run from the change until now. */
static __noinline void follow_running(const struct task_struct *task, struct task_trace *trace,
				      struct scratch *scratch, __u64 at,
				      const struct control *settings)
{
	const struct rq *rq = rq_of(task);
	const __u64 now = bpf_ktime_get_ns();
	/* Its run time stands still between ticks, as that clock does. */
	const __u64 uncounted_ns = minus_or_zero(rq_clock_at(rq, now), rq->clock);

	if (!begin_change(task, trace, &scratch->change, at, settings))
		return;
	if (is_to_another_cgroup(&scratch->change, trace) && has_new_counts(task, trace))
		leave_cgroup(task, trace, scratch, minus_or_zero(now, at + uncounted_ns), settings);
	end_change(task, trace, &scratch->change, settings);
}

/* For a task that has not run since the change. The scratch must have its CPU's latest turn. */
static __always_inline void follow_off_cpu(const struct task_struct *task, struct task_trace *trace,
					   struct scratch *scratch, enum user user, __u64 at,
					   __u64 now, const struct control *settings)
{
	if (!begin_change(task, trace, &scratch->change, at, settings))
		return;
	if (is_to_another_cgroup(&scratch->change, trace) &&
	    (count_before_change(task, trace, scratch, user, now) || has_new_counts(task, trace)))
		leave_cgroup(task, trace, scratch, 0, settings);
	end_change(task, trace, &scratch->change, settings);
}

/* For a caller without the run queue's lock. */
static __always_inline void follow_cgroup(const struct task_struct *task, struct task_trace *trace,
					  enum user user, __u64 at, __u64 now,
					  const struct control *settings)
{
	const struct rq *rq = rq_of(task);
	const struct cpu_trace *cpu = get_cpu(rq->cpu);
	struct scratch *scratch = get_scratch(user);

	if (!cpu || !scratch)
		return;
	if (is_running(task)) {
		follow_running(task, trace, scratch, at, settings);
	} else {
		read_turn(&scratch->turn, cpu, rq->curr, rq, now, settings);
		follow_off_cpu(task, trace, scratch, user, at, now, settings);
	}
}

#endif
