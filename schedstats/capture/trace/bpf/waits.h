/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The length of a wait, and its throttled part.
 *
 * A wait is timed by the kernel's own stamps, so that a switch needs only one look-up of a task.
 */
#ifndef TRACE_BPF_WAITS_H
#define TRACE_BPF_WAITS_H

#include "schedstats/capture/trace/bpf/wasted.h"

/* What run_delay would be if the task got its CPU now. sched_switch fires before
 * sched_info_arrive(). */
static __always_inline __u64 delay_until(const struct task_struct *task, __u64 now)
{
	const __u64 queued = task->sched_info.last_queued;

	return task->sched_info.run_delay + (queued ? minus_or_zero(now, queued) : 0);
}

static __always_inline bool is_delayed_sleeper(const struct task_struct *task)
{
	return bpf_core_field_exists(task->se.sched_delayed) && task->se.sched_delayed;
}

/* For how long the task's group has been throttled on its CPU, by any quota above it. */
static __always_inline __u64 throttle_clock(const struct task_struct *task, __u64 now)
{
	const struct cfs_rq *cfs_rq = task->se.cfs_rq;

	if (bpf_core_field_exists(cfs_rq->throttled_clock_self_time)) {
		const __u64 since = cfs_rq->throttled_clock_self;

		return cfs_rq->throttled_clock_self_time + (since ? minus_or_zero(now, since) : 0);
	}
	if (!bpf_core_field_exists(cfs_rq->throttled_clock_pelt_time))
		return 0;
	/* This clock runs slow on a busy CPU at a low frequency. */
	if (!cfs_rq->throttle_count)
		return cfs_rq->throttled_clock_pelt_time;
	return cfs_rq->throttled_clock_pelt_time +
	       minus_or_zero(cfs_rq->rq->clock_pelt - cfs_rq->rq->lost_idle_time + now -
				     cfs_rq->rq->clock,
			     cfs_rq->throttled_clock_pelt);
}

struct wait {
	__u64 ns, throttled_ns; /* the first without the second */
	__u64 here_ns;		/* since it came to this CPU */
};

static __always_inline struct wait
wait_until(const struct task_struct *task, const struct task_trace *trace, __u64 now, __u64 clock)
{
	const __u64 queued = task->sched_info.last_queued;
	const __u64 here_ns = queued ? minus_or_zero(now, queued) : 0;
	__u64 ns = minus_or_zero(task->sched_info.run_delay + here_ns, trace->delay_seen),
	      throttled_ns;

	if (trace->preempted_at)
		ns = minus_or_zero(now, trace->preempted_at);
	else if (trace->moved_asleep)
		ns = here_ns;
	throttled_ns =
		min(trace->throttled_before_ns + minus_or_zero(clock, trace->throttle_clock), ns);
	return (struct wait){ ns - throttled_ns, throttled_ns, queued ? min(here_ns, ns) : ns };
}

/* What the kernel has booked so far, or would, is no part of the task's next wait. */
static __always_inline void begin_wait(const struct task_struct *task, struct task_trace *trace,
				       __u64 now, __u64 clock)
{
	trace->delay_at_move = trace->delay_seen = delay_until(task, now);
	trace->throttle_clock = clock;
	trace->preempted_at = trace->reported_ns = trace->throttled_before_ns = 0;
	trace->longest.start = trace->longest.end = 0;
	trace->moved_asleep = false;
}

/* The task has waited on its CPU for so long, up to now. */
static __always_inline void note_stay(const struct task_struct *task, struct task_trace *trace,
				      __u64 now, __u64 ns, bool throttled, __u32 user)
{
	const __u32 number = rq_of(task)->cpu;
	const struct control *settings = get_control();
	const struct cpu_trace *cpu = get_cpu(number);
	struct scratch *scratch = get_scratch(user);
	struct stay *longest = &trace->longest, *stay;

	if (!settings || !scratch || !cpu)
		return;
	stay = &scratch->search.stay;
	/* Waiting for its own CPU to leave idle is not the balancer's failure. */
	*stay = (struct stay){ max(now - ns, trace->searched_until), min(now, cpu->idle_since),
			       number, NO_IDLE_CPU };
	trace->searched_until = now;
	if (!throttled && task->nr_cpus_allowed > 1 &&
	    minus_or_zero(stay->end, now - ns) >= settings->least_wasted_ns)
		count_wasted(task, trace, &scratch->search, settings);
	if (ns < longest->end - longest->start)
		return;
	/* An earlier sample may have found an idle CPU during this same stay. */
	if (stay->idle_cpu == NO_IDLE_CPU && longest->end && longest->cpu == number)
		stay->idle_cpu = longest->idle_cpu;
	*longest = (struct stay){ now - ns, now, number, stay->idle_cpu };
}

#endif
