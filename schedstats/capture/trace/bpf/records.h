/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The records of a task and of a long wait. */
#ifndef TRACE_BPF_RECORDS_H
#define TRACE_BPF_RECORDS_H

#include "schedstats/capture/trace/bpf/waits.h"

/* The verifier follows no pointer with a variable offset, so this one is only for BPF_CORE_READ().
 */
static __always_inline const struct upid *upid_at(const struct task_struct *task, __u32 level)
{
	const struct pid *pid = BPF_CORE_READ(task, thread_pid);

	return (const void *)pid + bpf_core_field_offset(pid->numbers) +
	       (__u64)level * bpf_core_type_size(struct upid);
}

/* Gives 0 for a task outside the recorder's PID namespace. */
static __always_inline __u32 visible_pid(const struct task_struct *task,
					 const struct control *settings)
{
	const struct upid *number;

	if (!settings->pid_level)
		return task->pid;
	if (task->thread_pid->level < settings->pid_level)
		return 0;
	number = upid_at(task, settings->pid_level);
	return (__u64)BPF_CORE_READ(number, ns) == settings->pid_namespace
		       ? BPF_CORE_READ(number, nr)
		       : 0;
}

/* They are kept, because a task has lost them by its last switch. */
static __always_inline void note_ids(const struct task_struct *task, struct task_trace *trace,
				     const struct control *settings)
{
	trace->task = task->pid;
	trace->tid = visible_pid(task, settings);
	trace->pid = visible_pid(task->group_leader, settings);
}

static __always_inline const struct cgroup *cgroup_of(const struct task_struct *task,
						      const struct control *settings)
{
	const struct cgroup_subsys_state *css = 0;

	if (!settings->cgroup_v1)
		return BPF_CORE_READ(task, cgroups, dfl_cgrp);
	bpf_probe_read_kernel(&css, sizeof(css),
			      (const __u64 *)task->cgroups->subsys +
				      bpf_core_enum_value(enum cgroup_subsys_id, cpu_cgrp_id));
	return BPF_CORE_READ(css, cgroup);
}

static __always_inline void read_cgroup(struct cgroup_numbers *numbers,
					const struct task_struct *task,
					const struct control *settings)
{
	const struct cgroup *cgroup = cgroup_of(task, settings);

	numbers->cpu = BPF_CORE_READ(cgroup, kn, id);
	numbers->v2 = settings->cgroup_v1 ? BPF_CORE_READ(task, cgroups, dfl_cgrp, kn, id) : 0;
}

static __always_inline void read_counts(__u64 *counts, const struct task_struct *task)
{
	counts[0] = task->se.sum_exec_runtime;
	counts[1] = task->sched_info.run_delay;
	counts[2] = task->sched_info.pcount;
}

struct bucket_drain {
	struct task_record *record;
	struct task_trace *trace;
};

static long drain_bucket(__u32 index, struct bucket_drain *drain)
{
	__u64 bucket = index, word = drain->record->nr_words;

	opaque(bucket);
	opaque(word);
	if (bucket >= NR_BUCKETS || word >= MASK_WORDS + NR_BUCKETS)
		return 1;
	if (drain->trace->buckets[bucket]) {
		drain->record->words[word] = bucket << 32 | take(drain->trace->buckets[bucket]);
		drain->record->nr_words++;
	}
	return 0;
}

/* Moves the task's waits to the record. Gives its size. */
static __always_inline __u64 fill_task_record(struct task_record *record,
					      const struct task_struct *task,
					      struct task_trace *trace,
					      const struct control *settings)
{
	struct bucket_drain drain = { record, trace };
	__u64 words = (settings->nr_cpus + 63) / 64;

	record->type = RECORD_TASK;
	record->flags = (trace->in_workload ? RECORD_IN_WORKLOAD : 0) |
			(task->tgid == (int)settings->recorder ? RECORD_IS_RECORDER : 0) |
			(trace->reported_tid != trace->tid ? RECORD_IS_FIRST : 0);
	record->old_tid = trace->reported_tid != trace->tid ? trace->reported_tid : 0;
	record->tid = trace->reported_tid = trace->tid;
	record->pid = trace->pid;
	record->state = task->__state;
	record->exit_state = task->exit_state;
	record->task_flags = task->flags;
	record->cpu = rq_of(task)->cpu;
	record->threads = task->signal->nr_threads;
	record->policy = task->policy;
	record->rt_priority = task->rt_priority;
	record->static_priority = task->static_prio;
	record->start_ns = task->start_boottime;
	record->at_ns = bpf_ktime_get_ns();
	read_cgroup(&record->cgroup, task, settings);
	read_counts(record->counts, task);
	__builtin_memcpy(record->counts_at_start, trace->counts_at_start, sizeof(record->counts));
	__builtin_memcpy(trace->reported_counts, record->counts, sizeof(record->counts));
	record->sleeps = task->nvcsw;
	record->preemptions = task->nivcsw;
	record->wait_ns = take(trace->wait_ns);
	record->throttled_ns = take(trace->throttled_ns);
	record->wasted_ns = take(trace->wasted_ns);
	record->max_ns = take(trace->max_ns);
	record->open_ns = record->open_gain_ns = 0;
	copy_comm(record->comm, task);
	copy_comm(record->process_comm, task->group_leader);

	opaque(words);
	words = min(words, MASK_WORDS);
	bpf_probe_read_kernel(record->words, words * sizeof(__u64), &task->cpus_mask);
	record->nr_words = words;
	if (take(trace->waits))
		bpf_loop(NR_BUCKETS, drain_bucket, &drain, 0);
	words = record->nr_words;
	opaque(words);
	return __builtin_offsetof(struct task_record, words) +
	       min(words, MASK_WORDS + NR_BUCKETS) * sizeof(__u64);
}

struct log_walk {
	struct scratch *scratch;
	const struct cpu_trace *cpu;
	const struct task_trace *waiter;
	__u64 switches;
};

static __always_inline void add_ran_instead(struct wait_record *record,
					    const struct switch_entry *entry, __u64 ns)
{
	struct ran_instead_slot *least = &record->ran_instead[0];

#pragma unroll
	for (int i = 0; i < RAN_INSTEAD_SLOTS; i++) {
		struct ran_instead_slot *slot = &record->ran_instead[i];

		if (slot->ns && slot->task == entry->task) {
			slot->ns += ns;
			return;
		}
		least = slot->ns < least->ns ? slot : least;
	}
	/* Where there is no room, it takes the place of one that ran less. */
	if (ns > least->ns)
		*least = (struct ran_instead_slot){
			entry->task, entry->tid, ns, { entry->comm[0], entry->comm[1] }
		};
}

/* Goes back through the CPU's switches, from the latest. */
static long walk_log(__u32 age, struct log_walk *walk)
{
	const struct stay *stay = &walk->waiter->longest;
	struct scratch *scratch = walk->scratch;
	__u64 index = walk->switches - 1 - age, ns;
	const struct switch_entry *entry;

	opaque(index);
	entry = &walk->cpu->log[index & (SWITCH_LOG_SIZE - 1)];
	if (!entry->at)
		return 1;
	ns = minus_or_zero(scratch->log_end, max(entry->at, stay->start));
	scratch->log_end = min(scratch->log_end, entry->at);
	if (ns && entry->task != walk->waiter->task)
		add_ran_instead(&scratch->wait, entry, ns);
	return entry->at <= stay->start;
}

static __always_inline void send_wait(const struct task_struct *task,
				      const struct task_trace *trace, const struct wait *wait,
				      __u32 user)
{
	const struct control *settings = get_control();
	struct log_walk walk = { get_scratch(user), get_cpu(trace->longest.cpu), trace };
	struct wait_record *record;

	if (!settings || !walk.scratch || !walk.cpu)
		return;
	record = &walk.scratch->wait;
	__builtin_memset(record, 0, sizeof(*record));
	record->type = RECORD_WAIT;
	record->is_open = user == SCRATCH_OF_SCAN;
	record->in_workload = trace->in_workload;
	record->tid = trace->tid;
	record->pid = trace->pid;
	record->cpu = trace->longest.cpu;
	record->idle_cpu = trace->longest.idle_cpu;
	record->number = task->sched_info.pcount;
	record->start_ns = bpf_ktime_get_ns() - wait->ns - wait->throttled_ns;
	record->wait_ns = wait->ns;
	record->throttled_ns = wait->throttled_ns;
	read_cgroup(&record->cgroup, task, settings);
	copy_comm(record->comm, task);
	walk.switches = walk.cpu->switches;
	walk.scratch->log_end = trace->longest.end;
	bpf_loop(SWITCH_LOG_SIZE, walk_log, &walk, 0);
	/* Waking the recorder from within the scheduler would cost an interrupt. It reads at each
	 * sample. */
	if (bpf_ringbuf_output(&records, record, sizeof(*record), BPF_RB_NO_WAKEUP))
		count_loss(LOST_WORST);
}

#endif
