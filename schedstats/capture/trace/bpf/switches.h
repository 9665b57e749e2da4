/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The hooks that follow a task from its fork, through its waits, to its exit. */
#ifndef TRACE_BPF_SWITCHES_H
#define TRACE_BPF_SWITCHES_H

#include "schedstats/capture/trace/bpf/records.h"

/* A shorter wait is never among the worst, and is not worth a search for an idle CPU. */
#define LEAST_NOTED_NS 10000

static __always_inline void inherit_workload(struct task_trace *trace, struct task_struct *parent,
					     const struct control *settings)
{
	const struct task_trace *above = get_task(parent);

	if ((above && above->in_workload) ||
	    (parent->tgid == (int)settings->recorder && settings->children_are_workload))
		trace->in_workload = true;
}

/*
 * The fork hook is not always the first to see a task. copy_process() puts it on the task list
 * before the tracepoint, and create_io_thread() has no tracepoint.
 */
static __always_inline struct task_trace *follow_task(struct task_struct *task,
						      const struct control *settings)
{
	struct task_trace *trace =
		bpf_task_storage_get(&tasks, task, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);

	/* If two CPUs create it at once, bpf_local_storage_update() fails on one. */
	trace = trace ? trace : get_task(task);
	if (trace && !trace->task) {
		if (task->pid == task->tgid)
			inherit_workload(trace, task->real_parent, settings);
		else
			inherit_workload(trace, task->group_leader, settings);
		trace->delay_at_move = trace->delay_seen = task->sched_info.run_delay;
		trace->throttle_clock = throttle_clock(task, rq_of(task)->clock);
		read_counts(trace->counts_at_start, task);
		read_counts(trace->reported_counts, task);
		note_ids(task, trace, settings);
	}
	return trace;
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct *parent, struct task_struct *child)
{
	const struct control *settings = get_control();
	struct task_trace *trace = settings ? follow_task(child, settings) : 0;

	/* After CLONE_PARENT, this is not its real_parent. */
	if (trace)
		inherit_workload(trace, parent, settings);
	return 0;
}

/* de_thread() gives a thread that calls exec its leader's pid. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task, int old_pid)
{
	const struct control *settings = get_control();
	struct task_trace *trace = old_pid != task->pid ? get_task(task) : 0;

	if (trace && settings)
		note_ids(task, trace, settings);
	return 0;
}

/* The parent may learn of the exit before the last switch, for which a run's last sample must wait.
 */
SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct *task)
{
	struct control *settings = get_control();
	struct task_trace *trace = get_task(task);

	if (settings && trace && !trace->dying) {
		trace->dying = true;
		add(settings->dying, 1);
	}
	return 0;
}

static __always_inline void end_task(struct task_struct *task)
{
	struct scratch *scratch = get_scratch(SCRATCH_OF_HOOKS);
	struct control *settings = get_control();
	struct task_trace *trace = get_task(task);
	__u64 size;

	if (!scratch || !settings || !trace)
		return;
	trace->dead = true;
	size = fill_task_record(&scratch->task, task, trace, settings);
	scratch->task.flags |= RECORD_EXITED;
	if (trace->tid && bpf_ringbuf_output(&records, &scratch->task, size, BPF_RB_NO_WAKEUP))
		count_loss(LOST_THREADS);
	if (trace->dying)
		add(settings->dying, -1);
}

/*
 * Most wake-ups need nothing. But migrating a delayed sleeper starts its wait early (Linux 6.12
 * on), and its group may have been throttled while it slept.
 */
SEC("tp_btf/sched_wakeup")
int BPF_PROG(on_wakeup, struct task_struct *task)
{
	const __u64 now = rq_of(task)->clock, queued = task->sched_info.last_queued,
		    clock = throttle_clock(task, now);
	struct task_trace *trace;

	if (!queued || (queued == now && !clock))
		return 0;
	trace = get_task(task);
	if (trace && !trace->preempted_at)
		begin_wait(task, trace, now, clock);
	return 0;
}

/* Returns true if the wait is among the longest of this interval so far. */
static __always_inline bool keep_if_longest(struct longest_waits *longest, __u64 ns)
{
	__u64 least = ns;
	bool placed = false;

	if (ns <= longest->least)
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

static __always_inline void end_wait(struct cpu_trace *cpu, struct task_struct *task,
				     struct task_trace *trace, __u64 now)
{
	const __u64 clock = throttle_clock(task, now);
	const struct wait wait = wait_until(task, trace, now, clock);
	const __u64 unreported_ns = minus_or_zero(wait.ns, trace->reported_ns);
	__u64 bucket = bucket_of(wait.ns);

	opaque(bucket);
	if (bucket >= NR_BUCKETS)
		return;
	cpu->buckets[bucket]++;
	cpu->wait_ns += unreported_ns;
	/* The recorder and its scan only ever zero these, so only additions to a task's need be
	 * atomic. */
	if (wait.ns > cpu->max_ns)
		cpu->max_ns = wait.ns;
	if (wait.ns > trace->max_ns)
		trace->max_ns = wait.ns;
	add(trace->buckets[bucket], 1);
	add(trace->wait_ns, unreported_ns);
	trace->waits = true;
	if (clock) {
		cpu->throttled_ns += wait.throttled_ns;
		add(trace->throttled_ns, wait.throttled_ns);
		cpu->task_group = (__u64)task->se.cfs_rq->tg;
		cpu->throttle_clock = clock;
	}
	if (wait.ns >= LEAST_NOTED_NS &&
	    (wait.ns > longest_of(cpu, trace)->least || task->nr_cpus_allowed > 1)) {
		note_stay(task, trace, now, wait.here_ns, wait.throttled_ns, SCRATCH_OF_HOOKS);
		if (keep_if_longest(longest_of(cpu, trace), wait.ns))
			send_wait(task, trace, &wait, SCRATCH_OF_HOOKS);
	}
	begin_wait(task, trace, now, clock);
}

/*
 * For io_uring's threads, and for tasks outside the PID namespace that the scan sees. Before Linux
 * 6.4, allocating under a run queue's lock can wake kswapd and deadlock.
 */
static __always_inline struct task_trace *follow_late(struct task_struct *task)
{
	const struct control *settings = get_control();
	struct task_trace *trace =
		settings && settings->may_allocate ? follow_task(task, settings) : 0;

	if (!trace)
		count_loss(LOST_WAITS);
	return trace;
}

static __always_inline void begin_interval(struct cpu_trace *cpu, __u64 now)
{
	cpu->new_interval = false;
	cpu->clock_offset = (__s64)(now - bpf_ktime_get_ns());
	__builtin_memset(cpu->longest, 0, sizeof(cpu->longest));
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct cpu_trace *cpu = get_cpu(bpf_get_smp_processor_id());
	const __u64 now = rq_of(next)->clock;
	const unsigned int prev_state = prev->__state;
	const int next_pid = next->pid;
	struct task_trace *trace = 0;
	struct switch_entry *entry;
	__u64 index;

	if (!cpu)
		return 0;
	if (cpu->new_interval)
		begin_interval(cpu, now);
	if (prev_state & TASK_DEAD) {
		end_task(prev);
	} else if (preempt && prev_state != TASK_RUNNING) {
		/* It stays queued, but sched_info_depart() does not start a wait. */
		struct task_trace *preempted = get_task(prev);

		if (preempted)
			preempted->preempted_at = now;
	}

	if (next_pid) {
		trace = get_task(next);
		trace = trace ? trace : follow_late(next);
		if (trace && (next->sched_info.last_queued || trace->preempted_at))
			end_wait(cpu, next, trace, now);
	}
	if (!next_pid || cpu->idle_since != NOT_IDLE)
		cpu->idle_since = next_pid ? NOT_IDLE : now;

	index = cpu->switches++;
	opaque(index);
	entry = &cpu->log[index & (SWITCH_LOG_SIZE - 1)];
	entry->at = now;
	entry->task = next_pid;
	entry->tid = trace ? trace->tid : 0;
	copy_comm(entry->comm, next);
	return 0;
}

/* An offline CPU runs its idle task, and stays in the tasks' masks. */
SEC("tp_btf/cpuhp_enter")
int BPF_PROG(on_hotplug, unsigned int number, int target)
{
	struct cpu_trace *cpu = get_cpu(number);

	if (cpu && target == CPUHP_OFFLINE)
		cpu->offline = true;
	return 0;
}

#endif
