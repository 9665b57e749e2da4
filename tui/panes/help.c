/* The keys, from the table that binds them, and the marks that the panes use. */
#include "tui/browser.h"

#define HELP_X 21

static const char *const marks[][2] = {
	{ "LOAD", "share of the time busy; without /proc/stat, of the time run" },
	{ "WAIT", "tasks waiting for each CPU; + is more than one" },
	{ "SMT?", "a level whose name is a guess" },
	{ ">=", "a lower bound; the notes say why" },
	{ "-", "no value" },
};

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	(void)argument;
	scroll_move(&pane->scroll, browser_distance(browser, action), INT32_MAX);
	return browser_distance(browser, action);
}

static int draw_line(const struct canvas *canvas, int y, const char *keys, const char *help)
{
	draw_text(canvas, y, 1, STYLE_KEY, keys);
	return y + draw_wrapped(canvas, y, HELP_X, STYLE_PLAIN, help);
}

static int draw_from(const struct canvas *canvas, int y)
{
	draw_text(canvas, y++, 1, STYLE_TITLE, "Help: keys");
	array_for_each(binding, bindings)
		if (binding->help)
			y = draw_line(canvas, y, binding->keys_text, binding->help);
	y = draw_line(canvas, y, "mouse", "the wheel scrolls, a click selects, a heading sorts") +
	    1;
	draw_text(canvas, y++, 1, STYLE_TITLE, "Marks");
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		y = draw_line(canvas, y, marks[i][0], marks[i][1]);
	return y;
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const int lines = draw_from(
		&(struct canvas){ canvas->window, 0, 0, canvas->width, canvas->ascii }, 0);
	const int beyond = MAX(lines - (canvas->bottom - canvas->top), 0);
	struct scroll *scroll = &pane->scroll;

	(void)browser;
	scroll_move(scroll, 0, (size_t)beyond + 1);
	draw_from(canvas, canvas->top - (int)scroll->cursor);
	if ((int)scroll->cursor < beyond)
		draw_right(canvas, canvas->bottom - 1, canvas->width - 1, STYLE_DIM, " Down: more");
	return lines;
}

const struct pane_type help_pane = {
	.name = "Help",
	.draw = draw,
	.act = act,
};
