/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the domains' flags and tunables, which debugfs hides unless sched/verbose is on. */
#include "schedstats/capture/trace/bpf/kernel.h"
#include "schedstats/capture/trace/domain_record.h"

#define MOST_CPUS 8192
#define DEEPEST_DOMAIN 16

char licence[] SEC("license") = "Dual MIT/GPL";

/* By CPU: the last pass that wrote its domains. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MOST_CPUS);
	__type(key, __u32);
	__type(value, __u64);
} written SEC(".maps");

/* It hooks nothing. The tasks are only a way to each CPU's run queue that interrupts no CPU. */
SEC("iter/task")
int read_domains(struct bpf_iter__task *context)
{
	const struct task_struct *task = context->task;
	const struct sched_domain *domain;
	const struct rq *rq;
	__u64 *pass;
	__u32 cpu;

	if (!task)
		return 0;
	rq = BPF_CORE_READ(task, se.cfs_rq, rq);
	cpu = BPF_CORE_READ(rq, cpu);
	pass = bpf_map_lookup_elem(&written, &cpu);
	if (!rq || !pass || *pass == context->meta->session_id)
		return 0;
	*pass = context->meta->session_id;
	domain = BPF_CORE_READ(rq, sd);
	for (__u32 index = 0; domain && index < DEEPEST_DOMAIN; index++) {
		struct domain_record record;

		__builtin_memset(&record, 0, sizeof(record));
		record.cpu = cpu;
		record.index = index;
		record.flags = BPF_CORE_READ(domain, flags);
		record.tunables[0] = BPF_CORE_READ(domain, min_interval);
		record.tunables[1] = BPF_CORE_READ(domain, max_interval);
		record.tunables[2] = BPF_CORE_READ(domain, busy_factor);
		record.tunables[3] = BPF_CORE_READ(domain, imbalance_pct);
		record.tunables[4] = BPF_CORE_READ(domain, cache_nice_tries);
		bpf_seq_write(context->meta->seq, &record, sizeof(record));
		domain = BPF_CORE_READ(domain, parent);
	}
	return 0;
}
