/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Divides a stretch of a wait among the causes and holders, from its end backwards. */
#ifndef TRACE_BPF_SPLIT_H
#define TRACE_BPF_SPLIT_H

#include "schedstats/capture/trace/bpf/parts.h"

/* Where a stretch is booked. */
struct split {
	struct stretch *stretch;
	struct cpu_trace *cpu;
	struct part_slots *parts;
	struct wait_record *wait; /* NULL if it is too short to be among the worst */
};

static __always_inline void book(const struct split *split, __u64 cause,
				 const struct holder_id *holder, __u64 ns)
{
	static struct holder_id nobody; /* the verifier lets no constant be an argument */
	__u64 user = split->stretch->user;

	opaque(user);
	opaque(cause);
	if (!ns || user >= NR_USERS || cause >= NR_CAUSES)
		return;
	split->cpu->cause_ns[user][cause] += ns;
	add_part(split->parts, cause, split->stretch->cpu, holder ? holder : &nobody, ns);
	if (cause == CAUSE_BUDGET)
		split->stretch->budget_ns += ns;
}

__noinline int add_ran_instead(struct wait_record *wait, const struct holder_id *holder, __u64 ns)
{
	struct ran_instead_slot *least;

	if (!wait || !holder)
		return 0;
	for (int i = 0; i < RAN_INSTEAD_SLOTS; i++) {
		struct ran_instead_slot *slot = &wait->ran_instead[i];

		if (slot->tid == holder->tid &&
		    (slot->tid || same_comm(slot->comm, holder->comm))) {
			slot->ns += ns;
			return 0;
		}
	}
	/* Where there is no room, it takes the place of one that ran less. */
	least = wait->ran_instead;
	for (int i = 1; i < RAN_INSTEAD_SLOTS; i++)
		least = wait->ran_instead[i].ns < least->ns ? &wait->ran_instead[i] : least;
	if (ns > least->ns)
		*least = (struct ran_instead_slot){ ns,
						    { holder->comm[0], holder->comm[1] },
						    holder->tid };
	return 0;
}

/* `tgid` and `in_workload` are the waiter's. */
static __always_inline enum wait_cause cause_behind(const struct turn *turn, __u32 tgid,
						    bool in_workload)
{
	const struct holder_id *holder = &turn->holder;

	if (!turn->tgid)
		return CAUSE_IDLE;
	if (turn->tgid == tgid || (in_workload && holder->flags & TASK_IN_WORKLOAD))
		return CAUSE_OWN;
	if (is_real_time(holder))
		return CAUSE_REAL_TIME;
	return holder->flags & TASK_OF_KERNEL ? CAUSE_KERNEL : CAUSE_NEIGHBOUR;
}

/* ns * part / whole, where that product would overflow. */
static __always_inline __u64 share_of(__u64 ns, __u64 part, __u64 whole)
{
	if (part >= whole)
		return ns;
	return ns ? ns * ((part << 16) / whole) >> 16 : 0;
}

/* Books so much of the stretch to the turn's holder, and to the interrupts within the turn. */
static __always_inline enum wait_cause book_held(struct stretch *stretch, struct cpu_trace *cpu,
						 struct part_slots *parts, const struct turn *turn,
						 __u64 ns)
{
	const struct split split = { stretch, cpu, parts };
	__u64 interrupt_ns = 0;
	enum wait_cause cause;

	cause = turn->start >= stretch->budget_from && !is_real_time(&turn->holder)
			? CAUSE_BUDGET
			: cause_behind(turn, stretch->tgid, stretch->in_workload);
	if (cause != CAUSE_BUDGET && turn->interrupt_ns)
		interrupt_ns = share_of(ns, turn->interrupt_ns, turn->ns);
	stretch->left_ns -= ns;
	book(&split, CAUSE_INTERRUPT, 0, interrupt_ns);
	book(&split, cause, cause == CAUSE_BUDGET || cause == CAUSE_IDLE ? 0 : &turn->holder,
	     ns - interrupt_ns);
	return cause;
}

/* Books the part of the turn that lies in the stretch. Returns true if earlier turns cannot. */
__noinline int book_turn(struct stretch *stretch, struct cpu_trace *cpu, struct part_slots *parts,
			 struct wait_record *wait, const struct turn *turn)
{
	__u64 start, end, ns;

	if (!stretch || !cpu || !turn)
		return true;
	start = turn->start;
	end = turn->end;
	ns = minus_or_zero(min(end, stretch->to), max(start, stretch->from));
	if (ns && turn->ns < end - start)
		ns = share_of(ns, turn->ns, end - start);
	ns = min(ns, stretch->left_ns);
	/* In a full block, the waiter's own entry can have taken in the turns of others. */
	if (stretch->tid && turn->holder.tid == stretch->tid)
		ns = 0;
	if (ns && book_held(stretch, cpu, parts, turn, ns) != CAUSE_BUDGET && wait)
		add_ran_instead(wait, &turn->holder, ns);
	/* The log can grow under the scan, which would then meet a turn twice. */
	if (turn->is_first)
		stretch->to = min(stretch->to, start);
	/* An entry that was never written ends the log. */
	return stretch->to <= stretch->from || !end;
}

/* The last turn of a full log that began by then. */
static __always_inline const struct turn *find_turn(struct turn_log *log, __u64 instant)
{
	__u64 number = log->count - TURN_LOG_SIZE;

	for (__u64 step = TURN_LOG_SIZE / 2; step; step /= 2) {
		__u64 lateness = turn_at(log, number + step)->start - instant - 1;

		opaque(lateness);
		number += step & (__u64)((__s64)lateness >> 63);
	}
	return turn_at(log, number);
}

/* Gives the stretch's last piece to the task that ran at a random instant of it. */
__noinline int sample_piece(struct stretch *stretch, struct cpu_trace *cpu,
			    struct part_slots *parts)
{
	const struct turn *turn;
	__u64 from, ns, instant;

	if (!stretch || !cpu)
		return true;
	from = max(stretch->from, turn_at(&cpu->recent, cpu->recent.count)->start);
	ns = min(minus_or_zero(stretch->to, from), stretch->spacing_ns);
	stretch->to -= ns;
	instant = stretch->to + random_below(ns, stretch->to);
	turn = find_turn(&cpu->recent, instant);
	if (ns && instant < turn->end)
		book_held(stretch, cpu, parts, turn, ns);
	/* What is older than the recent log is not sampled. */
	if (stretch->to <= from) {
		stretch->spacing_ns = 0;
		stretch->age = TURN_LOG_SIZE;
	}
	return stretch->to <= stretch->from;
}

/* The recent turns from the newest, and then the older. */
static __always_inline const struct turn *next_turn(struct stretch *stretch, struct cpu_trace *cpu)
{
	const __u64 age = ++stretch->age;

	return age <= TURN_LOG_SIZE ? turn_at(&cpu->recent, stretch->recent_count - age)
				    : turn_at(&cpu->older, stretch->older_count - age);
}

static long book_next(__u32 index, const struct split *split)
{
	struct stretch *stretch = split->stretch;
	int is_done = true;

	if (stretch->spacing_ns)
		is_done = sample_piece(stretch, split->cpu, split->parts);
	else if (stretch->age < 2ULL * TURN_LOG_SIZE)
		is_done = book_turn(stretch, split->cpu, split->parts, split->wait,
				    next_turn(stretch, split->cpu));
	opaque(is_done);
	return is_done & 1;
}

/* Books one of the scratch's windows to those that ran. */
__noinline int book_window(struct scratch *scratch, struct cpu_trace *cpu, struct part_slots *parts,
			   struct wait_record *wait, __u64 index)
{
	struct stretch *stretch;
	struct split split;

	if (!scratch || !cpu || index > THROTTLES_KEPT)
		return 0;
	stretch = &scratch->stretch;
	split = (struct split){ stretch, cpu, parts, wait };
	stretch->from = scratch->windows.at[index].from;
	stretch->to = scratch->windows.at[index].to;
	stretch->left_ns = minus_or_zero(stretch->to, stretch->from);
	stretch->age = 0;
	stretch->recent_count = cpu->recent.count;
	stretch->older_count = cpu->older.count;
	if (!scratch->windows.at[index].is_unknown &&
	    (stretch->spacing_ns || !book_turn(stretch, cpu, parts, wait, &scratch->turn)))
		bpf_loop(3 * TURN_LOG_SIZE, book_next, &split, 0);
	book(&split, CAUSE_UNKNOWN, 0, stretch->left_ns);
	return 0;
}

#endif
