/* The verdict, the findings and the notes. Choosing one goes to its CPUs, and to its time. */
#include "report/verdict_blocks.h"
#include "tui/browser.h"

#define INDENT 3

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const size_t findings = browser->report.findings.len,
		     count = findings + browser->report.notes.len;
	struct scroll *scroll = &pane->scroll;
	const struct finding *finding;

	scroll_move(scroll, browser_distance(browser, action), count);
	if (action == ACT_PICK_LINE)
		scroll->cursor = argument;
	if ((action != ACT_ENTER && action != ACT_RIGHT) || !count)
		return browser_distance(browser, action) || action == ACT_PICK_LINE;
	finding = scroll->cursor < findings ? &browser->report.findings.at[scroll->cursor] : NULL;
	browser_go_to(browser, finding ? &finding->cpus
				       : &browser->report.notes.at[scroll->cursor - findings].cpus);
	if (finding && finding->is_burst)
		browser_pick_time(browser,
				  moment_in_run(browser->view.account, finding->start).elapsed,
				  moment_in_run(browser->view.account, finding->end).elapsed);
	return true;
}

/* Gives the lines that it takes, with a blank one after. */
static int draw_item(struct browser *browser, const struct pane *pane, const struct canvas *canvas,
		     int y, size_t index)
{
	const struct finding *finding =
		index < browser->report.findings.len ? &browser->report.findings.at[index] : NULL;
	const struct note *note =
		finding ? NULL : &browser->report.notes.at[index - browser->report.findings.len];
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

/* Gives its lines. */
static int draw_verdict(const struct browser *browser, const struct canvas *canvas)
{
	AUTO_DOCUMENT struct document document = { .ascii = canvas->ascii };
	int lines = 0;

	document_add_verdict_lines(&document, &browser->report);
	for (size_t i = 0; document.blocks.len && i < document.blocks.at->items.len; i++)
		lines += draw_wrapped(canvas, canvas->top + lines, 1, i ? STYLE_PLAIN : STYLE_BOLD,
				      document.blocks.at->items.at[i].text);
	return lines;
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const size_t count = browser->report.findings.len + browser->report.notes.len;
	const struct canvas nowhere = canvas_nowhere(canvas);
	struct scroll *scroll = &pane->scroll;
	int y = canvas->top + 1, used = 0;

	scroll_move(scroll, 0, count);
	/* It makes way for the later items. */
	if (!scroll->cursor)
		y += draw_verdict(browser, canvas);
	if (!count)
		return y - canvas->top +
		       draw_wrapped(canvas, y, 1, STYLE_DIM,
				    "No findings and no notes: nothing looks wrong, and every "
				    "number is exact.");
	/* Start from the earliest item that leaves room for the selected one. */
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
	.keys = KEYS_MOVE | KEYS_TIME,
	.enter_help = "go to its CPUs, and to the time of a burst",
	.draw = draw,
	.act = act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_EARLIER },
};
