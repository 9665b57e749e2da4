/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The maps of --decisions. */
#ifndef TRACE_BPF_DECISION_STATE_H
#define TRACE_BPF_DECISION_STATE_H

#include "schedstats/capture/trace/bpf/state.h"

/* A domain's own counters, for one idle type. */
struct lb_counts {
	__u32 attempts, failed, no_group, no_queue, imbalance;
};

/* A call of sched_balance_rq() that has not returned. */
struct attempt {
	bool is_open;
	__u64 start; /* 0 unless it is for another CPU */
	__u32 cpu;   /* that it is for */
	struct lb_counts before;
	bool has_examined, has_movable; /* a task */
};

/* A call of can_migrate_task(), with the task's own counts of refusals as it began. */
struct examination {
	__u64 affinity, running, hot;
	bool was_throttled, llc_forbade;
};

/* A wake-up that is not counted yet. */
struct open_wakeup {
	__u64 task; /* its address; 0 if there is none */
	__u32 previous_cpu;
};

/* What a CPU is in the middle of. */
struct in_progress {
	struct attempt newidle, periodic;
	struct examination examination;
	struct open_wakeup wakeup;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct in_progress);
} in_progress SEC(".maps");

/* The recorder sets its size. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct cpu_decisions);
} decisions SEC(".maps");

static __always_inline struct in_progress *get_in_progress(void)
{
	const __u32 only = 0;

	return bpf_map_lookup_elem(&in_progress, &only);
}

static __always_inline struct cpu_decisions *get_decisions(__u32 cpu)
{
	return bpf_map_lookup_elem(&decisions, &cpu);
}

static __always_inline void count_at_domain(__u32 cpu, const struct sched_domain *domain,
					    __u64 index)
{
	struct cpu_decisions *counts = get_decisions(cpu);
	__u64 level = domain->level;

	opaque(level);
	opaque(index);
	if (!counts || level >= BALANCE_LEVELS || index >= NR_DOMAIN_DECISIONS) {
		count_loss(LOST_DECISIONS);
		return;
	}
	counts->domains[level].weight = domain->span_weight;
	add(counts->domains[level].counts[index], 1);
}

#endif
