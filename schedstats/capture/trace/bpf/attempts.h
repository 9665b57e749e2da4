/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The outcome of each call of sched_balance_rq(). Most of its steps are inlined, so the path that
 * it took is told from which of the domain's own counters grew meanwhile.
 */
#ifndef TRACE_BPF_ATTEMPTS_H
#define TRACE_BPF_ATTEMPTS_H

#include "schedstats/capture/trace/bpf/decision_state.h"
#include "schedstats/capture/trace/bpf/moves.h"

/* The verifier allows only a constant index into a kernel's array. */
#define OF_TYPE(array, idle) ((idle) == 0 ? (array)[0] : (idle) == 1 ? (array)[1] : (array)[2])

static __always_inline __u32 imbalance_of(const struct sched_domain *domain, __u32 idle)
{
	if (bpf_core_field_exists(domain->lb_imbalance))
		return OF_TYPE(domain->lb_imbalance, idle);
	return OF_TYPE(domain->lb_imbalance_load, idle) + OF_TYPE(domain->lb_imbalance_util, idle) +
	       OF_TYPE(domain->lb_imbalance_task, idle) +
	       OF_TYPE(domain->lb_imbalance_misfit, idle);
}

static __always_inline struct lb_counts read_lb_counts(const struct sched_domain *domain,
						       __u32 idle)
{
	return (struct lb_counts){ OF_TYPE(domain->lb_count, idle),
				   OF_TYPE(domain->lb_failed, idle),
				   OF_TYPE(domain->lb_nobusyg, idle),
				   OF_TYPE(domain->lb_nobusyq, idle), imbalance_of(domain, idle) };
}

/* With PREEMPT_RT, a periodic attempt can be preempted. */
static __always_inline struct attempt *attempt_of(struct in_progress *own, enum cpu_idle_type idle)
{
	return balance_type(idle) == BALANCE_NEWIDLE ? &own->newidle : &own->periodic;
}

static __always_inline enum attempt_outcome failure_of(const struct attempt *attempt,
						       const struct control *settings)
{
	if (!(settings->probes & PROBE_REFUSALS))
		return OUTCOME_FAILED;
	if (attempt->has_movable)
		return OUTCOME_TOO_BIG;
	return attempt->has_examined ? OUTCOME_ALL_REFUSED : OUTCOME_ONE_TASK;
}

/* For an attempt that the kernel counts as balanced. */
static __always_inline enum attempt_outcome
why_balanced(const struct attempt *attempt, const struct lb_counts *after, bool goes_on)
{
	if (after->no_queue != attempt->before.no_queue)
		return OUTCOME_NO_BUSIEST_QUEUE;
	/* It had chosen a source. A move towards a preferred cache adds to no imbalance. */
	if (after->imbalance != attempt->before.imbalance || attempt->has_examined)
		return OUTCOME_ALL_PINNED;
	if (after->no_group != attempt->before.no_group)
		return OUTCOME_NO_BUSIEST_GROUP;
	return goes_on ? OUTCOME_SERIALISED : OUTCOME_NOT_ITS_TURN;
}

/* With NOHZ, one idle CPU balances for those that sleep. */
static __always_inline void count_for_other(__u32 cpu, const struct sched_domain *domain,
					    __u64 start)
{
	struct cpu_decisions *own = get_decisions(bpf_get_smp_processor_id());

	count_at_domain(cpu, domain, ATTEMPTS_BY_OTHERS);
	if (own) {
		add(own->counts[ATTEMPTS_FOR_OTHERS], 1);
		add(own->counts[BALANCE_FOR_OTHERS_NS], bpf_ktime_get_ns() - start);
	}
}

SEC("fentry")
int BPF_PROG(on_attempt, int cpu, struct rq *rq, struct sched_domain *domain,
	     enum cpu_idle_type idle)
{
	struct in_progress *own = get_in_progress();
	const bool is_for_other = (__u32)cpu != bpf_get_smp_processor_id();

	if (own)
		*attempt_of(own, idle) =
			(struct attempt){ true, is_for_other ? bpf_ktime_get_ns() : 0, cpu,
					  read_lb_counts(domain, idle) };
	return 0;
}

SEC("fexit")
int BPF_PROG(on_attempt_end, int cpu, struct rq *rq, struct sched_domain *domain,
	     enum cpu_idle_type idle, int *continue_balancing, int moved)
{
	const struct lb_counts after = read_lb_counts(domain, idle);
	const struct control *settings = get_control();
	struct in_progress *own = get_in_progress();
	enum attempt_outcome outcome = OUTCOME_MOVED;
	struct attempt *attempt;
	int goes_on = 0;

	if (!own || !settings)
		return 0;
	attempt = attempt_of(own, idle);
	/* The counters stand still while kernel.sched_schedstats is 0. */
	if (!attempt->is_open || after.attempts == attempt->before.attempts) {
		attempt->is_open = false;
		count_loss(LOST_DECISIONS);
		return 0;
	}
	attempt->is_open = false;
	if (!moved && after.failed != attempt->before.failed) {
		outcome = failure_of(attempt, settings);
	} else if (!moved) {
		bpf_probe_read_kernel(&goes_on, sizeof(goes_on), continue_balancing);
		outcome = why_balanced(attempt, &after, goes_on);
	}
	count_at_domain(cpu, domain, OUTCOME_AT(balance_type(idle), outcome));
	if (attempt->start)
		count_for_other(cpu, domain, attempt->start);
	return 0;
}

#endif
