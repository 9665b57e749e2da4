/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A wait, from its start to its end. It is counted in stretches: at each migration, at each sample,
 * and when the task gets a CPU.
 */
#ifndef TRACE_BPF_WAITS_H
#define TRACE_BPF_WAITS_H

#include "schedstats/capture/trace/bpf/quota.h"
#include "schedstats/capture/trace/bpf/split.h"
#include "schedstats/capture/trace/bpf/wasted.h"

/* A shorter wait is never among the worst. */
#define LEAST_NOTED_NS 10000

static __always_inline __u64 switches_of(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* The count of switches shows a wait whose end we missed. */
static __always_inline bool has_wait(const struct task_struct *task, const struct task_trace *trace)
{
	return trace->counted_until && trace->switches == switches_of(task);
}

/* Otherwise, a task of a lower class that is running now is only slow to give way. */
static __always_inline bool is_rt_throttled(const struct task_struct *task)
{
	const struct rq *rq = rq_of(task);

	if (bpf_core_field_exists(task->dl_server) && rq->curr->dl_server)
		return true;
	if (bpf_core_field_exists(task->rt.rt_rq) && task->rt.rt_rq->rt_throttled)
		return true;
	return bpf_core_field_exists(rq->rt.rt_throttled) && rq->rt.rt_throttled;
}

static __noinline void begin_wait(const struct task_struct *task, struct task_trace *trace,
				  __u64 now)
{
	trace->since = trace->budget_from = now;
	trace->budget_until = 0;
	trace->switches = switches_of(task);
	trace->quota = read_quota(task, now);
	if (task->prio < 0 && BPF_CORE_READ_BITFIELD_PROBED(task, dl.dl_throttled)) {
		trace->budget_until = task->dl.dl_timer.node.expires;
		/* One that yields has done its work for this period. */
		if (BPF_CORE_READ_BITFIELD_PROBED(task, dl.dl_yielded))
			trace->since = max(now, trace->budget_until);
	} else if (task->prio < MAX_RT_PRIO && is_rt_throttled(task)) {
		trace->budget_from = 0;
	}
	barrier();
	trace->counted_until = trace->since;
}

/* Gives the idle CPU that the task could have used in the last window, or NO_IDLE_CPU. */
static __noinline __u32 find_wasted(const struct task_struct *task, struct task_trace *trace,
				    const struct cpu_trace *cpu, struct scratch *scratch,
				    const struct control *settings)
{
	const struct window *window = &scratch->windows.at[0];
	/* Waiting for its own CPU to leave idle is not the balancer's failure. */
	const __u64 to = min(window->to, cpu->idle_since);

	if (task->nr_cpus_allowed < 2 ||
	    minus_or_zero(to, window->from) < settings->least_wasted_ns || window->is_unknown ||
	    scratch->stretch.budget_ns)
		return NO_IDLE_CPU;
	scratch->search.stay = (struct stay){ window->from, to, scratch->stretch.cpu, NO_IDLE_CPU };
	count_wasted(task, trace, &scratch->search, settings);
	return scratch->search.stay.idle_cpu;
}

/* A long wait is shown on the CPU where most of it was spent. */
static __always_inline void note_stay(struct wait_record *wait, __u32 cpu, __u32 idle_cpu, __u64 ns)
{
	if (wait->stay_ns && wait->cpu == cpu) {
		wait->stay_ns += ns;
		wait->idle_cpu = idle_cpu == NO_IDLE_CPU ? wait->idle_cpu : idle_cpu;
	} else if (ns >= wait->stay_ns) {
		wait->stay_ns = ns;
		wait->cpu = cpu;
		wait->idle_cpu = idle_cpu;
	}
}

/*
 * Counts the scratch's stretch; the scratch must also have its CPU's latest turn and the quota's
 * readings. `wait` is NULL for a wait that is too short to be among the worst.
 */
static __noinline void count_stretch(const struct task_struct *task, struct task_trace *trace,
				     struct scratch *scratch, struct part_slots *parts,
				     struct wait_record *wait)
{
	struct stretch *stretch = &scratch->stretch;
	const struct control *settings = get_control();
	const struct split split = { stretch, get_cpu(stretch->cpu), parts, wait };
	const __u64 to = stretch->to;
	const int prio = task->prio;
	__u64 from, budget_ns, throttled_ns;
	__u32 idle_cpu;

	if (wait && wait->start_ns != trace->since) {
		__builtin_memset(wait, 0, sizeof(*wait));
		wait->start_ns = trace->since;
	}
	if (!settings || !split.cpu)
		return;
	from = max(stretch->from, settings->run_start_ns);
	if (from >= to)
		return;
	/* A wait that may be among the worst is never sampled. */
	stretch->spacing_ns = wait ? 0 : spacing_of_samples(split.cpu, rq_of(task)->nr_running, to);
	stretch->tgid = task->tgid;
	stretch->tid = trace->tid;
	stretch->in_workload = trace->in_workload;
	stretch->budget_from = prio >= 0 && prio < MAX_RT_PRIO ? trace->budget_from : NEVER;

	budget_ns = minus_or_zero(min(trace->budget_until, to), from);
	throttled_ns = min(stretch->throttled_ns, to - from - budget_ns);
	scratch->windows.count = 1;
	scratch->windows.at[0] = (struct window){ from + budget_ns + throttled_ns, to };
	throttled_ns +=
		cut_quota(&scratch->windows, task, &scratch->quota_before, &scratch->quota_after);
	book(&split, CAUSE_QUOTA, 0, throttled_ns);
	book(&split, CAUSE_BUDGET, 0, budget_ns);
	for (__u64 i = 0; i <= THROTTLES_KEPT && i < scratch->windows.count; i++)
		book_window(scratch, split.cpu, parts, wait, i);
	idle_cpu = find_wasted(task, trace, split.cpu, scratch, settings);
	if (wait) {
		wait->throttled_ns += throttled_ns;
		wait->budget_ns += stretch->budget_ns;
		note_stay(wait, stretch->cpu, idle_cpu, to - from);
	}
}

/* Its length so far. What came before the run is no part of it. */
static __always_inline __u64 wait_length(const struct task_trace *trace, __u64 now,
					 const struct control *settings)
{
	return minus_or_zero(now, max(trace->since, settings->run_start_ns));
}

/* The record must be a scratch's. The task's own can be overwritten by a scan on another CPU. */
static __always_inline void send_wait(struct wait_record *record, const struct task_struct *task,
				      const struct task_trace *trace, __u64 ns, __u64 now)
{
	record->type = RECORD_WAIT;
	record->in_workload = trace->in_workload;
	record->tid = trace->tid;
	record->pid = trace->pid;
	record->number = task->sched_info.pcount;
	record->start_ns = now - ns;
	record->wait_ns = ns;
	record->cgroup = trace->cgroup;
	copy_comm(record->comm, task);
	/* Waking the recorder from within the scheduler would cost an interrupt. It reads at each
	 * sample. */
	if (bpf_ringbuf_output(&records, record, sizeof(*record), BPF_RB_NO_WAKEUP))
		count_loss(LOST_WORST);
}

/* Returns true if the wait is among the longest of this interval so far. */
__noinline int keep_if_longest(struct longest_waits *longest, __u64 ns)
{
	__u64 least = ns;
	bool placed = false;

	if (!longest || ns <= longest->least)
		return false;
	for (int i = 0; i < LONGEST_KEPT; i++) {
		if (!placed && longest->ns[i] == longest->least) {
			longest->ns[i] = ns;
			placed = true;
		}
		least = min(least, longest->ns[i]);
	}
	longest->least = least;
	return true;
}

/* For a hook, which has the run queue's lock. */
static __always_inline void count_locked(const struct task_struct *task, struct task_trace *trace,
					 struct scratch *scratch, __u64 from, __u64 to,
					 bool is_long)
{
	scratch->stretch = (struct stretch){ from, to, rq_of(task)->cpu, USER_SCHEDULER };
	scratch->quota_before = trace->quota;
	scratch->quota_after = read_quota(task, to);
	count_stretch(task, trace, scratch, &trace->parts, is_long ? &trace->wait : 0);
	trace->has_waited = true;
}

/* Most waits are short, lie within one turn, and have no other cause. Returns false for the rest.
 */
static __always_inline bool count_simply(struct cpu_trace *cpu, const struct task_struct *task,
					 struct task_trace *trace, const struct turn *turn,
					 __u64 from, const struct control *settings)
{
	static struct holder_id nobody;
	const __u64 ns = turn->end - from;
	__u64 cause;

	if (from < turn->start || ns > turn->ns || from < settings->run_start_ns ||
	    turn->interrupt_ns || task->prio < MAX_RT_PRIO || trace->budget_until ||
	    (ns >= settings->least_wasted_ns && turn->tgid && task->nr_cpus_allowed > 1) ||
	    !is_quota_unchanged(task, &trace->quota))
		return false;
	cause = cause_behind(turn, task->tgid, trace->in_workload);
	opaque(cause);
	if (cause >= NR_CAUSES)
		return false;
	cpu->cause_ns[USER_SCHEDULER][cause] += ns;
	add_part(&trace->parts, cause, bpf_get_smp_processor_id(),
		 turn->tgid ? &turn->holder : &nobody, ns);
	trace->has_waited = true;
	return true;
}

/* The task gets the CPU. */
static __always_inline void end_wait(struct cpu_trace *cpu, const struct task_struct *task,
				     struct task_trace *trace, __u64 now, struct scratch *scratch,
				     const struct control *settings)
{
	const __u64 ns = wait_length(trace, now, settings);
	const bool is_long = ns >= LEAST_NOTED_NS && ns > longest_of(cpu, trace)->least;
	__u64 bucket = bucket_of(ns), from;

	opaque(bucket);
	if (bucket >= NR_BUCKETS)
		return;
	cpu->buckets[bucket]++;
	/* The recorder and its scan only ever zero these, so only additions to a task's need be
	 * atomic. */
	if (ns > cpu->max_ns)
		cpu->max_ns = ns;
	if (ns > trace->max_ns)
		trace->max_ns = ns;
	add(trace->buckets[bucket], 1);
	from = take(trace->counted_until);
	if (is_long || !count_simply(cpu, task, trace, &scratch->turn, from, settings))
		count_locked(task, trace, scratch, from, now, is_long);
	if (is_long && keep_if_longest(longest_of(cpu, trace), ns)) {
		scratch->wait = trace->wait;
		send_wait(&scratch->wait, task, trace, ns, now);
	}
}

/* The task leaves its run queue for another. */
static __always_inline void move_wait(const struct task_struct *task, struct task_trace *trace,
				      __u32 to, const struct control *settings)
{
	const struct rq *rq = rq_of(task);
	const __u64 now = max(bpf_ktime_get_ns(), trace->since);
	struct cpu_trace *cpu = get_cpu(rq->cpu);
	struct scratch *scratch = get_scratch(USER_SCHEDULER);

	if (!cpu || !scratch)
		return;
	read_turn(&scratch->turn, cpu, rq->curr, rq, now, settings);
	count_locked(task, trace, scratch, __sync_lock_test_and_set(&trace->counted_until, now),
		     now, true);
	trace->quota = read_quota_on(task, to, now);
	trace->budget_from = now;
}

/*
 * Counts the scratch's stretch of an open wait. Without a lock the task may get a CPU at any time,
 * so this books to the scratch, and not to the task. Returns false if another counted it first.
 */
static __always_inline bool count_to_scratch(const struct task_struct *task,
					     struct task_trace *trace, struct scratch *scratch)
{
	const __u64 to = scratch->stretch.to;

	scratch->wait = trace->wait;
	if (!swap_if(trace->counted_until, scratch->stretch.from, to))
		return false;
	trace->quota = scratch->quota_after;
	count_stretch(task, trace, scratch, &scratch->parts, &scratch->wait);
	if (trace->counted_until == to)
		trace->wait = scratch->wait;
	return true;
}

/* For the scan. Gives the wait's length so far, or 0. */
static __always_inline __u64 count_open_wait(struct cpu_trace *cpu, const struct task_struct *task,
					     struct task_trace *trace, struct scratch *scratch,
					     const struct control *settings)
{
	const __u64 from = trace->counted_until;
	const struct rq *rq = rq_of(task);
	__u64 now = bpf_ktime_get_ns(), ns;

	/* The CPU is in the middle of a switch, so its last turn is left for later. */
	if (!read_turn(&scratch->turn, cpu, rq->curr, rq, now, settings) &&
	    from < scratch->turn.start)
		now = min(now, scratch->turn.start);
	scratch->quota_before = trace->quota;
	scratch->quota_after = read_quota(task, now);
	ns = wait_length(trace, now, settings);
	if (!from || from >= now)
		return from ? ns : 0;
	scratch->stretch = (struct stretch){ from, now, rq->cpu, USER_SCAN };
	if (!count_to_scratch(task, trace, scratch))
		return 0;
	scratch->wait.is_open = true;
	if (settings->scan == SCAN_SAMPLE && ns >= LEAST_NOTED_NS &&
	    (ns > longest_of(cpu, trace)->least || cpu->new_interval))
		send_wait(&scratch->wait, task, trace, ns, now);
	return ns;
}

#endif
