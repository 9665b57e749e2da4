/* The findings and the notes. Choosing one goes to its CPUs, and to its time. */
#include "tui/browser.h"

#define INDENT 3

static void go_to_time(struct browser *browser, const struct finding *finding)
{
	const struct timeline *timeline = browser_timeline(browser);
	size_t first = 0, last = 0;

	for (size_t i = 0; i < timeline_segments(timeline); i++) {
		const uint64_t start = moment_of(&timeline->marks.at[i]).elapsed;

		first = start <= finding->start.elapsed ? i : first;
		last = start < finding->end.elapsed ? i : last;
	}
	browser_pick_range(browser, first, last);
}

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const size_t findings = browser->findings.len, count = findings + browser->notes.len;
	struct scroll *scroll = &pane->scroll;
	const struct finding *finding;

	scroll_move(scroll, browser_distance(browser, action), count);
	if (action == ACT_PICK_LINE)
		scroll->cursor = argument;
	if ((action != ACT_ENTER && action != ACT_RIGHT) || !count)
		return browser_distance(browser, action) || action == ACT_PICK_LINE;
	finding = scroll->cursor < findings ? &browser->findings.at[scroll->cursor] : NULL;
	browser_go_to(browser, finding ? &finding->cpus
				       : &browser->notes.at[scroll->cursor - findings].cpus);
	if (finding && finding->is_burst)
		go_to_time(browser, finding);
	return true;
}

/* Gives the lines that it takes, with a blank one after. */
static int draw_item(struct browser *browser, const struct pane *pane, const struct canvas *canvas,
		     int y, size_t index)
{
	const struct finding *finding =
		index < browser->findings.len ? &browser->findings.at[index] : NULL;
	const struct note *note =
		finding ? NULL : &browser->notes.at[index - browser->findings.len];
	const bool selected = index == pane->scroll.cursor;
	AUTO_BUF struct buf text = { 0 };
	int lines, x;

	if (finding)
		finding_put_message(&text, finding, &browser->view);
	else
		buf_puts(&text, note->message);
	draw_text(canvas, y, 1, STYLE_WARN, finding ? "!" : "");
	x = draw_fitted(canvas, y, INDENT, canvas->width - INDENT,
			finding ? STYLE_WARN : STYLE_BOLD, finding ? finding->code : note->code);
	if (selected)
		restyle(canvas, y, 0, x + 1, STYLE_CURSOR);
	lines = 1 + draw_wrapped(canvas, y + 1, INDENT, STYLE_PLAIN, buf_str(&text));
	for (size_t i = 0; finding && i < finding->remedy.commands.len; i++)
		lines += draw_wrapped(canvas, y + lines, 2 * INDENT, STYLE_BOLD,
				      finding->remedy.commands.at[i]);
	for (int i = y; i < MIN(y + lines, canvas->bottom); i++)
		browser_add_click_area(browser, i, 0, canvas->width,
				       selected ? ACT_ENTER : ACT_PICK_LINE, index);
	return lines + 1;
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const size_t count = browser->findings.len + browser->notes.len;
	const struct canvas nowhere = { canvas->window, 0, 0, canvas->width, canvas->ascii };
	struct scroll *scroll = &pane->scroll;
	int y = canvas->top + 1, used = 0;

	if (!count)
		return 1 + draw_wrapped(canvas, y, 1, STYLE_DIM,
					"No findings and no notes: nothing looks wrong, and every "
					"number is exact.");
	/* Start from the earliest item that leaves room for the selected one. */
	scroll_move(scroll, 0, count);
	for (size_t i = scroll->cursor + 1; i--;) {
		used += draw_item(browser, pane, &nowhere, 0, i);
		if (i == scroll->cursor || used <= canvas->bottom - canvas->top || !canvas->bottom)
			scroll->top = i;
	}
	for (size_t i = scroll->top; i < count; i++)
		y += draw_item(browser, pane, canvas, y, i);
	return y - canvas->top;
}

const struct pane_type notes_pane = {
	.name = "Notes",
	.draw = draw,
	.act = act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_EARLIER },
};
