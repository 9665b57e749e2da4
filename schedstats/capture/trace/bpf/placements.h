/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where each wake-up put its task, and whether an idle CPU was passed over. try_to_wake_up() has
 * interrupts off from sched_waking until it has chosen, so a CPU has one open wake-up at a time.
 */
#ifndef TRACE_BPF_PLACEMENTS_H
#define TRACE_BPF_PLACEMENTS_H

#include "schedstats/capture/trace/bpf/decision_state.h"
#include "schedstats/capture/trace/bpf/quota.h"
#include "schedstats/capture/trace/bpf/wasted.h"

#define WF_TTWU 0x08
#define WF_SYNC 0x10

/* A bit for each CPU that is known to run a task. It spares a search from reading every queue. */
struct busy_word {
	__u64 bits;
} __attribute__((aligned(CACHE_LINE)));

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MASK_WORDS);
	__type(key, __u32);
	__type(value, struct busy_word);
} busy_cpus SEC(".maps");

SEC("tp_btf/sched_switch")
int BPF_PROG(on_busy_change, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	const __u32 cpu = bpf_get_smp_processor_id(), index = cpu / 64;
	struct busy_word *word = bpf_map_lookup_elem(&busy_cpus, &index);
	const __u64 bit = 1ULL << cpu % 64;

	if (word && !(word->bits & bit) != !next->pid)
		(void)__sync_fetch_and_xor(&word->bits, bit);
	return 0;
}

/* Gives NULL for a CPU that has not been seen. It is only for BPF_CORE_READ(). */
static __always_inline const struct rq *rq_of_cpu(__u32 cpu)
{
	const struct cpu_trace *trace = get_cpu(cpu);

	return trace ? (const void *)trace->rq : 0; /* NOLINT(performance-no-int-to-ptr) */
}

static __always_inline bool is_idle(const struct rq *rq)
{
	return !BPF_CORE_READ(rq, nr_running) && !BPF_CORE_READ(rq, ttwu_pending);
}

struct idle_cpu_search {
	const void *allowed;
	__u64 candidates;
	__u32 word; /* of the mask that those are of */
	__u32 target, cache;
	enum idle_cpu found;
};

static long try_idle_cpu(__u32 bit, struct idle_cpu_search *search)
{
	const __u32 cpu = search->word * 64 + bit;
	const struct cpu_decisions *facts;
	const struct rq *rq;

	if (!(search->candidates >> bit & 1) || cpu == search->target)
		return !(search->candidates >> bit);
	facts = get_decisions(cpu);
	if (!facts)
		return 1;
	if (search->found != IDLE_CPU_NONE && facts->cache != search->cache)
		return 0;
	rq = rq_of_cpu(cpu);
	if (rq && is_idle(rq) && BPF_CORE_READ(rq, online))
		search->found =
			facts->cache == search->cache ? IDLE_CPU_SAME_CACHE : IDLE_CPU_OTHER_CACHE;
	return search->found == IDLE_CPU_SAME_CACHE;
}

static long try_idle_word(__u32 index, struct idle_cpu_search *search)
{
	const struct busy_word *busy = bpf_map_lookup_elem(&busy_cpus, &index);

	if (!busy)
		return 1;
	search->word = index;
	search->candidates = mask_word(search->allowed, index) & ~busy->bits;
	bpf_loop(64, try_idle_cpu, search, 0);
	return search->found == IDLE_CPU_SAME_CACHE;
}

/* On a small, full machine, this spares most wake-ups the search. */
static __always_inline bool are_all_busy(const struct task_struct *task,
					 const struct control *settings)
{
	const __u32 first = 0;
	const struct busy_word *busy = bpf_map_lookup_elem(&busy_cpus, &first);

	return settings->nr_cpus <= 64 && busy && !(task->cpus_mask.bits[0] & ~busy->bits);
}

static __always_inline enum idle_cpu find_idle_cpu(const struct task_struct *task, __u32 target,
						   const struct control *settings)
{
	const struct cpu_decisions *facts = get_decisions(target);
	struct idle_cpu_search search = { &task->cpus_mask, .target = target,
					  .cache = facts ? facts->cache : 0 };

	if (!are_all_busy(task, settings))
		bpf_loop((settings->nr_cpus + 63) / 64, try_idle_word, &search, 0);
	return search.found;
}

/* The tasks on a run queue. */
struct queue_load {
	__u32 all, sched_idle;
	__u32 delayed; /* have blocked, and wait only to be dequeued */
	bool has_pending;
};

/* `get` reads a member. */
#define LOAD_OF(get, rq)                                                                      \
	((struct queue_load){ get(rq, nr_running),                                            \
			      bpf_core_field_exists((rq)->cfs.h_nr_idle)                      \
				      ? get(rq, cfs.h_nr_idle)                                \
				      : get(rq, cfs.idle_h_nr_running),                       \
			      bpf_core_field_exists((rq)->cfs.h_nr_runnable)                  \
				      ? get(rq, cfs.h_nr_queued) - get(rq, cfs.h_nr_runnable) \
				      : 0,                                                    \
			      get(rq, ttwu_pending) })

/*
 * The queue of the task or of its waker can be read directly, which is much quicker. Gives false
 * for a CPU that is not known: from within a PID namespace, one that has yet to switch.
 */
static __always_inline bool read_load(struct queue_load *load, const struct task_struct *task,
				      __u32 cpu)
{
	const struct rq *rq = rq_of(task);

	if (rq->cpu != cpu)
		rq = rq_of(bpf_get_current_task_btf());
	if (rq->cpu == cpu) {
		*load = LOAD_OF(DIRECTLY, rq);
		return true;
	}
	rq = rq_of_cpu(cpu);
	*load = LOAD_OF(BPF_CORE_READ, rq);
	return rq;
}

static __always_inline enum wake_target target_of(const struct queue_load *load,
						  const struct task_struct *task, bool is_sync)
{
	if (!load->all && !load->has_pending)
		return TARGET_IDLE;
	if (load->all && load->all == load->sched_idle && task->policy != SCHED_IDLE)
		return TARGET_SCHED_IDLE;
	return is_sync && load->all - load->delayed == 1 ? TARGET_SYNC : TARGET_BUSY;
}

static __always_inline void count_placement(__u32 from, __u32 to, enum wake_target target,
					    enum idle_cpu idle_cpu)
{
	const struct cpu_decisions *previous = get_decisions(from);
	struct cpu_decisions *chosen = get_decisions(to);
	enum wake_choice choice = CHOICE_PREVIOUS;
	__u64 index;

	if (!previous || !chosen)
		return;
	if (to != from && to == bpf_get_smp_processor_id())
		choice = CHOICE_WAKER;
	else if (to != from)
		choice = previous->cache == chosen->cache ? CHOICE_SAME_CACHE : CHOICE_OTHER_CACHE;
	index = PLACEMENT_AT(choice, target, idle_cpu);
	opaque(index);
	if (index < NR_CPU_DECISIONS)
		add(chosen->counts[index], 1);
}

/* No hook says that a task stayed where it was, so that is counted at the waker's next wake-up. */
SEC("tp_btf/sched_waking")
int BPF_PROG(on_waking, struct task_struct *task)
{
	struct in_progress *own = get_in_progress();

	if (!own)
		return 0;
	if (own->wakeup.task)
		count_placement(own->wakeup.previous_cpu, own->wakeup.previous_cpu,
				TARGET_NOT_CHOSEN, IDLE_CPU_NONE);
	own->wakeup = (struct open_wakeup){ (__u64)task, rq_of(task)->cpu };
	return 0;
}

/* For a task that the fair class did not place. */
SEC("tp_btf/sched_migrate_task")
int BPF_PROG(on_waking_move, struct task_struct *task, int to)
{
	struct in_progress *own = get_in_progress();

	if (own && own->wakeup.task == (__u64)task && task->__state == TASK_WAKING) {
		own->wakeup.task = 0;
		count_placement(own->wakeup.previous_cpu, to, TARGET_NOT_CHOSEN, IDLE_CPU_NONE);
	}
	return 0;
}

SEC("fexit")
int BPF_PROG(on_selected, struct task_struct *task, int from, int flags, int to)
{
	const struct control *settings = get_control();
	struct in_progress *own = get_in_progress();
	struct queue_load load;
	enum wake_target target;

	if (!(flags & WF_TTWU) || !own || !settings)
		return 0;
	own->wakeup.task = 0;
	if (!read_load(&load, task, to)) {
		count_loss(LOST_PLACEMENTS);
		return 0;
	}
	target = target_of(&load, task, flags & WF_SYNC && (__u32)to == bpf_get_smp_processor_id());
	count_placement(from, to, target,
			target == TARGET_IDLE ? IDLE_CPU_NONE : find_idle_cpu(task, to, settings));
	return 0;
}

#endif
