#include "tui/table_view.h"

#include "parse/sources/events.h"
#include "report/tables/order.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"

/* A list of threads can have millions of rows, which all have the same counters. */
#define THREADS_TRIED 100

enum { FOLD_OPEN = 1, FOLD_CLOSED };

void scroll_move(struct scroll *scroll, long by, size_t len)
{
	scroll->cursor = (size_t)MAX(MIN((long)scroll->cursor + by, (long)len - 1), 0);
}

void scroll_follow(struct scroll *scroll, size_t len, size_t height)
{
	scroll_move(scroll, 0, len);
	height = MAX(height, 1);
	scroll->top = MIN(MIN(scroll->top, scroll->cursor), MAX(len, height) - height);
	if (scroll->cursor >= scroll->top + height)
		scroll->top = scroll->cursor + 1 - height;
}

bool table_view_owns(const struct table_view *tv, const struct row *row)
{
	return !tv->base_view || row->id < tv->pairing.own_rows;
}

static uint64_t identity(const struct table_view *tv, const struct row *row)
{
	const uint64_t place = row->kind->has_all_cpus ? 0
			       : row->scope.nr_cpus    ? row->scope.cpus[0]
						       : row->member;

	return (uint64_t)table_view_owns(tv, row) << 48 | (uint64_t)(row->kind->rank + 1) << 40 |
	       (uint64_t)(uint8_t)row->scope.level << 32 | place;
}

static void build_table(const struct table_view *tv, struct table *table, const struct view *view)
{
	/* Only a total can be paired between any two machines, or show the buses. */
	const bool needs_total = tv->base_view || run_has_bus_events(view->account->info);

	table_free(table);
	if (tv->kind == &domain_table)
		table_build_tree(table, view,
				 TREE_CPUS | (needs_total ? TREE_ALWAYS_TOTAL : TREE_TOTAL));
	else
		table_build(table, tv->kind, view);
	table_make_rows(table);
}

static void build_repeats(struct table_view *tv, enum side side, const struct table *table,
			  const struct view *view)
{
	struct repeats *repeats = &tv->repeats[side];

	repeats_free(repeats);
	vec_extend(repeats, tv->side_runs->views[side].len);
	for (size_t i = 0; i < repeats->len; i++) {
		struct repeat *repeat = &repeats->at[i];

		repeat->view = &tv->side_runs->views[side].at[i];
		build_table(tv, &repeat->table, repeat->view);
		pairing_match(&repeat->pairing, table, view, &repeat->table, repeat->view);
	}
}

bool table_view_has_values(const struct table_view *tv, const struct column *column)
{
	const size_t count =
		tv->kind->make_row ? MIN(tv->table.rows.len, THREADS_TRIED) : tv->table.rows.len;

	for (size_t i = 0; i < count; i++) {
		const struct paired_value paired =
			table_view_value(tv, &tv->table.rows.at[i], column);

		if (paired.value.kind != VALUE_ABSENT || paired.base.kind != VALUE_ABSENT)
			return true;
	}
	return false;
}

static void insert_usual_column(struct table_view *tv, const struct column *column)
{
	size_t place = 0;

	while (place < tv->columns.len && column_list_place(&tv->usual, tv->columns.at[place]) <
						  column_list_place(&tv->usual, column))
		place++;
	vec_extend(&tv->columns, tv->columns.len + 1);
	memmove(tv->columns.at + place + 1, tv->columns.at + place,
		(tv->columns.len - 1 - place) * sizeof(*tv->columns.at));
	tv->columns.at[place] = column;
	tv->active += tv->active >= place;
	tv->widths.len = 0;
}

/* Once shown, a column stays, so that the table stands still. */
static void show_columns_with_values(struct table_view *tv)
{
	for (size_t i = tv->unseen.len; i--;) {
		const struct column *column = tv->unseen.at[i];
		const bool is_shown = column_list_place(&tv->columns, column) < tv->columns.len;

		if (!is_shown && !table_view_has_values(tv, column))
			continue;
		if (!is_shown)
			insert_usual_column(tv, column);
		vec_remove(&tv->unseen, i);
	}
}

void table_view_build(struct table_view *tv)
{
	/* A cursor on the first row stays there, whichever row that now is.  */
	if (!tv->scroll.cursor)
		tv->selected = 0;
	tv->stale = false;
	build_table(tv, &tv->table, tv->view);
	if (tv->base_view) {
		build_table(tv, &tv->base, tv->base_view);
		build_repeats(tv, SIDE_A, &tv->base, tv->base_view);
		build_repeats(tv, SIDE_B, &tv->table, tv->view);
		pairing_make(&tv->pairing, &tv->table, tv->view, &tv->base, tv->base_view);
	}
	show_columns_with_values(tv);
	if (tv->sorted)
		table_view_sort(tv);
	else
		table_view_list(tv);
}

const struct column *table_view_shown_column(const struct table_view *tv,
					     const struct column *column)
{
	return tv->rates && column->rate ? column->rate : column;
}

const struct column *table_view_active_column(const struct table_view *tv)
{
	return table_view_shown_column(tv, tv->columns.at[tv->active]);
}

/* A rate needs an exact interval, and a starved CPU has none. It must not look empty in `top`. */
static struct value value_or_bound(const struct column *column, const struct scope *scope)
{
	const struct value rate = column_value(column, scope);
	struct value amount, bound;

	if (rate.kind != VALUE_ABSENT || !column->amount)
		return rate;
	amount = column_value(column->amount, scope);
	bound = value_real(value_number(amount) / scope_seconds(scope));
	bound.bound = true;
	bound.is_estimate = amount.is_estimate;
	return amount.bound && bound.kind != VALUE_ABSENT ? bound : rate;
}

static struct paired_value value_in(const struct table_view *tv, const struct row *row,
				    const struct column *column, const struct column *base_column)
{
	struct paired_value paired;

	if (!tv->base_view)
		return (struct paired_value){ .value = value_or_bound(column, &row->scope) };
	paired = pairing_value(&tv->pairing, row, column, base_column);
	if (base_column && tv->pairing.base_by_id.at[row->id])
		paired.base =
			repeats_median(&tv->repeats[SIDE_A], tv->pairing.base_by_id.at[row->id],
				       column->key, paired.base);
	if (tv->side_runs->whole && table_view_owns(tv, row)) {
		paired.value = repeats_median(&tv->repeats[SIDE_B], row, column->key, paired.value);
		paired.verdict = comparison_verdict(tv->side_runs->comparison, row, column->key);
	}
	paired.change = change_between(paired.base, paired.value);
	return paired;
}

static const struct column *in_base(const struct table_view *tv, const struct column *column)
{
	return tv->base_view ? columns_get(tv->base_view->columns, column->key) : NULL;
}

struct paired_value table_view_value(const struct table_view *tv, const struct row *row,
				     const struct column *column)
{
	return value_in(tv, row, column, in_base(tv, column));
}

void table_view_sort(struct table_view *tv)
{
	const struct column *column = table_view_active_column(tv),
			    *base_column = in_base(tv, column);
	AUTO_FREE struct value *values = xcalloc(tv->table.rows.len, sizeof(*values));
	const bool descending = !tv->ascending;

	for (size_t i = 0; tv->sorted && i < tv->table.rows.len; i++) {
		const struct paired_value paired = value_in(tv, &tv->table.rows.at[i], column,
							    tv->by_change ? base_column : NULL);

		values[i] = tv->by_change ? change_sort_key(paired.change) : paired.value;
	}
	table_sort_values(&tv->table, values, &descending, tv->sorted);
	table_view_list(tv);
}

void table_view_put_label(struct buf *out, const struct table_view *tv, const struct row *row,
			  bool ascii)
{
	row_put_long_label(out, row, LIST_WIDTH, ascii);
	if (tv->base_view && !table_view_owns(tv, row))
		buf_puts(out, " (A only)");
	else if (tv->base_view && !tv->pairing.base_by_id.at[row->id])
		buf_puts(out, " (B only)");
}

/* A list such as "0-3" finds those CPUs; anything else is looked for in the labels. */
struct matcher {
	const char *text;
	struct cpuset cpus;
	struct buf label;
};

static struct matcher matcher_for(const struct table_view *tv, const char *text)
{
	struct matcher matcher = { text };
	struct error ignored;

	if (tv->kind != &domain_table ||
	    cpuset_parse_list(&matcher.cpus, substr_of(text), &ignored) < 0)
		cpuset_clear(&matcher.cpus);
	return matcher;
}

static bool matches(struct matcher *matcher, const struct table_view *tv, const struct row *row)
{
	if (!cpuset_empty(&matcher->cpus))
		return row->kind == &cpu_row && cpuset_has(&matcher->cpus, row->scope.cpus[0]);
	matcher->label.len = 0;
	table_view_put_label(&matcher->label, tv, row, false);
	return strcasestr(buf_str(&matcher->label), matcher->text);
}

static void matcher_free(struct matcher *matcher)
{
	cpuset_free(&matcher->cpus);
	buf_free(&matcher->label);
}

/* A row passes if it matches or something below it does. */
static bool *apply_filter(struct table_view *tv)
{
	bool *passes = xcalloc(tv->table.rows.len, sizeof(*passes));
	struct matcher matcher = matcher_for(tv, buf_str(&tv->filter));

	for (size_t i = tv->table.rows.len; i--;) {
		const struct row *row = &tv->table.rows.at[i];

		passes[i] = passes[i] || matches(&matcher, tv, row);
		if (passes[i] && row->parent != NO_ROW)
			passes[row->parent] = true;
	}
	matcher_free(&matcher);
	return passes;
}

bool table_view_is_folded(const struct table_view *tv, const struct row *row)
{
	const size_t chosen = map_get(&tv->folds, identity(tv, row));

	if (row->size == 1 || tv->filter.len)
		return false;
	return chosen ? chosen == FOLD_CLOSED : row->depth >= tv->open_depth;
}

void table_view_list(struct table_view *tv)
{
	AUTO_FREE bool *passes = tv->filter.len ? apply_filter(tv) : NULL;
	const struct row *rows = tv->table.rows.at;
	uint32_t selected = NO_ROW;

	for (uint32_t i = 0; i < tv->table.rows.len; i++)
		if (identity(tv, &rows[i]) == tv->selected)
			selected = i;
	tv->shown.len = 0;
	vec_reserve(&tv->shown, tv->table.rows.len);
	for (uint32_t i = 0; i < tv->table.rows.len;
	     i += table_view_is_folded(tv, &rows[i]) ? rows[i].size : 1) {
		if (passes && !passes[i])
			continue;
		/* If the selected row is folded away, its nearest visible ancestor is selected. */
		if (selected >= i && selected < i + rows[i].size)
			tv->scroll.cursor = tv->shown.len;
		tv->shown.at[tv->shown.len++] = i;
	}
	table_view_move(tv, 0);
}

const struct row *table_view_row(const struct table_view *tv, size_t line)
{
	return line < tv->shown.len ? &tv->table.rows.at[tv->shown.at[line]] : NULL;
}

const struct row *table_view_current(const struct table_view *tv)
{
	return table_view_row(tv, tv->scroll.cursor);
}

void table_view_move(struct table_view *tv, long by)
{
	scroll_move(&tv->scroll, by, tv->shown.len);
	if (table_view_current(tv))
		tv->selected = identity(tv, table_view_current(tv));
}

void table_view_select(struct table_view *tv, const struct row *row)
{
	for (uint32_t above = row->parent; above != NO_ROW; above = tv->table.rows.at[above].parent)
		map_put(&tv->folds, identity(tv, &tv->table.rows.at[above]), FOLD_OPEN);
	for (int tries = 0; tries < 2; tries++, tv->filter.len = 0) {
		tv->selected = identity(tv, row);
		table_view_list(tv);
		if (table_view_current(tv) == row)
			break;
	}
}

const struct row *table_view_find_cpus(const struct table_view *tv, const struct cpuset *cpus)
{
	const uint32_t wanted = cpuset_count(cpus);
	const struct row *holder = NULL, *first = NULL;

	vec_for_each(row, &tv->table.rows) {
		uint32_t held = 0;

		for (uint32_t i = 0; table_view_owns(tv, row) && i < row->scope.nr_cpus; i++)
			held += cpuset_has(cpus, row->scope.cpus[i]);
		if (held && held == wanted)
			holder = row;
		if (held && !first && row->kind == &cpu_row)
			first = row;
	}
	return holder ? holder : first;
}

bool table_view_search(struct table_view *tv, const char *text, int direction)
{
	const struct row *const rows = tv->table.rows.at, *found = NULL;
	const size_t len = tv->table.rows.len, cursor = tv->scroll.cursor;
	const size_t start = cursor < tv->shown.len ? tv->shown.at[cursor] : 0;
	struct matcher matcher;

	if (!rows || !len)
		return false;
	matcher = matcher_for(tv, text);
	for (size_t step = direction != 0; !found && step <= len; step++) {
		const size_t index = (direction < 0 ? start + len - step : start + step) % len;

		if (matches(&matcher, tv, &rows[index]))
			found = &rows[index];
	}
	matcher_free(&matcher);
	if (found)
		table_view_select(tv, found);
	return found;
}

void table_view_fold(struct table_view *tv, const struct row *row, bool folded)
{
	map_put(&tv->folds, identity(tv, row), folded ? FOLD_CLOSED : FOLD_OPEN);
	table_view_list(tv);
}

static size_t rows_down_to(const struct table_view *tv, uint32_t depth)
{
	size_t count = 0;

	vec_for_each(row, &tv->table.rows)
		count += row->depth <= depth;
	return count;
}

void table_view_fold_to_fit(struct table_view *tv, size_t lines)
{
	tv->open_depth = tv->table.rows.len <= lines ? MAX_DOMAINS : 1;
	while (tv->open_depth < MAX_DOMAINS && rows_down_to(tv, tv->open_depth + 1) <= lines)
		tv->open_depth++;
	table_view_list(tv);
}

void table_view_cycle_depth(struct table_view *tv)
{
	const uint32_t deepest = table_depth(&tv->table);

	tv->open_depth = tv->open_depth && deepest ? MIN(tv->open_depth, deepest) - 1 : MAX_DOMAINS;
	map_free(&tv->folds);
	table_view_list(tv);
}

void table_view_detach(struct table_view *tv)
{
	const struct column_list *const lists[] = { &tv->columns, &tv->unseen, &tv->usual };

	table_free(&tv->table);
	table_free(&tv->base);
	array_for_each(repeats, tv->repeats)
		repeats_free(repeats);
	for (size_t i = 0; i < ARRAY_SIZE(lists) && !tv->is_detached; i++)
		vec_for_each(column, lists[i])
			*vec_add(&tv->keys) = xstrdup((*column)->key);
	tv->is_detached = true;
}

static void forget_keys(struct table_view *tv)
{
	vec_for_each(key, &tv->keys)
		free(*key);
	vec_free(&tv->keys);
}

void table_view_attach(struct table_view *tv, const struct columns *columns)
{
	struct column_list *const lists[] = { &tv->columns, &tv->unseen, &tv->usual };
	char *const *key = tv->keys.at;

	/* A file can have gained a run without some event. */
	array_for_each(list, lists)
		vec_for_each(column, *list) {
			*column = columns_get(columns, *key++);
			*column = *column ? *column : columns_builtin(columns, "wait_ns");
		}
	forget_keys(tv);
	tv->is_detached = false;
}

void table_view_free(struct table_view *tv)
{
	table_view_detach(tv);
	forget_keys(tv);
	vec_free(&tv->unseen);
	vec_free(&tv->usual);
	vec_free(&tv->pairing.base_by_id);
	vec_free(&tv->columns);
	vec_free(&tv->widths);
	vec_free(&tv->shown);
	map_free(&tv->folds);
	buf_free(&tv->filter);
}
