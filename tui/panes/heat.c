/* A cell for each CPU, grouped by domain, shaded by one column. */
#include <math.h>

#include "report/format/value_text.h"
#include "report/tables/rows/cpus.h"
#include "tui/tasks_here.h"

#define LABEL_WIDTH 20
#define VALUE_CELL 12
#define FRAME_LINES 3 /* the title above, and the legend and the selection below */

struct heat_cell {
	const struct row *row;
	int line, x;
};

/* As last drawn. */
struct heat_cells {
	struct heat_cell *at;
	size_t len, cap;
};

static void release(struct pane *pane)
{
	vec_free((struct heat_cells *)pane->state);
}

/* The domain that heads a line of cells: the CPU's ancestor at a depth, or its nearest. */
static const struct row *group_of(const struct table *table, const struct row *row, uint32_t depth)
{
	while (row->parent != NO_ROW && (row->kind == &cpu_row || row->depth > depth))
		row = &table->rows.at[row->parent];
	return row;
}

struct heat_plan {
	int cell;	/* its width */
	uint32_t depth; /* of the domains that start a line */
};

/* Places the cells, with a gap between the domains next below the line's. Gives the lines. */
static int place(const struct browser *browser, struct heat_cells *heat, int width,
		 struct heat_plan plan)
{
	const struct table *table = &browser->tree->table;
	const struct row *group = NULL, *inner = NULL;
	/* Folding hides no cell, but a filter does. */
	const bool filtered = browser->tree->filter.len;
	int line = -1, x = 0;

	heat->len = 0;
	vec_reserve(heat, table->rows.len);
	for (size_t i = 0; i < (filtered ? browser->tree->shown.len : table->rows.len); i++) {
		const struct row *row =
			filtered ? table_view_row(browser->tree, i) : &table->rows.at[i];

		if (row->kind != &cpu_row || !table_view_owns(browser->tree, row))
			continue;
		x += group_of(table, row, plan.depth + 1) != inner;
		inner = group_of(table, row, plan.depth + 1);
		if (group_of(table, row, plan.depth) != group ||
		    (row->scope.cpus == inner->scope.cpus || !heat->len
			     ? x + MIN((int)inner->scope.nr_cpus * plan.cell,
				       (width - LABEL_WIDTH) / 2)
			     : x + plan.cell) >= width) {
			line++;
			x = LABEL_WIDTH;
		}
		group = group_of(table, row, plan.depth);
		heat->at[heat->len++] = (struct heat_cell){ row, line, x };
		x += plan.cell;
	}
	return line + 1;
}

/* The roomiest layout that fits; or, if none does, one that scrolls. */
static struct heat_plan choose_plan(const struct browser *browser, struct heat_cells *heat,
				    int width, int height)
{
	static const int cells[] = { VALUE_CELL, 4, 2, 1 };
	uint32_t deepest = 0;
	size_t cpus = 0;

	vec_for_each(row, &browser->tree->table.rows) {
		deepest = MAX(deepest, row->depth);
		cpus += row->kind == &cpu_row;
	}
	deepest -= MIN(deepest, 2); /* not a line for each core */
	array_for_each(cell, cells) {
		if (cpus * (size_t)*cell > (size_t)(width - LABEL_WIDTH) * (size_t)MAX(height, 0))
			continue;
		for (uint32_t depth = deepest + 1; depth--;)
			if (place(browser, heat, width, (struct heat_plan){ *cell, depth }) <=
			    height)
				return (struct heat_plan){ *cell, depth };
	}
	return (struct heat_plan){ 1, deepest - MIN(deepest, 1) };
}

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const struct heat_cells *heat = pane->state;
	struct scroll *scroll = &pane->scroll;
	const struct heat_cell *current =
		scroll->cursor < heat->len ? &heat->at[scroll->cursor] : NULL;

	if (!current)
		return false;
	if (action == ACT_ENTER) {
		table_view_select(browser->tree, current->row);
		browser_switch_tab(browser, PANE_TREE);
		return true;
	}
	if (action == ACT_PICK_LINE) {
		scroll->cursor = argument;
	} else if (action == ACT_LEFT || action == ACT_RIGHT) {
		scroll_move(scroll, action == ACT_LEFT ? -1 : 1, heat->len);
	} else if (browser_distance(browser, action)) {
		const long line = MAX(MIN(current->line + browser_distance(browser, action),
					  vec_last(heat)->line),
				      0);

		vec_for_each(cell, heat)
			if (cell->line == line && cell->x <= MAX(current->x, LABEL_WIDTH))
				scroll->cursor = (size_t)(cell - heat->at);
	} else {
		return false;
	}
	return true;
}

enum { MARK_OFFLINE = 1, MARK_ABSENT = 2, MARK_BOUND = 4 };
static const char *const mark_keys[] = { "x offline", "- no value", "> at least" };

/* Gives the mark that it drew, or 0. */
static unsigned draw_cell(const struct canvas *canvas, int y, int x, int width,
			  const struct column *column, const struct row *row, struct value value,
			  double highest)
{
	const int shade = step_of(value_number(value) / highest, NR_SHADES);
	const bool offline =
		row_cpu(row)->state == CPU_OFFLINE || row_cpu(row)->state == CPU_ABSENT;
	const int shaded = width == VALUE_CELL ? 1 : width - (width > 2);

	if (value.kind == VALUE_ABSENT)
		draw_repeated(canvas, y, x, shaded, STYLE_DIM, offline ? "x" : "-");
	else
		draw_repeated(canvas, y, x, shaded, STYLE_SHADE + shade,
			      shade_glyph(canvas, shade));
	if (width == VALUE_CELL && (value.kind != VALUE_ABSENT || offline)) {
		value.missed = 0;
		draw_fitted(canvas, y, x + 1 + !value.bound, VALUE_CELL - 2,
			    shade > NR_SHADES / 2 ? STYLE_SHADE + shade : STYLE_PLAIN,
			    value.kind == VALUE_ABSENT
				    ? "offline"
				    : value_text(column->unit, value, PRECISION_SHORT).text);
	} else if (value.bound) {
		draw_text(canvas, y, x, STYLE_SHADE + shade, ">");
		return MARK_BOUND;
	}
	return value.kind != VALUE_ABSENT ? 0 : offline ? MARK_OFFLINE : MARK_ABSENT;
}

static void draw_footer(struct browser *browser, const struct canvas *canvas,
			const struct column *column, const struct row *row, double highest,
			unsigned marks)
{
	const struct paired_value paired = table_view_value(browser->tree, row, column);
	const int y = canvas->bottom - 1;
	AUTO_BUF struct buf text = { 0 };
	int x = draw_text(canvas, y, 1, STYLE_DIM, "0 ");

	for (int shade = 0; shade < NR_SHADES; shade++)
		x = draw_repeated(canvas, y, x, 2, STYLE_SHADE + shade, shade_glyph(canvas, shade));
	x = draw_text(canvas, y, x + 1, STYLE_DIM,
		      value_text(column->unit, value_real(highest), PRECISION_SHORT).text);
	for (size_t i = 0; i < ARRAY_SIZE(mark_keys); i++)
		if (marks >> i & 1)
			x = draw_text(canvas, y, x + 3, STYLE_DIM, mark_keys[i]);

	row_put_label(&text, row, LIST_WIDTH, canvas->ascii);
	buf_printf(&text, "  %s", value_text(column->unit, paired.value, PRECISION_USUAL).text);
	if (browser->tree->base_view)
		buf_printf(&text, " in B, %s in A  %s",
			   value_text(column->unit, paired.base, PRECISION_USUAL).text,
			   change_text(paired.change).text);
	x = draw_text(canvas, y - 1, 1, STYLE_BOLD, buf_str(&text));
	for (uint32_t above = row->parent; above != NO_ROW;
	     above = browser->tree->table.rows.at[above].parent) {
		text.len = 0;
		row_put_label(&text, &browser->tree->table.rows.at[above], LIST_WIDTH,
			      canvas->ascii);
		if (x + 3 + (int)text.len < canvas->width)
			x = draw_text(canvas, y - 1, x + 3, STYLE_DIM, buf_str(&text));
	}
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct heat_cells *heat = pane->state;
	const struct column *column = table_view_active_column(browser->tree);
	const int height = canvas->bottom - canvas->top - FRAME_LINES;
	const struct heat_plan plan = choose_plan(browser, heat, canvas->width, height);
	const int lines = place(browser, heat, canvas->width, plan);
	AUTO_FREE struct value *values = xcalloc(heat->len, sizeof(*values));
	struct scroll *scroll = &pane->scroll, by_line;
	double highest = column->unit.kind == UNIT_PERCENT ? 100 : 0;
	unsigned marks = 0;
	AUTO_BUF struct buf text = { 0 };

	if (!heat->len)
		return 1 + draw_wrapped(canvas, canvas->top + 1, 1, STYLE_DIM,
					"No CPU matches the filter. Esc drops it.");
	for (size_t i = 0; i < heat->len; i++) {
		values[i] = table_view_value(browser->tree, heat->at[i].row, column).value;
		highest = fmax(highest, value_number(values[i]));
	}
	scroll_move(scroll, 0, heat->len);
	by_line = (struct scroll){ (size_t)heat->at[scroll->cursor].line, scroll->top };
	scroll_follow(&by_line, (size_t)lines, (size_t)MAX(height, 1));
	scroll->top = by_line.top;

	put_column_title(&text, column, canvas->ascii, (size_t)canvas->width / 2);
	draw_text(canvas, canvas->top,
		  draw_text(canvas, canvas->top, 1, STYLE_ACTIVE, buf_str(&text)), STYLE_DIM,
		  " of each CPU");
	for (size_t i = 0; i < heat->len; i++) {
		const struct heat_cell *cell = &heat->at[i];
		const int line = cell->line - (int)scroll->top, y = canvas->top + 1 + line;
		const struct row *group = group_of(&browser->tree->table, cell->row, plan.depth);

		if (line < 0 || line >= height)
			continue;
		if (cell->x == LABEL_WIDTH) {
			const bool continues = i && group == group_of(&browser->tree->table,
								      cell[-1].row, plan.depth);

			text.len = 0;
			row_put_label(&text, continues ? cell->row : group, LIST_WIDTH,
				      canvas->ascii);
			draw_fitted(canvas, y, 1 + 2 * continues, LABEL_WIDTH - 2 - 2 * continues,
				    continues ? STYLE_DIM : STYLE_PLAIN, buf_str(&text));
		}
		marks |= draw_cell(canvas, y, cell->x, plan.cell, column, cell->row, values[i],
				   highest);
		if (i == scroll->cursor)
			restyle(canvas, y, cell->x, plan.cell - (plan.cell > 2), STYLE_CURSOR);
		browser_add_click_area(browser, y, cell->x, cell->x + plan.cell,
				       i == scroll->cursor ? ACT_ENTER : ACT_PICK_LINE, i);
	}
	draw_footer(browser, canvas, column, heat->at[scroll->cursor].row, highest, marks);
	draw_tasks_here(browser,
			&(struct canvas){ canvas->window, canvas->top + lines + 2,
					  canvas->bottom - 2, canvas->width, canvas->ascii },
			&heat->at[scroll->cursor].row->scope, height - lines - 2);
	return lines + FRAME_LINES;
}

const struct pane_type heat_pane = {
	.name = "Heat",
	.state_size = sizeof(struct heat_cells),
	.fills_screen = true,
	.release = release,
	.whose = OF_B_AGAINST_A,
	.keys = KEYS_MOVE | KEYS_COLUMNS | KEYS_RATES | KEYS_FILTER | KEYS_TIME,
	.enter_help = "go to the CPU in the tree",
	.sideways_help = "pick a CPU",
	.draw = draw,
	.act = act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_COLUMNS, ACT_EARLIER, ACT_RATES },
};
