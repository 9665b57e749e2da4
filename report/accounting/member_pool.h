/*
 * Members of a ledger group that come and go, such as threads.
 *
 * A live member has a slot, which is an entry of the group. When it retires, its first and last
 * cells go to a spool and the slot is used again. So the ledger and its marks grow only with the
 * members that are alive at once, and a window visits none that retired before it began.
 */
#ifndef ACCOUNTING_MEMBER_POOL_H
#define ACCOUNTING_MEMBER_POOL_H

#include "lib/spool.h"
#include "report/accounting/window.h"

struct member_pool {
	uint32_t group;	       /* book a member's intervals here, by its slot */
	uint32_t retired_cell; /* counts the retired members */
	size_t width, record_words;
	uint64_t added;
	VEC(uint64_t) live; /* a record for each slot */
	VEC(uint32_t) free_slots;
	struct spool retired;
};

/* A member has `width` counters, and `identity_size` bytes of the caller's. */
void member_pool_init(struct member_pool *pool, struct ledger *ledger, size_t width,
		      size_t identity_size);
void member_pool_free(struct member_pool *pool);

/* Free ones count too. */
static inline uint32_t member_pool_slots(const struct member_pool *pool)
{
	return (uint32_t)(pool->live.len / pool->record_words);
}

/* Gives the slot of a new member, whose identity is zeroed. */
uint32_t member_pool_add(struct member_pool *pool, struct ledger *ledger);
/* Valid until the next member is added. */
void *member_pool_identity(const struct member_pool *pool, uint32_t slot);
void member_pool_retire(struct member_pool *pool, struct ledger *ledger, uint32_t slot);
/* Drops those that retired before the mark. No later window may begin before it. */
void member_pool_forget(struct member_pool *pool, const struct cells *mark);

/* What a member gained within a window. Valid only during the visit. */
struct member {
	uint64_t number; /* in the order that members were added, from 1 */
	const void *identity;
	const uint64_t *counters;
	const uint64_t *at_end; /* its cells at the window's end, for those that are not sums */
	bool has_gap;
};

enum member_filter {
	MEMBERS_BOOKED, /* those that had counts booked within the window */
	MEMBERS_IDLE,	/* the others that are live now */
};

/* In no particular order. */
void member_pool_visit(const struct member_pool *pool, const struct window *window,
		       enum member_filter filter,
		       void (*visit)(void *context, const struct member *member), void *context);

#endif
