/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The BPF object: the hooks, and the scan of every task that the recorder runs at each sample. */
#include "schedstats/capture/trace/bpf/moves.h"
#include "schedstats/capture/trace/bpf/placements.h"
#include "schedstats/capture/trace/bpf/refusals.h"
#include "schedstats/capture/trace/bpf/switches.h"

/* The verifier lets only a GPL-compatible program read the kernel's structures. */
char licence[] SEC("license") = "Dual MIT/GPL";

#define DEEPEST_ANCESTRY 256
#define HOG_NS 50000000
#define SCAN_IT_AGAIN 1 /* what an iterator returns to get the same task at the next read() */

static __always_inline void note_recorder(struct control *settings)
{
	const struct task_struct *current = bpf_get_current_task_btf();
	const __u32 level = current->thread_pid->level;
	const struct upid *number = upid_at(current, level);

	settings->recorder = current->tgid;
	settings->has_llc_preference = bpf_core_field_exists(current->preferred_llc);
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

/* A task that is running or waiting now has had no switch for us to see. */
static __always_inline void attach_task(struct task_struct *task, struct task_trace *trace,
					struct cpu_trace *cpu, struct control *settings)
{
	const struct rq *rq = rq_of(task);
	const __u64 switches = switches_of(task);

	if (settings->workload_pid && trace->tid == settings->workload_pid)
		settings->workload = task->tgid;
	if (!cpu->rq)
		cpu->rq = (__u64)rq;
	if (!is_running(task)) {
		if (task->__state == TASK_RUNNING && !has_wait(task, trace)) {
			begin_wait(task, trace, bpf_ktime_get_ns());
			/* The wait is void if the task has run meanwhile. */
			trace->switches = switches;
		}
		return;
	}
	if (task->prio < MAX_RT_PRIO &&
	    minus_or_zero(rq->clock, task->sched_info.last_arrival) > HOG_NS)
		settings->has_hog = true;
	if (swap_if(cpu->idle_since, IDLE_UNKNOWN, NOT_IDLE)) {
		cpu->open_turn.prio = task->prio;
		cpu->open_turn.task = (__u64)task;
	}
}

static __always_inline void start_run(struct task_struct *task, struct task_trace *trace,
				      const struct control *settings)
{
	if (settings->workload && descends_from(task, settings->workload))
		trace->in_workload = true;
	read_counts(trace->counts_at_start, task);
	trace->reported_tid = 0;
}

static __always_inline bool has_news(const struct task_struct *task, const struct task_trace *trace)
{
	return task->__state == TASK_RUNNING || trace->was_runnable || has_wait(task, trace) ||
	       has_new_counts(task, trace);
}

/* Returns false if the task has nothing to report. */
static __always_inline bool fill_scan_record(struct task_struct *task, struct task_trace *trace,
					     struct cpu_trace *cpu, struct scratch *scratch,
					     const struct control *settings)
{
	__u64 open_ns = 0, at_ns;

	if (may_have_changed(task, &trace->cgroup_stamp, settings))
		follow_cgroup(task, trace, USER_SCAN, trace->locked_since, settings);
	note_workload_cgroup(task, trace, settings);
	if (settings->scan == SCAN_RUN_START)
		start_run(task, trace, settings);
	renew_turn_ids(task, trace);
	/* An exit takes no lock, and this record must sort before that one. */
	at_ns = bpf_ktime_get_ns();
	if (trace->dead || !has_news(task, trace))
		return false;

	if (has_wait(task, trace) && !is_running(task)) {
		const __u64 since = trace->since;

		open_ns = count_open_wait(cpu, task, trace, scratch, settings);
		/* A thread's sums start at its first record, so the wait's length does too. */
		if (settings->scan == SCAN_RUN_START)
			(void)swap_if(trace->since, since, max(since, trace->counted_until));
	}
	fill_task_record(&scratch->task, task, trace, settings);
	drain_parts(&scratch->task, &scratch->parts);
	scratch->task.at_ns = at_ns;
	scratch->task.open_ns = open_ns;
	trace->was_runnable = task->__state == TASK_RUNNING;
	return true;
}

/* Writes a record for each task that ran, waited or is runnable. */
SEC("iter/task")
int scan_tasks(struct bpf_iter__task *context)
{
	struct scratch *scratch = get_scratch(USER_SCAN);
	struct control *settings = get_control();
	struct task_struct *task = context->task;
	struct task_trace *trace;
	struct cpu_trace *cpu;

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
	if (settings->scan == SCAN_SAMPLE && !has_news(task, trace))
		return 0;
	if (!try_lock_records(trace))
		return is_lock_stuck(trace) ? 0 : SCAN_IT_AGAIN;
	if (!trace->dead && fill_scan_record(task, trace, cpu, scratch, settings) &&
	    bpf_seq_write(context->meta->seq, &scratch->task, record_size(&scratch->task)))
		count_loss(LOST_THREADS);
	unlock_records(trace);
	return 0;
}
