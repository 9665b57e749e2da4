/* Chooses a table's columns from all that it has values of. */
#include "tui/browser.h"

#define KEY_WIDTH 28

static void release(struct pane *pane)
{
	vec_free((struct column_list *)pane->state);
}

static bool is_choice(const struct table_view *tv, const struct column *column)
{
	if (column_list_place(&tv->columns, column) < tv->columns.len)
		return true;
	return column_exists(column) &&
	       !(column->expr->owners & OF_MEMBERS & ~tv->kind->rows->owner) &&
	       table_view_has_values(tv, column);
}

/* They are kept until the pane closes, so that none vanishes as it is switched off. */
static const struct column_list *choices_of(struct browser *browser, struct pane *pane)
{
	static const enum column_kind order[] = { COLUMN_USER, COLUMN_EVENT, COLUMN_METRIC,
						  COLUMN_COUNTER, COLUMN_COVERAGE };
	struct column_list *choices = pane->state;

	if (choices->len)
		return choices;
	array_for_each(kind, order)
		vec_for_each(column, &browser->view.columns->all)
			if ((*column)->kind == *kind && is_choice(browser_table(browser), *column))
				*vec_add(choices) = *column;
	return choices;
}

static void choose(struct browser *browser, const struct column *column, bool and_use)
{
	struct table_view *tv = browser_table(browser);
	const size_t place = column_list_place(&tv->columns, column);

	if (place == tv->columns.len) {
		*vec_add(&tv->columns) = column;
	} else if (!and_use && tv->columns.len > 1) {
		vec_remove(&tv->columns, place);
		tv->active -= tv->active > place || tv->active == tv->columns.len;
	}
	if (and_use) {
		tv->active = place;
		browser_leave(browser);
	}
	tv->widths.len = 0;
	table_view_sort(tv);
}

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	struct scroll *scroll = &pane->scroll;
	const bool chooses = action == ACT_TOGGLE || action == ACT_ENTER || action == ACT_PICK_LINE;
	const struct column_list *choices = choices_of(browser, pane);

	if (action == ACT_PICK_LINE)
		scroll->cursor = argument;
	scroll_move(scroll, browser_distance(browser, action), choices->len);
	if (chooses && choices->len)
		choose(browser, choices->at[scroll->cursor], action == ACT_ENTER);
	if (action == ACT_COLUMNS)
		return browser_leave(browser);
	return chooses || browser_distance(browser, action);
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const struct table_view *tv = browser_table(browser);
	struct scroll *scroll = &pane->scroll;
	const struct column_list *choices = choices_of(browser, pane);

	scroll_follow(scroll, choices->len, (size_t)MAX(canvas->bottom - canvas->top - 1, 1));
	draw_text(canvas, canvas->top, draw_text(canvas, canvas->top, 1, STYLE_TITLE, "Columns"),
		  STYLE_DIM, "  Space shows or hides one; Enter shows it and goes to it");
	for (size_t i = scroll->top; i < choices->len; i++) {
		const struct column *column = choices->at[i];
		const bool shown = column_list_place(&tv->columns, column) < tv->columns.len;
		const int y = canvas->top + 1 + (int)(i - scroll->top);

		draw_text(canvas, y, 1, shown ? STYLE_BUSY : STYLE_DIM, shown ? "[x]" : "[ ]");
		draw_fitted(canvas, y, 5, KEY_WIDTH - 1, shown ? STYLE_BOLD : STYLE_PLAIN,
			    column->key);
		draw_fitted(canvas, y, 5 + KEY_WIDTH, canvas->width - 6 - KEY_WIDTH, STYLE_DIM,
			    column->help);
		if (i == scroll->cursor)
			restyle(canvas, y, 0, canvas->width, STYLE_CURSOR);
		if (y < canvas->bottom)
			browser_add_click_area(browser, y, 0, canvas->width, ACT_PICK_LINE, i);
	}
	return 1 + (int)choices->len;
}

const struct pane_type columns_pane = {
	.name = "Columns",
	.state_size = sizeof(struct column_list),
	.outlasts_samples = true,
	.keys = KEYS_MOVE,
	.enter_help = "show the column, and go to it",
	.release = release,
	.draw = draw,
	.act = act,
	.hints = { ACT_TOGGLE, ACT_ENTER },
};
