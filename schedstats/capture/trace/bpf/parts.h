/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A task's waiting since its last record, by cause, CPU and holder.
 *
 * One hook at a time adds to it, under a run queue's lock. The scan empties it without one.
 */
#ifndef TRACE_BPF_PARTS_H
#define TRACE_BPF_PARTS_H

#include "schedstats/capture/trace/bpf/turns.h"

/* With so many slots in use, a small part gets none for being on another CPU. */
#define FEW_SLOTS 8
#define SMALL_PART_NS 1000000
/* With so many, only another key gets one. */
#define MANY_SLOTS 14
#define DRAIN_TRIES 4

static __always_inline bool is_like(const struct part_slot *part, __u32 cause,
				    const struct holder_id *holder)
{
	return part->holder.key == holder->key && part->cause == cause && part->ns;
}

static __always_inline struct part_slot *part_at(struct part_slots *parts, __u64 slot)
{
	opaque(slot);
	slot = slot < PART_SLOTS ? slot : 0;
	opaque(slot);
	return &parts->at[slot];
}

/* Without a branch, so that the verifier has one path through the loop. */
static __always_inline __u32 slots_used(const struct part_slots *parts)
{
	__u32 used = 0;

	for (int i = 0; i < PART_SLOTS; i++) {
		__u64 negated = -parts->at[i].ns;

		opaque(negated);
		used += negated >> 63;
	}
	return used;
}

/* Gives the slot that a part must share for lack of room, or PART_SLOTS. */
__noinline int slot_to_share(const struct part_slots *parts, __u32 cause,
			     const struct holder_id *holder, __u64 ns)
{
	const __u32 used = parts ? slots_used(parts) : 0;

	if (!holder || !parts || used < (ns < SMALL_PART_NS ? FEW_SLOTS : MANY_SLOTS))
		return PART_SLOTS;
	for (int i = 0; i < PART_SLOTS; i++)
		if (is_like(&parts->at[i], cause, holder) && parts->at[i].holder.pid == holder->pid)
			return i;
	if (used < MANY_SLOTS)
		return PART_SLOTS;
	for (int i = 0; i < PART_SLOTS; i++)
		if (is_like(&parts->at[i], cause, holder))
			return i;
	return PART_SLOTS;
}

/* Gives a free slot. If there is none, the smallest part loses its holder and its CPU. */
__noinline int free_slot(struct part_slots *parts)
{
	__u64 least = NEVER, slot, cause;

	if (!parts)
		return 0;
	for (int i = 0; i < PART_SLOTS && least; i++) {
		const __u64 ranked = parts->at[i].ns << 8 | i;

		if (ranked < PART_SLOTS)
			return i;
		least = min(least, ranked);
	}
	slot = least & 0xff;
	cause = part_at(parts, slot)->cause;
	opaque(cause);
	if (cause < NR_CAUSES)
		add(parts->evicted_ns[cause], take(part_at(parts, slot)->ns));
	return (int)slot;
}

static __always_inline bool is_same(const struct part_slot *part, __u32 cause, __u32 cpu,
				    const struct holder_id *holder)
{
	return is_like(part, cause, holder) && part->cpu == cpu && part->holder.pid == holder->pid;
}

__noinline int add_part(struct part_slots *parts, __u32 cause, __u32 cpu,
			const struct holder_id *holder, __u64 ns)
{
	struct part_slot *part;
	__u32 slot;

	if (!parts || !holder)
		return 0;
	part = part_at(parts, parts->latest);
	if (is_same(part, cause, cpu, holder)) {
		merge_holder(&part->holder, holder);
		add(part->ns, ns);
		return 0;
	}
	for (slot = 0; slot < PART_SLOTS && !is_same(&parts->at[slot], cause, cpu, holder); slot++)
		continue;
	if (slot == PART_SLOTS)
		slot = slot_to_share(parts, cause, holder, ns);
	if (slot < PART_SLOTS) {
		part = part_at(parts, slot);
		merge_holder(&part->holder, holder);
	} else {
		slot = free_slot(parts);
		part = part_at(parts, slot);
		part->cause = cause;
		part->cpu = cpu;
		part->holder = *holder;
	}
	parts->latest = slot;
	add(part->ns, ns);
	return 0;
}

struct part_drain {
	struct task_record *record;
	struct part_slots *parts;
};

/* The holder is copied first, and is that of the time if the slot did not change meanwhile. */
static __always_inline __u64 take_part(struct part_slot *copy, struct part_slot *part)
{
	for (int i = 0; i < DRAIN_TRIES; i++) {
		const __u64 ns = part->ns;

		if (!ns)
			return 0;
		barrier();
		*copy = *part;
		if (swap_if(part->ns, ns, 0))
			return ns;
	}
	return 0;
}

static long drain_part(__u32 index, struct part_drain *drain)
{
	struct task_record *record = drain->record;
	__u64 word = record->nr_words, cause = index - PART_SLOTS;
	struct part_slot *copy;

	opaque(word);
	opaque(cause);
	if (word > RECORD_WORDS - PART_WORDS)
		return 1;
	copy = (struct part_slot *)&record->words[word];
	if (cause >= NR_CAUSES)
		copy->ns = take_part(copy, part_at(drain->parts, index));
	else if (drain->parts->evicted_ns[cause])
		*copy = (struct part_slot){ take(drain->parts->evicted_ns[cause]), cause,
					    record->cpu };
	else
		return 0;
	if (copy->ns) {
		record->nr_words += PART_WORDS;
		record->nr_parts++;
	}
	return 0;
}

/* Moves the parts to the end of the record. */
__noinline int drain_parts(struct task_record *record, struct part_slots *parts)
{
	if (record && parts)
		bpf_loop(PART_SLOTS + NR_CAUSES, drain_part, &(struct part_drain){ record, parts },
			 0);
	return 0;
}

#endif
