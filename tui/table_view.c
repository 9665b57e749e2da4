#include "tui/table_view.h"

#include "report/format/value_text.h"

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

bool sheet_owns(const struct sheet *sheet, const struct row *row)
{
	return !sheet->base_view || row->id < sheet->pairing.own_rows;
}

static uint64_t identity(const struct sheet *sheet, const struct row *row)
{
	const uint64_t place =
		row->kind == ROW_TOTAL || row->kind == ROW_LEVEL ? 0 : row->scope.members[0];

	return (uint64_t)sheet_owns(sheet, row) << 48 | (uint64_t)(row->kind + 1) << 40 |
	       (uint64_t)(uint8_t)row->scope.level << 32 | place;
}

static void build_table(const struct sheet *sheet, struct table *table, const struct view *view)
{
	/* Only a total can be paired between any two machines, or show the buses. */
	const bool needs_total = sheet->base_view || run_info_has_bus(view->account->info);

	table_free(table);
	if (sheet->by == BY_LEVEL)
		table_levels(table, view);
	else if (sheet->by == BY_THREAD)
		table_threads(table, view);
	else
		table_tree(table, view, TREE_CPUS | (needs_total ? TREE_ALWAYS_TOTAL : TREE_TOTAL));
}

void sheet_build(struct sheet *sheet)
{
	/* At the top, the cursor stays with whoever is first now. */
	if (!sheet->scroll.cursor)
		sheet->selected = 0;
	build_table(sheet, &sheet->table, sheet->view);
	if (sheet->base_view) {
		build_table(sheet, &sheet->base, sheet->base_view);
		pairing_make(&sheet->pairing, &sheet->table, sheet->view, &sheet->base,
			     sheet->base_view);
	}
	if (sheet->sorted)
		sheet_sort(sheet);
	else
		sheet_list(sheet);
}

const struct column *sheet_shown_column(const struct sheet *sheet, const struct column *column)
{
	return sheet->rates && column->rate ? column->rate : column;
}

const struct column *sheet_active_column(const struct sheet *sheet)
{
	return sheet_shown_column(sheet, sheet->columns.at[sheet->active]);
}

static struct paired_value value_in(const struct sheet *sheet, const struct row *row,
				    const struct column *column, const struct column *base_column)
{
	if (sheet->base_view)
		return pairing_value(&sheet->pairing, row, column, base_column);
	return (struct paired_value){ .figure.median = column_value(column, &row->scope) };
}

static const struct column *in_base(const struct sheet *sheet, const struct column *column)
{
	return sheet->base_view ? columns_get(sheet->base_view->columns, column->key) : NULL;
}

struct paired_value sheet_value(const struct sheet *sheet, const struct row *row,
				const struct column *column)
{
	return value_in(sheet, row, column, in_base(sheet, column));
}

void sheet_sort(struct sheet *sheet)
{
	const struct column *column = sheet_active_column(sheet),
			    *base_column = in_base(sheet, column);
	AUTO_FREE struct value *values = xcalloc(sheet->table.rows.len, sizeof(*values));
	const bool descending = !sheet->ascending;

	for (size_t i = 0; sheet->sorted && i < sheet->table.rows.len; i++) {
		const struct paired_value paired = value_in(sheet, &sheet->table.rows.at[i], column,
							    sheet->by_change ? base_column : NULL);

		values[i] = sheet->by_change ? pairing_change(&paired) : paired.figure.median;
	}
	table_sort_values(&sheet->table, values, &descending, sheet->sorted);
	sheet_list(sheet);
}

void sheet_put_label(struct buf *out, const struct sheet *sheet, const struct row *row, bool ascii)
{
	put_row_label(out, row, LIST_WIDTH, ascii);
	if (row->kind == ROW_THREAD) {
		buf_printf(out, "/%u on ", row_thread(row)->tid);
		cpuset_put_short(out, &row_thread(row)->allowed->cpus, LIST_WIDTH);
	}
	if (sheet->base_view && !sheet_owns(sheet, row))
		buf_puts(out, " (A only)");
	else if (sheet->base_view && !sheet->pairing.base_by_id.at[row->id])
		buf_puts(out, " (B only)");
}

/* A list such as "0-3" finds those CPUs; anything else is looked for in the labels. */
struct matcher {
	const char *text;
	struct cpuset cpus;
	struct buf label;
};

static struct matcher matcher_for(const struct sheet *sheet, const char *text)
{
	struct matcher matcher = { text };
	struct error ignored;

	if (sheet->by != BY_DOMAIN ||
	    cpuset_parse_list(&matcher.cpus, slice_of(text), &ignored) < 0)
		cpuset_clear(&matcher.cpus);
	return matcher;
}

static bool matches(struct matcher *matcher, const struct sheet *sheet, const struct row *row)
{
	if (!cpuset_empty(&matcher->cpus))
		return row->kind == ROW_CPU && cpuset_has(&matcher->cpus, row->scope.members[0]);
	matcher->label.len = 0;
	sheet_put_label(&matcher->label, sheet, row, false);
	return strcasestr(buf_str(&matcher->label), matcher->text);
}

static void matcher_free(struct matcher *matcher)
{
	cpuset_free(&matcher->cpus);
	buf_free(&matcher->label);
}

/* A row passes if it matches or something below it does. */
static bool *apply_filter(struct sheet *sheet)
{
	bool *passes = xcalloc(sheet->table.rows.len, sizeof(*passes));
	struct matcher matcher = matcher_for(sheet, buf_str(&sheet->filter));

	for (size_t i = sheet->table.rows.len; i--;) {
		const struct row *row = &sheet->table.rows.at[i];

		passes[i] = passes[i] || matches(&matcher, sheet, row);
		if (passes[i] && row->parent != NO_ROW)
			passes[row->parent] = true;
	}
	matcher_free(&matcher);
	return passes;
}

bool sheet_is_folded(const struct sheet *sheet, const struct row *row)
{
	const size_t chosen = map_get(&sheet->folds, identity(sheet, row));

	if (row->size == 1 || sheet->filter.len)
		return false;
	return chosen ? chosen == FOLD_CLOSED : row->depth >= sheet->open_depth;
}

void sheet_list(struct sheet *sheet)
{
	AUTO_FREE bool *passes = sheet->filter.len ? apply_filter(sheet) : NULL;
	const struct row *rows = sheet->table.rows.at;
	uint32_t selected = NO_ROW;

	for (uint32_t i = 0; i < sheet->table.rows.len; i++)
		if (identity(sheet, &rows[i]) == sheet->selected)
			selected = i;
	sheet->shown.len = 0;
	vec_reserve(&sheet->shown, sheet->table.rows.len);
	for (uint32_t i = 0; i < sheet->table.rows.len;
	     i += sheet_is_folded(sheet, &rows[i]) ? rows[i].size : 1) {
		if (passes && !passes[i])
			continue;
		/* A selection that is folded away falls to what holds it. */
		if (selected >= i && selected < i + rows[i].size)
			sheet->scroll.cursor = sheet->shown.len;
		sheet->shown.at[sheet->shown.len++] = i;
	}
	sheet_move(sheet, 0);
}

const struct row *sheet_row(const struct sheet *sheet, size_t line)
{
	return line < sheet->shown.len ? &sheet->table.rows.at[sheet->shown.at[line]] : NULL;
}

const struct row *sheet_current(const struct sheet *sheet)
{
	return sheet_row(sheet, sheet->scroll.cursor);
}

void sheet_move(struct sheet *sheet, long by)
{
	scroll_move(&sheet->scroll, by, sheet->shown.len);
	if (sheet_current(sheet))
		sheet->selected = identity(sheet, sheet_current(sheet));
}

void sheet_select(struct sheet *sheet, const struct row *row)
{
	for (uint32_t above = row->parent; above != NO_ROW;
	     above = sheet->table.rows.at[above].parent)
		map_put(&sheet->folds, identity(sheet, &sheet->table.rows.at[above]), FOLD_OPEN);
	for (int tries = 0; tries < 2; tries++, sheet->filter.len = 0) {
		sheet->selected = identity(sheet, row);
		sheet_list(sheet);
		if (sheet_current(sheet) == row)
			break;
	}
}

const struct row *sheet_find_cpus(const struct sheet *sheet, const struct cpuset *cpus)
{
	const uint32_t wanted = cpuset_count(cpus);
	const struct row *holder = NULL, *first = NULL;

	vec_for_each(row, &sheet->table.rows) {
		uint32_t held = 0;

		for (uint32_t i = 0; sheet_owns(sheet, row) && i < row->scope.count; i++)
			held += cpuset_has(cpus, row->scope.members[i]);
		if (held && held == wanted)
			holder = row;
		if (held && !first && row->kind == ROW_CPU)
			first = row;
	}
	return holder ? holder : first;
}

bool sheet_search(struct sheet *sheet, const char *text, int direction)
{
	const size_t len = sheet->table.rows.len;
	const size_t start = sheet_current(sheet) ? sheet->shown.at[sheet->scroll.cursor] : 0;
	struct matcher matcher = matcher_for(sheet, text);
	const struct row *found = NULL;

	for (size_t step = direction != 0; !found && len && step <= len; step++) {
		const struct row *row =
			&sheet->table.rows
				 .at[(direction < 0 ? start + len - step : start + step) % len];

		found = matches(&matcher, sheet, row) ? row : NULL;
	}
	matcher_free(&matcher);
	if (found)
		sheet_select(sheet, found);
	return found;
}

void sheet_fold(struct sheet *sheet, const struct row *row, bool folded)
{
	map_put(&sheet->folds, identity(sheet, row), folded ? FOLD_CLOSED : FOLD_OPEN);
	sheet_list(sheet);
}

static size_t rows_down_to(const struct sheet *sheet, uint32_t depth)
{
	size_t count = 0;

	vec_for_each(row, &sheet->table.rows)
		count += row->depth <= depth;
	return count;
}

void sheet_fold_to_fit(struct sheet *sheet, size_t lines)
{
	sheet->open_depth = sheet->table.rows.len <= lines ? MAX_DOMAINS : 1;
	while (sheet->open_depth < MAX_DOMAINS &&
	       rows_down_to(sheet, sheet->open_depth + 1) <= lines)
		sheet->open_depth++;
	sheet_list(sheet);
}

void sheet_cycle_depth(struct sheet *sheet)
{
	const uint32_t deepest = table_depth(&sheet->table);

	sheet->open_depth =
		sheet->open_depth && deepest ? MIN(sheet->open_depth, deepest) - 1 : MAX_DOMAINS;
	map_free(&sheet->folds);
	sheet_list(sheet);
}

void sheet_free(struct sheet *sheet)
{
	table_free(&sheet->table);
	table_free(&sheet->base);
	vec_free(&sheet->pairing.base_by_id);
	vec_free(&sheet->columns);
	vec_free(&sheet->widths);
	vec_free(&sheet->shown);
	map_free(&sheet->folds);
	buf_free(&sheet->filter);
}
