/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The maps, and what is kept of each task. */
#ifndef TRACE_BPF_STATE_H
#define TRACE_BPF_STATE_H

#include "schedstats/capture/trace/bpf/kernel.h"
#include "schedstats/capture/trace/shared.h"

#define UNKNOWN_CLOCK (~0ULL)

/* Keeps the compiler from moving a bounds check to where the verifier cannot follow it. */
#define opaque(value) asm volatile("" : "+r"(value))
#define add(counter, amount) ((void)__sync_fetch_and_add(&(counter), amount))
#define take(counter) __sync_lock_test_and_set(&(counter), 0)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

/* The part of a wait that was spent on one CPU. */
struct stay {
	__u64 start, end;
	__u32 cpu, idle_cpu;
};

struct task_trace {
	/* The present wait, or the next. Times are on the run queues' clocks. */
	__u64 delay_seen;	   /* how much of the kernel's run_delay is no part of it */
	__u64 preempted_at;	   /* if the kernel set no last_queued; else 0 */
	__u64 reported_ns;	   /* what samples have counted of it while it was open */
	__u64 throttle_clock;	   /* of its cfs_rq when it began */
	__u64 throttled_before_ns; /* on the CPUs that it has left */
	__u64 searched_until;	   /* for idle CPUs */
	struct stay longest;
	__u32 moved_asleep;

	__u32 task, tid, pid; /* as in struct switch_entry */

	/* Since its last record. */
	__u64 waits, wait_ns, throttled_ns, wasted_ns, max_ns;

	__u64 delay_at_move;
	__u64 numa_until; /* monotonic */
	__u32 numa_cpu;
	__u32 reported_tid; /* 0 if it has no record in this run */
	__u64 counts_at_start[3], reported_counts[3];
	bool in_workload, was_runnable, dying, dead;

	__u32 buckets[NR_BUCKETS];
};

struct idle_search {
	struct stay stay;
	__u64 idle_from;		   /* of the stay's idle CPU */
	const struct sched_domain *domain; /* the next to try */
	__u64 untried, candidates;
	__u32 word; /* of the mask that those two are of */
};

/* Records are too large for the stack. The scan has its own, as a switch can interrupt it. */
struct scratch {
	struct task_record task;
	struct wait_record wait;
	struct idle_search search;
	__u64 log_end;
};

enum { SCRATCH_OF_HOOKS, SCRATCH_OF_SCAN, NR_SCRATCHES };

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct control);
} control SEC(".maps");

/* The recorder sets the sizes of these two. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct cpu_trace);
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} records SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct task_trace);
} tasks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_SCRATCHES);
	__type(key, __u32);
	__type(value, struct scratch);
} scratches SEC(".maps");

static __always_inline struct control *get_control(void)
{
	const __u32 only = 0;

	return bpf_map_lookup_elem(&control, &only);
}

static __always_inline struct cpu_trace *get_cpu(__u32 cpu)
{
	return bpf_map_lookup_elem(&cpus, &cpu);
}

static __always_inline struct scratch *get_scratch(__u32 user)
{
	return bpf_map_lookup_elem(&scratches, &user);
}

static __always_inline struct task_trace *get_task(struct task_struct *task)
{
	return bpf_task_storage_get(&tasks, task, 0, 0);
}

/* The workload has a list of its own, or batch tasks would crowd its waits out. */
static __always_inline struct longest_waits *longest_of(struct cpu_trace *cpu,
							const struct task_trace *trace)
{
	return trace->in_workload ? &cpu->longest[1] : &cpu->longest[0];
}

static __always_inline void count_loss(enum loss loss)
{
	struct cpu_trace *cpu = get_cpu(bpf_get_smp_processor_id());

	if (cpu)
		add(cpu->lost[loss], 1);
}

static __always_inline __u64 minus_or_zero(__u64 a, __u64 b)
{
	return a > b ? a - b : 0;
}

/* set_task_rq() sets this for a task of any class. */
static __always_inline struct rq *rq_of(const struct task_struct *task)
{
	return task->se.cfs_rq->rq;
}

static __always_inline void copy_comm(__u64 *to, const struct task_struct *task)
{
	to[0] = ((const __u64 *)task->comm)[0];
	to[1] = ((const __u64 *)task->comm)[1];
}

#define PAIR_PROBES 8

/* Returns false if there is no room. The recorder may zero any slot at any time. */
static __always_inline bool count_pair(__u64 key, __u64 amount)
{
	struct cpu_trace *cpu = get_cpu(bpf_get_smp_processor_id());
	const __u64 first = (key >> 32) * 0x9e3779b97f4a7c15ULL >> 40;

	if (!cpu || amount > PAIR_COUNT_MAX)
		return false;
	for (__u64 i = 0; i < PAIR_PROBES; i++) {
		__u64 slot = first + i, old;

		opaque(slot);
		slot &= PAIR_SLOTS - 1;
		old = cpu->pairs[slot];
		if (old && ((old & ~PAIR_COUNT_MAX) != key ||
			    (old & PAIR_COUNT_MAX) + amount > PAIR_COUNT_MAX))
			continue;
		if (__sync_val_compare_and_swap(&cpu->pairs[slot], old, (old | key) + amount) ==
		    old)
			return true;
	}
	return false;
}

#endif
