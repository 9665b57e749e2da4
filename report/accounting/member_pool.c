#include "report/accounting/member_pool.h"

/*
 * The words of a record. The slot's cells at the member's start and end follow, then its identity.
 */
enum {
	RECORD_NUMBER, /* 0 in a free slot */
	RECORD_CELL,   /* where the slot's entry is */
	RECORD_HEAD
};

static size_t nr_cells(const struct member_pool *pool)
{
	return ENTRY_HEAD + pool->width;
}

static size_t identity_offset(const struct member_pool *pool)
{
	return RECORD_HEAD + 2 * nr_cells(pool);
}

static uint64_t *record_of(const struct member_pool *pool, uint32_t slot)
{
	return &pool->live.at[slot * pool->record_words];
}

void member_pool_init(struct member_pool *pool, struct ledger *ledger, size_t width,
		      size_t identity_size)
{
	*pool = (struct member_pool){ .width = width };
	pool->group = ledger_add_group(ledger, width);
	pool->retired_cell = ledger_add_cell(ledger);
	pool->record_words =
		identity_offset(pool) + (identity_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

void member_pool_free(struct member_pool *pool)
{
	vec_free(&pool->live);
	vec_free(&pool->free_slots);
	spool_free(&pool->retired);
}

uint32_t member_pool_add(struct member_pool *pool, struct ledger *ledger)
{
	const uint32_t slot = pool->free_slots.len
				      ? pool->free_slots.at[--pool->free_slots.len]
				      : (uint32_t)(pool->live.len / pool->record_words);
	const uint32_t cell = ledger_entry(ledger, pool->group, slot)->exact;
	uint64_t *record;

	vec_extend(&pool->live, (slot + 1) * pool->record_words);
	record = record_of(pool, slot);
	record[RECORD_NUMBER] = ++pool->added;
	record[RECORD_CELL] = cell;
	memcpy(record + RECORD_HEAD, &ledger->cells.at[cell], nr_cells(pool) * sizeof(*record));
	return slot;
}

void *member_pool_identity(const struct member_pool *pool, uint32_t slot)
{
	return record_of(pool, slot) + identity_offset(pool);
}

void member_pool_retire(struct member_pool *pool, struct ledger *ledger, uint32_t slot)
{
	uint64_t *record = record_of(pool, slot);

	memcpy(record + RECORD_HEAD + nr_cells(pool), &ledger->cells.at[record[RECORD_CELL]],
	       nr_cells(pool) * sizeof(*record));
	spool_add(&pool->retired, record, pool->record_words * sizeof(*record));
	ledger->cells.at[pool->retired_cell]++;
	memset(record, 0, pool->record_words * sizeof(*record));
	*vec_add(&pool->free_slots) = slot;
}

void member_pool_forget(struct member_pool *pool, const struct cells *mark)
{
	spool_forget(&pool->retired, cells_get(mark, pool->retired_cell));
}

struct visit {
	const struct member_pool *pool;
	const struct window *window;
	enum member_filter filter;
	void (*visit)(void *context, const struct member *member);
	void *context;
	uint64_t *gains;
};

/* It grows with every booking, so it tells which of two states of an entry is the earlier. */
static uint64_t bookings(const uint64_t *entry)
{
	return entry[ENTRY_COUNTED] + entry[ENTRY_GAPS];
}

/* The slot's cells at a mark; but the member's first or last, if another had the slot then. */
static const uint64_t *cells_at(const struct member_pool *pool, const uint64_t *record,
				bool retired, const struct cells *mark)
{
	const uint64_t *first = record + RECORD_HEAD, *last = first + nr_cells(pool), *marked;

	if (record[RECORD_CELL] >= mark->len)
		return first;
	marked = &mark->at[record[RECORD_CELL]];
	if (bookings(marked) <= bookings(first))
		return first;
	return retired && bookings(marked) >= bookings(last) ? last : marked;
}

static void visit_record(const struct visit *v, const uint64_t *record, bool retired)
{
	const uint64_t *from = cells_at(v->pool, record, retired, v->window->from);
	const uint64_t *to = cells_at(v->pool, record, retired, v->window->to);

	if ((to[ENTRY_COUNTED] == from[ENTRY_COUNTED]) != (v->filter == MEMBERS_IDLE))
		return;
	for (size_t i = 0; i < v->pool->width; i++)
		v->gains[i] = to[ENTRY_HEAD + i] - from[ENTRY_HEAD + i];
	v->visit(v->context,
		 &(struct member){ record[RECORD_NUMBER], record + identity_offset(v->pool),
				   v->gains, to + ENTRY_HEAD, to[ENTRY_GAPS] != from[ENTRY_GAPS] });
}

void member_pool_visit(const struct member_pool *pool, const struct window *window,
		       enum member_filter filter,
		       void (*visit)(void *context, const struct member *member), void *context)
{
	AUTO_SPOOL_READER struct spool_reader reader = { &pool->retired };
	AUTO_FREE uint64_t *gains = xcalloc(pool->width, sizeof(*gains));
	const struct visit v = { pool, window, filter, visit, context, gains };

	for (uint64_t i = MAX(cells_get(window->from, pool->retired_cell), pool->retired.first);
	     filter == MEMBERS_BOOKED && i < pool->retired.len; i++)
		visit_record(&v, (const void *)spool_read(&reader, i).at, true);
	for (size_t i = 0; i < pool->live.len; i += pool->record_words)
		if (pool->live.at[i + RECORD_NUMBER])
			visit_record(&v, &pool->live.at[i], false);
}
