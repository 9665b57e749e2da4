/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Each CPU's log of who ran. A turn is written as it ends, so its holder has its latest name.
 *
 * `recent` has the last turns one by one. Those that it drops go to `older`, which sums turns by
 * holder in blocks, and so reaches back for about a second however often the CPU switches.
 */
#ifndef TRACE_BPF_TURNS_H
#define TRACE_BPF_TURNS_H

#include "schedstats/capture/trace/bpf/identity.h"

/* On a deeper queue, the consecutive turns of one program share an entry up to that long. */
#define DEEP_QUEUE 8
#define LONGEST_MERGED_NS 1000000
/* So that sampling the waits of such a queue takes about 2% of the time. */
#define SPACING_NS_A_TASK 10000
#define TURNS_AVERAGED 16

#define BLOCK_NS 32000000
#define BLOCK_TURNS 8
#define LONG_TURN_NS 250000 /* has a block to itself, if there is room */
/* There is room while the latest entries have come slowly enough for the log to reach that far. */
#define REACH_NS 1280000000ULL
#define PACED_ENTRIES 32

static __always_inline bool is_real_time(const struct holder_id *holder)
{
	return holder->policy == SCHED_FIFO || holder->policy == SCHED_RR ||
	       holder->policy == SCHED_DEADLINE;
}

static __always_inline void read_policy(struct holder_id *holder, const struct task_struct *task,
					int first_prio)
{
	/* A task that inherited its priority has mostly lost it by the end of its turn. */
	const int prio = min(task->prio, first_prio);

	holder->policy = task->policy;
	if (prio < 0) {
		holder->policy = SCHED_DEADLINE;
		holder->priority = 0;
	} else if (prio < MAX_RT_PRIO) {
		holder->policy = holder->policy == SCHED_RR ? SCHED_RR : SCHED_FIFO;
		holder->priority = (__s8)(MAX_RT_PRIO - 1 - prio);
	} else {
		holder->priority = (__s8)(task->static_prio - DEFAULT_PRIO);
	}
}

/* Processes of one thread can share a key, since none of them can be a waiter's own. */
static __always_inline __u64 key_of(const struct holder_id *holder, const struct task_struct *task)
{
	const __u32 id = is_real_time(holder)		     ? task->pid
			 : holder->flags & TASK_HAS_SIBLINGS ? task->tgid
							     : 0;
	__u64 key = hash_word(holder->process_comm[0], 0);

	key = hash_word(key, holder->process_comm[1]);
	key = hash_word(key, holder->cgroup.cpu ^ holder->cgroup.v2 << 32);
	return hash_word(key, (__u64)id << 32 | holder->policy << 16 | (__u8)holder->priority << 8 |
				      holder->flags) |
	       1;
}

/* `limit` must fit in 32 bits. */
static __always_inline __u64 random_below(__u64 limit, __u64 seed)
{
	return limit * (__u32)hash_word(seed, 0) >> 32;
}

static __always_inline void merge_holder(struct holder_id *into, const struct holder_id *other)
{
	if (into->tid == other->tid && same_comm(into->comm, other->comm))
		return;
	if (into->tid != other->tid)
		into->tid = 0;
	if (into->pid != other->pid)
		into->pid = 0;
	if (!into->tid)
		__builtin_memcpy(into->comm, into->process_comm, sizeof(into->comm));
}

/* Time in interrupts and stolen time, as far as the kernel accounts for them. */
static __always_inline __u64 interrupt_clock(const struct rq *rq)
{
	return rq->clock - rq->clock_task;
}

/* Gives the turn in progress, up to now. If `task` did not begin it, it is empty and this returns
 * false. */
static __always_inline bool read_turn(struct turn *turn, const struct cpu_trace *cpu,
				      const struct task_struct *task, const struct rq *rq,
				      __u64 now, const struct control *settings)
{
	const struct open_turn *open_turn = &cpu->open_turn;
	struct holder_id *holder = &turn->holder;
	const __u64 began = open_turn->task;

	turn->start = open_turn->since;
	turn->end = now;
	turn->ns = minus_or_zero(now, turn->start);
	turn->interrupt_ns = minus_or_zero(interrupt_clock(rq), open_turn->interrupt_clock);
	turn->interrupt_ns = min(turn->interrupt_ns, turn->ns);
	turn->tgid = task->tgid;
	turn->is_first = true;
	holder->tid = open_turn->tid;
	holder->pid = open_turn->pid;
	holder->flags = flags_of(task, open_turn->in_workload, settings);
	copy_comm(holder->comm, task);
	copy_comm(holder->process_comm, task->group_leader);
	read_cgroup(&holder->cgroup, task, settings);
	read_policy(holder, task, began ? open_turn->prio : MAX_RT_PRIO);
	holder->key = key_of(holder, task);
	barrier();
	if ((began && began != (__u64)task) || open_turn->since != turn->start)
		turn->ns = 0;
	return turn->ns;
}

static __always_inline void note_turn_ids(struct open_turn *open_turn,
					  const struct task_trace *trace)
{
	open_turn->tid = trace ? trace->tid : 0;
	open_turn->pid = trace ? trace->pid : 0;
	open_turn->in_workload = trace && trace->in_workload;
}

/* For a task whose ids or workload may have changed during its turn. */
static __always_inline void renew_turn_ids(const struct task_struct *task,
					   const struct task_trace *trace)
{
	struct cpu_trace *cpu = get_cpu(rq_of(task)->cpu);

	if (cpu && cpu->open_turn.task == (__u64)task)
		note_turn_ids(&cpu->open_turn, trace);
}

static __always_inline void begin_turn(struct cpu_trace *cpu, const struct task_struct *task,
				       const struct task_trace *trace, const struct rq *rq,
				       __u64 now)
{
	cpu->open_turn.since = now;
	barrier();
	cpu->open_turn.interrupt_clock = interrupt_clock(rq);
	if (trace)
		cpu->open_turn.cgroup_stamp = trace->cgroup_stamp;
	cpu->open_turn.prio = task->prio;
	note_turn_ids(&cpu->open_turn, trace);
	barrier();
	cpu->open_turn.task = (__u64)task;
}

static __always_inline struct turn *turn_at(struct turn_log *log, __u64 number)
{
	opaque(number);
	return &log->at[number & (TURN_LOG_SIZE - 1)];
}

static __always_inline void append_turn(struct turn_log *log, const struct turn *turn,
					bool is_first)
{
	struct turn *entry = turn_at(log, log->count);

	*entry = *turn;
	entry->is_first = is_first;
	barrier();
	log->count++;
}

static __always_inline void add_turn(struct turn *into, const struct turn *turn)
{
	into->end = turn->end;
	into->ns += turn->ns;
	into->interrupt_ns += turn->interrupt_ns;
}

/* Different tasks with one key are merged only where there are many. */
static __always_inline bool merge_turn(struct turn *into, const struct turn *turn, bool is_crowded)
{
	if (into->holder.key != turn->holder.key ||
	    (into->holder.tid != turn->holder.tid && !is_crowded))
		return false;
	merge_holder(&into->holder, &turn->holder);
	add_turn(into, turn);
	return true;
}

static __always_inline bool has_room(struct turn_log *log, __u64 now)
{
	return now - turn_at(log, log->count - PACED_ENTRIES)->start >=
	       REACH_NS * PACED_ENTRIES / TURN_LOG_SIZE;
}

/*
 * Adds the turn to the smallest entry of a full block. The sum goes to one of the two holders, with
 * odds that follow their times, so on average each keeps its own.
 */
static __always_inline void add_to_smallest(struct turn_log *log, __u64 block,
					    const struct turn *turn)
{
	__u64 least = NEVER;
	struct turn *entry;

	for (__u64 i = 0; i < BLOCK_TURNS; i++)
		least = min(least, turn_at(log, block + i)->ns * BLOCK_TURNS + i);
	entry = turn_at(log, block + least % BLOCK_TURNS);
	add_turn(entry, turn);
	if (random_below(entry->ns, turn->end) < turn->ns) {
		entry->holder = turn->holder;
		entry->tgid = turn->tgid;
	}
}

static __always_inline void keep_older(struct cpu_trace *cpu, const struct turn *turn)
{
	struct turn_log *log = &cpu->older;
	__u64 used = log->count - cpu->block;
	const bool is_alone = turn->ns >= LONG_TURN_NS && has_room(log, turn->start);
	const bool fits =
		used && !is_alone && turn->end - turn_at(log, cpu->block)->start < BLOCK_NS;

	for (__u64 i = 0; fits && i < used && i < BLOCK_TURNS; i++) {
		/* Otherwise clang joins the two bounds, and the verifier cannot follow. */
		opaque(used);
		if (merge_turn(turn_at(log, cpu->block + i), turn, used >= BLOCK_TURNS / 2))
			return;
	}
	if (fits && used < BLOCK_TURNS) {
		append_turn(log, turn, false);
	} else if (fits && !has_room(log, turn->start)) {
		add_to_smallest(log, cpu->block, turn);
	} else {
		cpu->block = log->count + is_alone;
		append_turn(log, turn, true);
	}
}

/*
 * To book every turn to every waiter would cost too much in a deep queue of short turns. Gives how
 * far apart to sample a wait there, or else 0.
 */
static __always_inline __u64 spacing_of_samples(struct cpu_trace *cpu, __u32 nr_running, __u64 now)
{
	const __u64 spacing_ns = (__u64)nr_running * SPACING_NS_A_TASK;

	if (nr_running <= DEEP_QUEUE || cpu->recent.count < TURN_LOG_SIZE)
		return 0;
	return now - turn_at(&cpu->recent, cpu->recent.count - TURNS_AVERAGED)->start <
			       TURNS_AVERAGED * spacing_ns / 2
		       ? spacing_ns
		       : 0;
}

__noinline int log_turn(struct cpu_trace *cpu, const struct turn *turn, __u32 nr_running)
{
	struct turn *last;

	if (!cpu || !turn)
		return 0;
	last = turn_at(&cpu->recent, cpu->recent.count - 1);
	if (nr_running > DEEP_QUEUE && turn->end - last->start < LONGEST_MERGED_NS &&
	    merge_turn(last, turn, true))
		return 0;
	if (cpu->recent.count >= TURN_LOG_SIZE)
		keep_older(cpu, turn_at(&cpu->recent, cpu->recent.count));
	append_turn(&cpu->recent, turn, true);
	return 0;
}

#endif
