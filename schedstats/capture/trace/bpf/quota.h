/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * When a quota held a group on a CPU. No tracepoint says so, but each cfs_rq has a clock that runs
 * while it is throttled. Its growth gives how much of a wait was under the quota. Where that time
 * lies comes from the switches that found the group throttled.
 */
#ifndef TRACE_BPF_QUOTA_H
#define TRACE_BPF_QUOTA_H

#include "schedstats/capture/trace/bpf/state.h"

#define DEEPEST_QUOTA 8
/* The throttle clock and ours are not read at the same instant. */
#define CLOCK_SLACK_NS 100000
/* To misplace so small a part of a window moves no holder's share by over 3 points. */
#define SLACK_PARTS 32
/* The linker lays the classes out in order: stop, deadline, real-time, fair. */
#define CLASSES_BEFORE_FAIR 3

/* Each lasted for as long as the clock then grew until the next. */
struct throttles {
	__u64 count;
	struct throttle {
		__u64 start, clock;
	} at[THROTTLES_KEPT];
};

/* By the address of a cfs_rq. The recorder sets its size. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, __u64);
	__type(value, struct throttles);
} throttled SEC(".maps");

static __always_inline bool is_fair(const struct task_struct *task)
{
	__u64 class = 0, stop = 0;

	bpf_core_read(&class, sizeof(class), &task->sched_class);
	bpf_core_read(&stop, sizeof(stop), &rq_of(task)->stop->sched_class);
	return class == stop + CLASSES_BEFORE_FAIR * (__u64)bpf_core_type_size(struct sched_class);
}

static __always_inline bool is_throttled(const struct cfs_rq *queue)
{
	return bpf_core_field_exists(queue->throttle_count) && queue->throttle_count;
}

/* The member of a cfs_rq that sums the throttles that have ended, read with `get`. */
#define PAST_THROTTLES(get, queue)                                   \
	(bpf_core_field_exists((queue)->throttled_clock_self_time)   \
		 ? get(queue, throttled_clock_self_time)             \
	 : bpf_core_field_exists((queue)->throttled_clock_pelt_time) \
		 ? get(queue, throttled_clock_pelt_time)             \
		 : 0)
#define DIRECTLY(pointer, member) (pointer)->member

/* The length of the queue's present throttle, at this time on the run queues' clock. */
static __always_inline __u64 open_throttle_ns(const struct cfs_rq *queue, __u64 rq_clock)
{
	const struct rq *rq;

	if (bpf_core_field_exists(queue->throttled_clock_self)) {
		const __u64 since = BPF_CORE_READ(queue, throttled_clock_self);

		return since ? minus_or_zero(rq_clock, since) : 0;
	}
	if (!bpf_core_field_exists(queue->throttled_clock_pelt) ||
	    !BPF_CORE_READ(queue, throttle_count))
		return 0;
	/* This clock runs slow on a busy CPU at a low frequency. */
	rq = BPF_CORE_READ(queue, rq);
	return minus_or_zero(BPF_CORE_READ(rq, clock_pelt) - BPF_CORE_READ(rq, lost_idle_time) +
				     rq_clock - BPF_CORE_READ(rq, clock),
			     BPF_CORE_READ(queue, throttled_clock_pelt));
}

/* The verifier lets a global function take an address only as a number. */
static __always_inline __u64 address_of(const void *pointer)
{
	__u64 address = 0;

	bpf_probe_read_kernel(&address, sizeof(address), &pointer);
	return address;
}

static __always_inline const struct cfs_rq *queue_at(__u64 address)
{
	return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* It runs while any quota at or above the group holds it. */
__noinline __u64 throttle_clock(__u64 address, __u64 rq_clock)
{
	const struct cfs_rq *queue = queue_at(address);

	return PAST_THROTTLES(BPF_CORE_READ, queue) + open_throttle_ns(queue, rq_clock);
}

/* A run queue's clock stands still while its CPU has no tick. */
static __always_inline __u64 rq_clock_at(const struct rq *rq, __u64 now)
{
	const struct cpu_trace *cpu = get_cpu(rq->cpu);
	const __u64 clock = rq->clock,
		    estimate = cpu && cpu->clock_offset ? now + cpu->clock_offset : 0;

	return max(clock, estimate);
}

static __always_inline struct quota_reading read_quota(const struct task_struct *task, __u64 now)
{
	const struct cfs_rq *queue = task->se.cfs_rq;

	if (!is_throttled(queue))
		return (struct quota_reading){ (__u64)queue, PAST_THROTTLES(DIRECTLY, queue) };
	return (struct quota_reading){
		(__u64)queue, throttle_clock(address_of(queue), rq_clock_at(queue->rq, now)), true
	};
}

static __always_inline bool is_quota_unchanged(const struct task_struct *task,
					       const struct quota_reading *before)
{
	const struct cfs_rq *queue = task->se.cfs_rq;

	return !is_throttled(queue) && before->clock == PAST_THROTTLES(DIRECTLY, queue);
}

/* The address of the cfs_rq that the task's group has on a CPU; 0 if that is not known. */
static __always_inline __u64 queue_on(const struct task_struct *task, __u32 cpu)
{
	const struct cfs_rq *here = task->se.cfs_rq;
	struct cfs_rq **const queues = BPF_CORE_READ(here, tg, cfs_rq);
	const struct cpu_trace *target = get_cpu(cpu);
	__u64 queue = 0;

	bpf_probe_read_kernel(&queue, sizeof(queue), queues + here->rq->cpu);
	if (queue == (__u64)here) {
		bpf_probe_read_kernel(&queue, sizeof(queue), queues + cpu);
		return queue;
	}
	/* Two per-CPU variables are as far apart on every CPU. */
	return target && target->rq ? target->rq + address_of(here) - address_of(here->rq) : 0;
}

/* As read_quota(), for the CPU that the task will move to. Its arrival can throttle the queue. */
static __always_inline struct quota_reading read_quota_on(const struct task_struct *task, __u32 to,
							  __u64 now)
{
	const __u64 queue = queue_on(task, to);

	if (!queue)
		return (struct quota_reading){ 0 };
	return (struct quota_reading){ queue, throttle_clock(queue, rq_clock_at(rq_of(task), now)),
				       true };
}

/*
 * The queue under which a task's throttles are kept: the nearest with a quota, which a task of
 * another group can spend. From Linux 6.18 each task throttles itself, and only its own queue's
 * clock runs.
 */
static __always_inline __u64 quota_queue(const struct task_struct *task)
{
	const struct sched_entity *entity = &task->se;

	if (bpf_core_field_exists(task->throttled) ||
	    !bpf_core_field_exists(entity->cfs_rq->runtime_enabled))
		return address_of(entity->cfs_rq);
	for (int i = 0; i < DEEPEST_QUOTA && entity->parent && !entity->cfs_rq->runtime_enabled;
	     i++)
		entity = entity->parent;
	return address_of(entity->cfs_rq);
}

static __always_inline struct throttle *throttle_at(struct throttles *throttles, __u64 number)
{
	opaque(number);
	return &throttles->at[number & (THROTTLES_KEPT - 1)];
}

/*
 * For a queue that is throttled. The caller has its run queue's lock. The clock must come from
 * rq_clock_at(), as that of a reading does: a hypervisor can stop the CPU after its last update.
 */
__noinline int note_throttle(__u64 address, __u64 now, __u64 rq_clock)
{
	static const struct throttles none;
	const struct cfs_rq *queue = queue_at(address);
	const __u64 clock = PAST_THROTTLES(BPF_CORE_READ, queue);
	struct throttles *throttles = bpf_map_lookup_elem(&throttled, &address);
	bool is_new;

	if (!throttles && !bpf_map_update_elem(&throttled, &address, &none, BPF_NOEXIST))
		throttles = bpf_map_lookup_elem(&throttled, &address);
	if (!throttles)
		return 0;
	is_new = !throttles->count || throttle_at(throttles, throttles->count - 1)->clock != clock;
	*throttle_at(throttles, throttles->count - !is_new) =
		(struct throttle){ now - open_throttle_ns(queue, rq_clock), clock };
	barrier();
	throttles->count += is_new;
	return 0;
}

/*
 * Takes `held_ns` out of the only window: first the throttles that began within it, and then the
 * rest from its start. `clock` is the queue's at the window's end. Gives how much it took.
 */
__noinline __u64 cut_throttles(struct windows *windows, __u64 queue, __u64 clock, __u64 held_ns,
			       bool began_held)
{
	struct throttles *throttles = bpf_map_lookup_elem(&throttled, &queue);
	const __u64 count = throttles ? throttles->count : 0;
	__u64 left_ns = held_ns, i, ns;
	struct window *window;

	if (!windows)
		return 0;
	for (i = 0; throttles && i < THROTTLES_KEPT; i++) {
		const struct throttle throttle = *throttle_at(throttles, count - 1 - i);
		const __u64 start = min(throttle.start, windows->at[i].to);

		window = &windows->at[i];
		if (start <= window->from)
			break;
		ns = minus_or_zero(clock, throttle.clock);
		ns = min(ns, left_ns);
		ns = min(ns, window->to - start);
		window[1] = (struct window){ window->from, start };
		window->from = start + ns;
		left_ns -= ns;
		clock = throttle.clock;
	}
	window = &windows->at[i];
	ns = min(left_ns, window->to - window->from);
	window->from += ns;
	/* A throttle whose start we missed could lie anywhere in the window: blame nobody. */
	if (ns > CLOCK_SLACK_NS + (window->to - window->from) / SLACK_PARTS && !began_held)
		window->is_unknown = true;
	windows->count = i + 1;
	return held_ns - left_ns + ns;
}

/* Narrows the only window to when no quota held the task. Gives for how long one did. */
static __always_inline __u64 cut_quota(struct windows *windows, const struct task_struct *task,
				       const struct quota_reading *before,
				       const struct quota_reading *after)
{
	__u64 queue;

	if (before->clock == after->clock || !is_fair(task))
		return 0;
	/* It changed its group while it waited, and one of the two has been throttled. */
	if (before->queue != after->queue) {
		windows->at[0].is_unknown = true;
		return 0;
	}
	queue = quota_queue(task);
	return cut_throttles(windows, queue,
			     throttle_clock(queue, rq_clock_at(rq_of(task), windows->at[0].to)),
			     minus_or_zero(after->clock, before->clock), before->may_be_held);
}

#endif
