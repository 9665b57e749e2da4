#include "report/compare/pairing.h"

#include "report/compare/level_match.h"

/* Gives each of the view's levels, by id, its index among the levels of both runs. */
static void match_levels(struct level_matcher *matcher, const struct view *view, size_t *indices)
{
	struct level_key keys[MAX_LEVELS];

	for (uint32_t id = 0; id < view->account->levels.len; id++)
		keys[id] = level_key_of(view, id);
	levels_match(matcher, keys, view->account->levels.len, indices);
}

static uint64_t key_of(const struct row *row, const size_t *levels)
{
	uint64_t cpus = 0;

	/* A sum, as the two trees may hold the same CPUs in different orders. */
	for (uint32_t i = 0; !row->kind->has_all_cpus && i < row->scope.nr_cpus; i++)
		cpus += hash_bytes(HASH_START, &row->scope.cpus[i], sizeof(uint32_t));

	const uint64_t parts[] = { row->kind->rank, cpus,
				   row->kind->owner == OF_DOMAIN ? levels[row->scope.level] : 0 };
	return hash_bytes(HASH_START, parts, sizeof(parts));
}

void pairing_match(struct pairing *pairing, const struct table *table, const struct view *view,
		   const struct table *base, const struct view *base_view)
{
	AUTO_MAP struct map base_by_key = { 0 };
	struct level_matcher matcher = { 0 };
	size_t base_levels[MAX_LEVELS], levels[MAX_LEVELS];

	match_levels(&matcher, base_view, base_levels);
	match_levels(&matcher, view, levels);
	vec_free(&matcher.known);
	vec_for_each(row, &base->rows)
		map_put(&base_by_key, key_of(row, base_levels), row->id + 1);
	pairing->base_by_id.len = 0;
	pairing->own_rows = table->rows.len;
	vec_for_each(row, &table->rows) {
		const size_t found = map_get(&base_by_key, key_of(row, levels));

		*vec_add(&pairing->base_by_id) = found ? &base->rows.at[found - 1] : NULL;
	}
}

void pairing_make(struct pairing *pairing, struct table *table, const struct view *view,
		  const struct table *base, const struct view *base_view)
{
	AUTO_FREE bool *taken = xcalloc(base->rows.len, sizeof(*taken));

	pairing_match(pairing, table, view, base, base_view);
	vec_for_each(match, &pairing->base_by_id)
		if (*match)
			taken[(*match)->id] = true;
	vec_for_each(row, &base->rows) {
		if (taken[row->id])
			continue;
		table_add(table, row->kind, NO_ROW, row->scope)->span = row->span;
		*vec_add(&pairing->base_by_id) = row;
	}
}

struct paired_value pairing_value(const struct pairing *pairing, const struct row *row,
				  const struct column *column, const struct column *base_column)
{
	const struct row *base = pairing->base_by_id.at[row->id];
	const struct value none = { 0 };
	const struct value before = base && base_column ? row_value(base, base_column) : none;
	const struct value after = row->id < pairing->own_rows ? row_value(row, column) : none;

	return (struct paired_value){ before, after, change_between(before, after) };
}
