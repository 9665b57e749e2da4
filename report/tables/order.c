#include "report/tables/order.h"

#include "report/sources/schedstat/book.h"
#include "report/sources/threads/book.h"
#include "report/waiting/waiting.h"

struct sorting {
	const struct row *rows; /* NULL for a table of records */
	const struct value *values;
	const bool *descending;
	size_t keys;
	struct table sorted;
};

static int by_keys(const void *left, const void *right, void *context)
{
	const struct sorting *s = context;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	if (s->rows && s->rows[a].kind->rank != s->rows[b].kind->rank)
		return COMPARE(s->rows[a].kind->rank, s->rows[b].kind->rank);
	for (size_t key = 0; key < s->keys; key++) {
		const struct value x = s->values[a * s->keys + key],
				   y = s->values[b * s->keys + key];
		const bool reversed =
			s->descending[key] || x.kind == VALUE_ABSENT || y.kind == VALUE_ABSENT;
		const int order = value_compare(x, y);

		if (order)
			return reversed ? -order : order;
	}
	return s->rows ? COMPARE(s->rows[a].id, s->rows[b].id) : COMPARE(a, b);
}

/* The siblings from `first` up to `end`, using `scratch` for their indices. */
static void copy_sorted(struct sorting *s, uint32_t first, uint32_t end, uint32_t parent,
			uint32_t *scratch)
{
	size_t count = 0;

	for (uint32_t i = first; i < end; i += s->rows[i].size)
		scratch[count++] = i;
	qsort_r(scratch, count, sizeof(*scratch), by_keys, s);
	for (size_t i = 0; i < count; i++) {
		struct row *copy = &s->sorted.rows.at[s->sorted.rows.len++];

		*copy = s->rows[scratch[i]];
		copy->parent = parent;
		copy->last = i + 1 == count;
		if (copy->size > 1)
			copy_sorted(s, scratch[i] + 1, scratch[i] + copy->size,
				    (uint32_t)s->sorted.rows.len - 1, scratch + count);
	}
}

/* The records stay where they are. They must be in the order built. */
static void sort_records(struct table *table, struct sorting *s)
{
	for (uint32_t i = 0; i < table->nr_records; i++)
		*vec_add(&table->order) = i;
	qsort_r(table->order.at, table->order.len, sizeof(*table->order.at), by_keys, s);
}

void table_sort_values(struct table *table, const struct value *values, const bool *descending,
		       size_t count)
{
	AUTO_FREE uint32_t *scratch = xcalloc(table->rows.len, sizeof(*scratch));
	struct sorting s = { table->rows.at, values, descending, count };

	if (table->nr_records) {
		sort_records(table, &s);
		return;
	}

	vec_reserve(&s.sorted.rows, table->rows.len);
	copy_sorted(&s, 0, (uint32_t)table->rows.len, NO_ROW, scratch);
	free(table->rows.at);
	table->rows = s.sorted.rows;
}

void table_sort(struct table *table, const struct sort_keys *keys)
{
	AUTO_FREE struct value *values = xcalloc(table_len(table) * keys->len, sizeof(*values));
	AUTO_FREE bool *descending = xcalloc(keys->len, sizeof(*descending));

	table->order.len = 0;
	for (size_t key = 0; key < keys->len; key++)
		descending[key] = keys->at[key].descending;
	for (size_t i = 0; i < table_len(table); i++) {
		const struct row *row = table_row(table, i);

		for (size_t key = 0; key < keys->len; key++)
			values[i * keys->len + key] = row_value(row, keys->at[key].column);
	}
	table_sort_values(table, values, descending, keys->len);
}

void table_build_sorted(struct table *table, const struct table_kind *kind, const struct view *view)
{
	table_build(table, kind, view);
	if (view->sort.len)
		table_sort(table, &view->sort);
}

struct candidate {
	uint32_t row;
	bool essential;
	uint64_t wait;
};

static int most_waiting_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->essential != b->essential)
		return COMPARE(b->essential, a->essential);
	return a->wait != b->wait ? COMPARE(b->wait, a->wait) : COMPARE(a->row, b->row);
}

/* Shows up to `most` rows of one depth, below rows that are shown. Gives how many there are. */
static size_t show_depth(const struct table *table, uint32_t depth, size_t most, bool *shown)
{
	VEC(struct candidate) candidates = { 0 };
	size_t count;

	for (uint32_t i = 0; i < table->rows.len; i++) {
		const struct row *row = &table->rows.at[i];

		if (row->depth == depth && (!depth || shown[row->parent]))
			*vec_add(&candidates) = (struct candidate){
				i, row->kind->owner != OF_DOMAIN,
				scope_sum(&row->scope,
					  waiting_counters(row->scope.account)[THREAD_WAIT_NS])
					.total
			};
	}
	vec_sort(&candidates, most_waiting_first);
	count = candidates.len;
	for (size_t i = 0; i < MIN(count, most); i++)
		shown[candidates.at[i].row] = true;
	vec_free(&candidates);
	return count;
}

bool *table_fold(const struct table *table, size_t most)
{
	bool *shown = xcalloc(table->rows.len, sizeof(*shown));
	const uint32_t deepest = table_depth(table);

	if (table->rows.len <= most)
		return memset(shown, true, table->rows.len * sizeof(*shown));
	/* Each depth leaves room for the deeper ones, so that the busiest core can be named. */
	for (uint32_t depth = 0; depth <= deepest && most; depth++) {
		const size_t share = depth == deepest ? most : MAX(most * 2 / 3, 1);
		const size_t count = show_depth(table, depth, share, shown);

		most -= MIN(count, share);
	}
	return shown;
}
