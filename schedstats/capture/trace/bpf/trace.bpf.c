/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The BPF object: the hooks, and the scan of every task that the recorder runs at each sample. */
#include "schedstats/capture/trace/bpf/moves.h"
#include "schedstats/capture/trace/bpf/switches.h"

/* The verifier lets only a GPL-compatible program read the kernel's structures. */
char licence[] SEC("license") = "Dual MIT/GPL";

#define DEEPEST_ANCESTRY 256
#define DEEPEST_CGROUP 16
#define HOG_NS 50000000

static __always_inline void note_recorder(struct control *settings)
{
	const struct task_struct *current = bpf_get_current_task_btf();
	const __u32 level = current->thread_pid->level;
	const struct upid *number = upid_at(current, level);

	settings->recorder = current->tgid;
	settings->pid_level = level;
	settings->pid_namespace = (__u64)BPF_CORE_READ(number, ns);
}

static __always_inline bool descends_from(const struct task_struct *task, __u32 ancestor)
{
	for (int i = 0; i < DEEPEST_ANCESTRY && task->tgid; i++) {
		if (task->tgid == (int)ancestor)
			return true;
		task = task->real_parent;
	}
	return false;
}

static __always_inline bool is_within(const struct cgroup *cgroup, __u64 id)
{
	/* A cgroup starts with its own state, whose parent is the start of the cgroup above. */
	for (int i = 0; i < DEEPEST_CGROUP && cgroup; i++) {
		if (BPF_CORE_READ(cgroup, kn, id) == id)
			return true;
		cgroup = (const void *)BPF_CORE_READ(cgroup, self.parent);
	}
	return false;
}

/* A run queue's clock stands still while its CPU has no tick. */
static __always_inline __u64 rq_clock_now(const struct task_struct *task,
					  const struct cpu_trace *cpu)
{
	const __u64 clock = rq_of(task)->clock,
		    estimate = cpu->clock_offset ? bpf_ktime_get_ns() + cpu->clock_offset : 0;

	return max(clock, estimate);
}

/* A task that is running now has had no switch for us to see. */
static __always_inline void attach_task(struct task_struct *task, const struct task_trace *trace,
					struct cpu_trace *cpu, struct control *settings)
{
	if (settings->workload_pid && trace->tid == settings->workload_pid)
		settings->workload = task->tgid;
	if (!task->on_cpu)
		return;
	if (task->prio < MAX_RT_PRIO &&
	    minus_or_zero(rq_of(task)->clock, task->sched_info.last_arrival) > HOG_NS)
		settings->has_hog = true;
	if (__sync_val_compare_and_swap(&cpu->idle_since, IDLE_UNKNOWN, NOT_IDLE) == IDLE_UNKNOWN) {
		struct switch_entry *entry = &cpu->log[SWITCH_LOG_SIZE - 1];

		*entry = (struct switch_entry){ 1, trace->task, trace->tid };
		copy_comm(entry->comm, task);
	}
}

static __always_inline void start_run(struct task_struct *task, struct task_trace *trace,
				      const struct cpu_trace *cpu, const struct control *settings)
{
	const __u64 now = rq_clock_now(task, cpu);
	const bool is_preempted = trace->preempted_at;

	if (settings->workload && descends_from(task, settings->workload))
		trace->in_workload = true;
	read_counts(trace->counts_at_start, task);
	trace->reported_tid = 0;
	trace->searched_until = now;
	if (task->on_cpu)
		return;
	begin_wait(task, trace, now, throttle_clock(task, now));
	trace->preempted_at = is_preempted ? now : 0;
}

static __always_inline bool is_waiting(const struct task_struct *task,
				       const struct task_trace *trace)
{
	return !task->on_cpu && (trace->preempted_at ||
				 (task->__state == TASK_RUNNING && task->sched_info.last_queued));
}

static __always_inline bool has_news(const struct task_struct *task, const struct task_trace *trace)
{
	return task->__state == TASK_RUNNING || trace->was_runnable || trace->preempted_at ||
	       trace->waits || task->se.sum_exec_runtime != trace->reported_counts[0] ||
	       task->sched_info.run_delay != trace->reported_counts[1];
}

/* Gives its length so far. */
static __always_inline __u64 note_open_wait(struct task_struct *task, struct task_trace *trace,
					    struct cpu_trace *cpu)
{
	const __u64 slices = task->sched_info.pcount, now = rq_clock_now(task, cpu);
	const struct wait wait = wait_until(task, trace, now, throttle_clock(task, now));

	/* The task is not locked, and may have got its CPU meanwhile. */
	asm volatile("" ::: "memory");
	if (task->sched_info.pcount != slices || !is_waiting(task, trace) ||
	    wait.ns < LEAST_NOTED_NS)
		return 0;
	note_stay(task, trace, now, wait.here_ns, wait.throttled_ns, SCRATCH_OF_SCAN);
	if (wait.ns > longest_of(cpu, trace)->least || cpu->new_interval)
		send_wait(task, trace, &wait, SCRATCH_OF_SCAN);
	return wait.ns;
}

/* Writes a record for each task that ran, waited or is runnable. */
SEC("iter/task")
int scan_tasks(struct bpf_iter__task *context)
{
	struct scratch *scratch = get_scratch(SCRATCH_OF_SCAN);
	struct control *settings = get_control();
	struct task_struct *task = context->task;
	struct task_trace *trace;
	struct cpu_trace *cpu;
	__u64 open_ns = 0, size;

	if (!task || !scratch || !settings)
		return 0;
	if (!settings->recorder)
		note_recorder(settings);
	trace = follow_task(task, settings);
	cpu = get_cpu(rq_of(task)->cpu);
	if (!trace || !cpu || trace->dead || settings->scan == SCAN_FOLLOW)
		return 0;
	if (settings->scan == SCAN_ATTACH) {
		attach_task(task, trace, cpu, settings);
		return 0;
	}
	if (settings->scan == SCAN_RUN_START)
		start_run(task, trace, cpu, settings);
	if ((settings->workload_cgroup.cpu || settings->workload_cgroup.v2) &&
	    (settings->scan == SCAN_RUN_START || has_news(task, trace)))
		trace->in_workload = settings->workload_cgroup.cpu
					     ? is_within(cgroup_of(task, settings),
							 settings->workload_cgroup.cpu)
					     : is_within(BPF_CORE_READ(task, cgroups, dfl_cgrp),
							 settings->workload_cgroup.v2);
	if (!has_news(task, trace))
		return 0;

	if (settings->scan == SCAN_SAMPLE && is_waiting(task, trace))
		open_ns = note_open_wait(task, trace, cpu);
	size = fill_task_record(&scratch->task, task, trace, settings);
	scratch->task.open_ns = open_ns;
	scratch->task.open_gain_ns = minus_or_zero(open_ns, trace->reported_ns);
	if (open_ns)
		trace->reported_ns = max(trace->reported_ns, open_ns);
	trace->was_runnable = task->__state == TASK_RUNNING;
	if (bpf_seq_write(context->meta->seq, &scratch->task, size))
		count_loss(LOST_THREADS);
	return 0;
}
