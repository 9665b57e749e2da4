/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Why can_migrate_task() refused a task, and whose task it was. It runs with interrupts off. */
#ifndef TRACE_BPF_REFUSALS_H
#define TRACE_BPF_REFUSALS_H

#include "schedstats/capture/trace/bpf/attempts.h"

#define REFUSED_PROBES 4
#define MIG_FORBID 0 /* of enum llc_mig */

/* Before Linux 6.18 the source counts too. From then on, a throttled task leaves its queue. */
static __always_inline bool is_group_throttled(const struct task_struct *task,
					       const struct lb_env *env)
{
	const struct cfs_rq *there = queue_at(queue_on(task, env->dst_cpu));

	if (!bpf_core_field_exists(there->throttle_count))
		return false;
	return BPF_CORE_READ(there, throttle_count) ||
	       (!bpf_core_field_exists(task->throttled) && is_throttled(task->se.cfs_rq));
}

static __always_inline bool is_delayed(const struct task_struct *task, const struct lb_env *env)
{
	return bpf_core_field_exists(task->se.sched_delayed) && task->se.sched_delayed &&
	       env->migration_type != bpf_core_enum_value(enum migration_type, migrate_load);
}

/*
 * Cache-aware scheduling also refuses without can_migrate_llc(). That is all that is left, unless
 * the task is blocked on a mutex, or task_is_ineligible_on_dst_cpu() could have held.
 */
static __always_inline bool only_llc_is_left(const struct task_struct *task,
					     const struct lb_env *env,
					     const struct control *settings)
{
	return settings->probes & PROBE_LLC && settings->has_llc_preference &&
	       !(bpf_core_field_exists(task->blocked_on) && task->blocked_on) &&
	       (env->sd->nr_balance_failed || !env->dst_rq->nr_running);
}

/* The kernel counts three of the reasons in the task. */
static __always_inline enum refusal reason_of(const struct task_struct *task,
					      const struct lb_env *env,
					      const struct examination *began,
					      const struct control *settings)
{
	if (task->stats.nr_failed_migrations_affine != began->affinity)
		return REFUSAL_AFFINITY;
	if (task->stats.nr_failed_migrations_running != began->running)
		return REFUSAL_RUNNING;
	if (task->stats.nr_failed_migrations_hot != began->hot)
		return REFUSAL_CACHE_HOT;
	if (began->llc_forbade)
		return REFUSAL_LLC_PREFERENCE;
	if (task->flags & PF_KTHREAD && task->nr_cpus_allowed == 1)
		return REFUSAL_PER_CPU;
	if (began->was_throttled || is_group_throttled(task, env))
		return REFUSAL_THROTTLED;
	if (is_delayed(task, env))
		return REFUSAL_DELAYED;
	return only_llc_is_left(task, env, settings) ? REFUSAL_LLC_PREFERENCE : REFUSAL_OTHER;
}

/* Tries a few of the `count` slots from `first` on. Only this CPU fills them. */
static __always_inline bool count_in_slots(struct cpu_decisions *own, const struct refused *key,
					   __u64 first, __u64 count)
{
	/* Only the top bits depend on all of the key. */
	const __u64 hash = hash_word(hash_word(key->comm[0], key->comm[1]), key->id) >> 56;

	for (__u64 i = 0; i < REFUSED_PROBES; i++) {
		__u64 index = first + (hash + i) % count;
		struct refused *slot;

		opaque(index);
		if (index >= PROCESS_SLOTS + NAME_SLOTS)
			return false;
		slot = &own->refused[index];
		if (slot->id == key->id && same_comm(slot->comm, key->comm)) {
			add(slot->count, 1);
			return true;
		}
		/* The exchange orders the count after the key, for the recorder. */
		if (!slot->count) {
			*slot = *key;
			return swap_if(slot->count, 0, 1);
		}
	}
	return false;
}

static __always_inline void count_process(const struct task_struct *task, __u32 cpu, __u32 level,
					  enum refusal reason, const struct control *settings)
{
	struct cpu_decisions *own = get_decisions(bpf_get_smp_processor_id());
	struct refused key = { .pid = visible_pid(task->group_leader, settings),
			       .cpu = cpu,
			       .level = level,
			       .reason = reason };

	copy_comm(key.comm, task->group_leader);
	if (!own || count_in_slots(own, &key, 0, PROCESS_SLOTS))
		return;
	key.pid = 0;
	if (!count_in_slots(own, &key, PROCESS_SLOTS, NAME_SLOTS))
		count_loss(LOST_REFUSED);
}

SEC("fentry")
int BPF_PROG(on_examine, struct task_struct *task, struct lb_env *env)
{
	struct in_progress *own = get_in_progress();

	if (own)
		own->examination = (struct examination){ task->stats.nr_failed_migrations_affine,
							 task->stats.nr_failed_migrations_running,
							 task->stats.nr_failed_migrations_hot,
							 is_group_throttled(task, env) };
	return 0;
}

/* Its arguments are of no use here, and so they may change. */
SEC("fexit")
int on_llc_verdict(void *context)
{
	struct in_progress *own = get_in_progress();
	__u64 verdict;

	if (own && !bpf_get_func_ret(context, &verdict))
		own->examination.llc_forbade = (__u32)verdict == MIG_FORBID;
	return 0;
}

/* The stopper calls it too, for active balancing, which is no part of an attempt. */
SEC("fexit")
int BPF_PROG(on_examined, struct task_struct *task, struct lb_env *env, int may_move)
{
	const struct control *settings = get_control();
	struct in_progress *own = get_in_progress();
	__u32 cpu = env->dst_cpu;
	enum refusal reason;

	if (!own || !settings)
		return 0;
	if (!is_stopper(bpf_get_current_task_btf())) {
		struct attempt *attempt = attempt_of(own, env->idle);

		/* The end of the attempt counts this loss. */
		if (!attempt->is_open ||
		    OF_TYPE(env->sd->lb_count, env->idle) == attempt->before.attempts)
			return 0;
		attempt->has_examined = true;
		attempt->has_movable |= may_move != 0;
		cpu = attempt->cpu; /* dst_cpu can have changed to another of its group */
	}
	if (may_move)
		return 0;
	reason = reason_of(task, env, &own->examination, settings);
	count_at_domain(cpu, env->sd, REFUSAL_AT(balance_type(env->idle), reason));
	if (reason != REFUSAL_RUNNING)
		count_process(task, cpu, env->sd->level, reason, settings);
	return 0;
}

#endif
