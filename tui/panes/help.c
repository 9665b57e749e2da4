/* The keys that work in the pane below, and the terms that were on its screen. */
#include "tui/browser.h"

#define HELP_X 21

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	(void)argument;
	scroll_move(&pane->scroll, browser_distance(browser, action), INT32_MAX);
	return browser_distance(browser, action);
}

static int draw_line(const struct canvas *canvas, int y, const char *name, const char *help)
{
	draw_fitted(canvas, y, 1, HELP_X - 2, STYLE_KEY, name);
	return y + draw_wrapped(canvas, y, HELP_X, STYLE_PLAIN, help);
}

static const char *help_of(const struct browser *browser, const struct pane_type *type,
			   enum action action)
{
	if (action == ACT_WHOLE && browser_is_live(browser))
		return "show all the history, or go back to the latest interval";
	if (action == ACT_ENTER || action == ACT_LEFT)
		return action == ACT_ENTER ? type->enter_help : type->sideways_help;
	return bindings[action].help;
}

static int draw_from(const struct browser *browser, const struct canvas *canvas, int y)
{
	const struct pane_type *type = browser->panes[*vec_last(&browser->pane_stack)].type;

	draw_text(canvas, y, draw_text(canvas, y, 1, STYLE_TITLE, "Help: keys in "), STYLE_TITLE,
		  type->name);
	y++;
	for (enum action action = 0; action < NR_ACTIONS; action++)
		if (help_of(browser, type, action) && browser_offers(browser, type, action))
			y = draw_line(canvas, y, bindings[action].keys_text,
				      help_of(browser, type, action));
	if (browser->mouse)
		y = draw_line(canvas, y, "mouse",
			      type->keys & KEYS_ORDER
				      ? "the wheel scrolls, a click selects, a heading sorts"
				      : "the wheel scrolls, a click selects");
	if (browser->glossary.len) {
		draw_text(canvas, y + 1, 1, STYLE_TITLE, "On this screen");
		y += 2;
	}
	vec_for_each(term, &browser->glossary)
		y = draw_line(canvas, y, term->name, term->help);
	return y;
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const struct canvas nowhere = canvas_nowhere(canvas);
	const int lines = draw_from(browser, &nowhere, 0);
	const int beyond = MAX(lines - (canvas->bottom - canvas->top), 0);
	struct scroll *scroll = &pane->scroll;
	struct canvas page = *canvas;

	scroll_move(scroll, 0, (size_t)beyond + 1);
	if ((int)scroll->cursor < beyond)
		draw_right(canvas, --page.bottom, canvas->width - 1, STYLE_DIM, "Down: more");
	draw_from(browser, &page, canvas->top - (int)scroll->cursor);
	return lines;
}

const struct pane_type help_pane = {
	.name = "Help",
	.keys = KEYS_MOVE,
	.draw = draw,
	.act = act,
};
