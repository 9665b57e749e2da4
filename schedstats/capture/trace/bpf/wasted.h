/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The part of a wait that an idle CPU could have saved.
 *
 * No state is shared on each switch. After a long wait, the waiter's CPU reads the `idle_since` of
 * the CPUs that the task may use, nearest first. That finds only those that are still idle.
 */
#ifndef TRACE_BPF_WASTED_H
#define TRACE_BPF_WASTED_H

#include "schedstats/capture/trace/bpf/state.h"

static __always_inline __u64 mask_word(const void *mask, __u32 word)
{
	__u64 bits = 0;

	bpf_probe_read_kernel(&bits, sizeof(bits), (const __u64 *)mask + word);
	return bits;
}

/* As sched_domain_span(). Newer kernels have no member for the mask, which follows the structure.
 */
static __always_inline const void *span_of(const struct sched_domain *domain)
{
	return (const void *)domain + (bpf_core_field_exists(domain->span)
					       ? bpf_core_field_offset(domain->span)
					       : bpf_core_type_size(struct sched_domain));
}

static __always_inline bool covers_stay(const struct idle_search *search)
{
	return search->idle_from == search->stay.start;
}

/* bpf_loop() passes its callback only a pointer to the stack. */
struct search_ref {
	struct idle_search *search;
};

static long try_cpu(__u32 bit, const struct search_ref *ref)
{
	struct idle_search *search = ref->search;
	const __u32 number = search->word * 64 + bit;
	const struct cpu_trace *cpu;
	__u64 from;

	if (!(search->candidates >> bit & 1) || number == search->stay.cpu)
		return !(search->candidates >> bit);
	cpu = get_cpu(number);
	if (!cpu)
		return 1;
	from = cpu->idle_since;
	if (from == IDLE_UNKNOWN || from >= search->stay.end || cpu->offline)
		return 0;
	from = max(max(from, cpu->claimed_until), search->stay.start);
	if (from < search->idle_from) {
		search->idle_from = from;
		search->stay.idle_cpu = number;
	}
	return covers_stay(search);
}

/* After the widest domain come the CPUs that no domain joins. */
static long try_domain(__u32 depth, struct search_ref *ref)
{
	struct idle_search *search = ref->search;
	const struct sched_domain *domain = search->domain;

	search->candidates =
		search->untried & (domain ? mask_word(span_of(domain), search->word) : ~0ULL);
	search->untried &= ~search->candidates;
	search->domain = BPF_CORE_READ(domain, parent);
	bpf_loop(64, try_cpu, ref, 0);
	return !search->untried || covers_stay(search);
}

/* Looks at the 64 CPUs of one word of the task's mask. */
static __always_inline void try_word(const struct task_struct *task, struct idle_search *search,
				     __u32 word)
{
	const struct rq *rq = rq_of(task);

	search->word = word;
	search->untried = mask_word(&task->cpus_mask, word);
	search->domain = BPF_CORE_READ(rq, sd);
	bpf_loop(BALANCE_LEVELS, try_domain, &(struct search_ref){ search }, 0);
}

/*
 * Finds the CPU that was idle for the most of the stay, and counts that time. It is then claimed,
 * so that several waiters do not count it again.
 */
static __always_inline void count_wasted(const struct task_struct *task, struct task_trace *trace,
					 struct idle_search *search, const struct control *settings)
{
	struct cpu_trace *own = get_cpu(bpf_get_smp_processor_id()), *idle;
	const struct stay *stay = &search->stay;
	__u64 units;

	if (!own)
		return;
	search->idle_from = ~0ULL;
	try_word(task, search, stay->cpu / 64);
	/* On a larger machine it tries one more word, and keeps to it while that has an idle CPU.
	 */
	if (settings->nr_cpus > 64 && !covers_stay(search)) {
		try_word(task, search, own->other_word);
		if (stay->idle_cpu / 64 != own->other_word || own->other_word == stay->cpu / 64)
			own->other_word = (own->other_word + 1) * 64 < settings->nr_cpus
						  ? own->other_word + 1
						  : 0;
	}
	idle = get_cpu(stay->idle_cpu);
	units = minus_or_zero(stay->end, search->idle_from) >> WASTED_SHIFT;
	if (idle && units && count_pair(PAIR_KEY(PAIR_WASTED, stay->cpu, stay->idle_cpu), units)) {
		idle->claimed_until = stay->end;
		add(trace->wasted_ns, units << WASTED_SHIFT);
	}
}

#endif
