#include "tui/rows.h"

#include "tui/workload.h"

#define LEAST_LABEL 14

bool rows_act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	struct table_view *tv = browser_table(browser);
	const struct row *row = table_view_current(tv);
	const bool folded = row && table_view_is_folded(tv, row),
		   is_open = row && row->size > 1 && !folded;

	(void)pane;

	if (browser_distance(browser, action) || action == ACT_PICK_LINE) {
		table_view_move(tv, action == ACT_PICK_LINE
					    ? (long)argument - (long)tv->scroll.cursor
					    : browser_distance(browser, action));
		return true;
	}
	if (!row)
		return false;
	if (action == ACT_DEPTH) {
		table_view_cycle_depth(tv);
	} else if (action == ACT_UNFOLD ||
		   ((action == ACT_RIGHT || action == ACT_TOGGLE) && folded)) {
		table_view_fold(tv, row, false);
	} else if (action == ACT_FOLD || action == ACT_TOGGLE || action == ACT_LEFT ||
		   action == ACT_BACK) {
		if (is_open && !tv->filter.len)
			table_view_fold(tv, row, true);
		else if (row->parent != NO_ROW && action != ACT_TOGGLE)
			table_view_select(tv, &tv->table.rows.at[row->parent]);
	} else if (action == ACT_RIGHT && is_open) {
		table_view_move(tv, 1);
	} else if (action == ACT_ENTER || action == ACT_RIGHT) {
		if (!browser_enter_subject(browser, row))
			browser_enter(browser, PANE_DETAIL);
	} else {
		return false;
	}
	return true;
}

static bool is_marked(const struct browser *browser, const struct row *row)
{
	for (uint32_t i = 0; i < row->scope.nr_cpus; i++)
		if (!cpuset_has(&browser->marked, row->scope.cpus[i]))
			return false;
	return row->scope.nr_cpus && !row->kind->has_all_cpus;
}

int rows_draw_label(struct browser *browser, const struct canvas *canvas, int y,
		    const struct row *row, int width)
{
	const struct table_view *tv = browser_table(browser);
	const bool marked = is_marked(browser, row);
	AUTO_BUF struct buf text = { 0 };
	int x = draw_text(canvas, y, 0, STYLE_WARN, marked ? "!" : " ");

	draw_workload_mark(browser, canvas, y, row);
	if (marked)
		glossary_add(&browser->glossary, "! before a CPU",
			     "the finding or wait that was opened is about it");
	table_put_tree_prefix(&text, &tv->table, row, canvas->ascii);
	x = draw_substr(canvas, y, x, STYLE_DIM,
			text_clip(substr_of_buf(&text), (size_t)MAX(width - x, 0)));
	text.len = 0;
	table_view_put_label(&text, tv, row, canvas->ascii);
	buf_puts(&text, table_view_is_folded(tv, row) ? " +" : "");
	return draw_name(canvas, y, x, width - x,
			 marked		 ? STYLE_WARN
			 : row->size > 1 ? STYLE_BOLD
					 : STYLE_PLAIN,
			 buf_str(&text));
}

int rows_label_width(struct browser *browser, const struct canvas *canvas, int lines)
{
	struct table_view *tv = browser_table(browser);
	const struct canvas nowhere = canvas_nowhere(canvas);

	scroll_follow(&tv->scroll, tv->shown.len, (size_t)MAX(lines, 1));
	for (int i = 0; i < lines && table_view_row(tv, tv->scroll.top + (size_t)i); i++) {
		const int width = rows_draw_label(browser, &nowhere, 0,
						  table_view_row(tv, tv->scroll.top + (size_t)i),
						  canvas->width);

		tv->label_width = MAX(tv->label_width, width);
	}
	return MIN(MAX(tv->label_width, LEAST_LABEL), canvas->width / 2);
}

void draw_identity(const struct canvas *canvas, int y, int x, const struct row *row)
{
	AUTO_DATUM struct datum datum = { 0 };
	AUTO_BUF struct buf text = { 0 };

	identity_for_each(column, row->kind) {
		if (!column->title || column->in_label)
			continue;
		identity_get(column, row, &datum);
		text.len = 0;
		datum_put(&text, &datum, LIST_WIDTH, canvas->ascii);
		if (text.len)
			x = draw_pair(canvas, y, x,
				      streq(column->title, "S") ? "STATE" : column->title,
				      buf_str(&text));
	}
}

struct cell_text paired_change_text(const struct paired_value *paired)
{
	struct cell_text cell = change_text(paired->change);
	const size_t len = strlen(cell.text);

	if (paired->verdict == VERDICT_HIGHER || paired->verdict == VERDICT_LOWER)
		snprintf(cell.text + len, sizeof(cell.text) - len, "*");
	else if (paired->verdict == VERDICT_NOT_SHOWN)
		return (struct cell_text){ "~" };
	return cell;
}

enum style change_style(struct change change)
{
	const double pct = value_number(change.pct);

	return change.is_new || pct > 0 ? STYLE_UP : pct < 0 ? STYLE_DOWN : STYLE_DIM;
}
