/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The hooks that count migrations by cause, and time the balancer. */
#ifndef TRACE_BPF_MOVES_H
#define TRACE_BPF_MOVES_H

#include "schedstats/capture/trace/bpf/switches.h"

/* A move that NUMA balancing has asked for can fail. */
#define NUMA_PATIENCE_NS 100000000

static __always_inline bool is_stopper(const struct task_struct *task)
{
	return rq_of(task)->stop->pid == task->pid;
}

/* sched_migrate_task carries no cause, so it is told from who makes the move. */
static __always_inline enum move_cause
cause_of(const struct task_struct *task, const struct task_trace *trace, __u32 from, __u32 to)
{
	const bool by_stopper = is_stopper(bpf_get_current_task_btf());

	if (by_stopper && trace && trace->numa_cpu == to && trace->numa_until > bpf_ktime_get_ns())
		return MOVE_NUMA;
	if (!(mask_word(&task->cpus_mask, from / 64) >> from % 64 & 1))
		return MOVE_AFFINITY;
	if (by_stopper && BPF_CORE_READ_BITFIELD_PROBED(task, in_execve))
		return MOVE_EXEC;
	if (!is_fair(task))
		return MOVE_CLASS;
	if (by_stopper)
		return rq_of(task)->active_balance ? MOVE_ACTIVE : MOVE_OTHER;
	return MOVE_BALANCE;
}

static __always_inline void count_move(enum move_cause cause, __u32 from, __u32 to)
{
	if (from != to && !count_pair(PAIR_KEY(cause, from, to), 1))
		count_loss(LOST_MOVES);
}

/* It fires before the task's CPU changes, and even if it will not. */
SEC("tp_btf/sched_migrate_task")
int BPF_PROG(on_migrate, struct task_struct *task, int to)
{
	const struct control *settings = get_control();
	const __u32 from = rq_of(task)->cpu;
	struct task_trace *trace;

	if (from == (__u32)to || !settings)
		return 0;
	if (task->__state == TASK_WAKING) {
		count_move(MOVE_WAKEUP, from, to);
		return 0;
	}
	trace = get_task(task);
	count_move(cause_of(task, trace, from, to), from, to);
	if (trace && has_wait(task, trace))
		move_wait(task, trace, to, settings);
	return 0;
}

/* wake_up_new_task() places a task without sched_migrate_task. */
SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(on_new_task, struct task_struct *task)
{
	const struct control *settings = get_control();
	struct task_trace *trace = get_task(task);

	if (settings && settings->may_allocate)
		trace = follow_child(task, bpf_get_current_task_btf(), settings);
	if (trace)
		begin_wait(task, trace, bpf_ktime_get_ns());
	count_move(MOVE_FORK, bpf_get_smp_processor_id(), rq_of(task)->cpu);
	return 0;
}

static __always_inline void expect_numa_move(struct task_struct *task, int to)
{
	struct task_trace *trace = get_task(task);

	if (trace) {
		trace->numa_cpu = to;
		trace->numa_until = bpf_ktime_get_ns() + NUMA_PATIENCE_NS;
	}
}

SEC("tp_btf/sched_move_numa")
int BPF_PROG(on_numa_move, struct task_struct *task, int from, int to)
{
	expect_numa_move(task, to);
	return 0;
}

SEC("tp_btf/sched_swap_numa")
int BPF_PROG(on_numa_swap, struct task_struct *first, int first_cpu, struct task_struct *second,
	     int second_cpu)
{
	expect_numa_move(first, second_cpu);
	expect_numa_move(second, first_cpu);
	return 0;
}

static __always_inline __u32 balance_type(enum cpu_idle_type idle)
{
	if (idle == bpf_core_enum_value(enum cpu_idle_type, CPU_NEWLY_IDLE))
		return BALANCE_NEWIDLE;
	return idle == bpf_core_enum_value(enum cpu_idle_type, CPU_IDLE) ? BALANCE_IDLE
									 : BALANCE_BUSY;
}

/* The recorder attaches these two to sched_balance_rq(), or before Linux 6.10 to load_balance(). */
SEC("fentry")
int BPF_PROG(on_balance, int number, struct rq *rq, struct sched_domain *domain,
	     enum cpu_idle_type idle)
{
	struct cpu_trace *own = get_cpu(bpf_get_smp_processor_id());
	const __u64 now = bpf_ktime_get_ns();

	if (own && balance_type(idle) == BALANCE_NEWIDLE)
		own->balance_start[0] = now;
	else if (own)
		own->balance_start[1] = now;
	return 0;
}

/* Like lb_count, it goes to the CPU that it was for. With NOHZ, another may have done the work. */
SEC("fexit")
int BPF_PROG(on_balanced, int number, struct rq *rq, struct sched_domain *domain,
	     enum cpu_idle_type idle)
{
	struct cpu_trace *own = get_cpu(bpf_get_smp_processor_id()), *cpu = get_cpu(number);
	const __u32 type = balance_type(idle);
	__u64 level = domain->level, start;

	if (!own || !cpu)
		return 0;
	start = type == BALANCE_NEWIDLE ? take(own->balance_start[0]) : take(own->balance_start[1]);
	opaque(level);
	if (!start || level >= BALANCE_LEVELS) {
		add(own->lost[LOST_BALANCING], 1);
		return 0;
	}
	cpu->balance[level].weight = domain->span_weight;
	add(cpu->balance[level].ns[type], bpf_ktime_get_ns() - start);
	add(cpu->balance[level].calls[type], 1);
	return 0;
}

#endif
