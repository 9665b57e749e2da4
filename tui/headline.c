#include "tui/headline.h"

#include "report/documents.h"
#include "report/verdict_blocks.h"

/* The box takes this part of the screen. */
#define SCREEN_PARTS 7
#define MOST_LINES 9

static int draw_verdict(const struct browser *browser, const struct canvas *canvas, int most_lines)
{
	AUTO_DOCUMENT struct document document = { .ascii = canvas->ascii };
	AUTO_BUF struct buf text = { 0 };

	buf_puts(&text, browser->setup->base ? "B's last run: " : "");
	document_add_verdict_lines(&document, &browser->report);
	if (!document.blocks.len && browser->report.findings.len)
		return 0;
	if (!document.blocks.len) {
		put_run_heading(&text, &browser->view);
		buf_puts(&text, can_check_window(&browser->view) ? ". No findings." : "");
		return draw_wrapped_within(canvas, canvas->top, 1, most_lines, STYLE_DIM,
					   buf_str(&text));
	}
	vec_for_each(item, &document.blocks.at->items)
		if (item == document.blocks.at->items.at || !browser->report.findings.len)
			buf_printf(&text, "%s ", item->text);
	text.len--;
	return draw_wrapped_within(canvas, canvas->top, 1, most_lines, STYLE_BOLD, buf_str(&text));
}

static int draw_within(struct browser *browser, const struct canvas *canvas, int height)
{
	const struct findings *findings = &browser->report.findings;
	const int lines = draw_verdict(browser, canvas, findings->len ? height / 2 : height);
	AUTO_BUF struct buf text = { 0 };

	if (!findings->len)
		return lines;
	buf_puts(&text, browser->setup->base && !lines ? "B's last run: " : "");
	finding_put_message(&text, &findings->at[0], &browser->view);
	glossary_add(&browser->glossary, "! before a text",
		     "the first finding. Notes has them all, whole.");
	draw_text(canvas, canvas->top + lines, 0, STYLE_WARN, "!");
	return lines + draw_wrapped_within(canvas, canvas->top + lines, 2, height - lines,
					   STYLE_WARN, buf_str(&text));
}

int draw_headline(struct browser *browser, const struct canvas *canvas)
{
	const int height = MIN(MAX(LINES / SCREEN_PARTS, 1), MOST_LINES);
	const int used = draw_within(browser, canvas, height);
	/* With the time in view, or with the workload. */
	const bool can_change =
		browser_has_intervals(browser) || run_has_threads(browser->view.account->info);

	for (int i = 0; i < used; i++)
		browser_add_click_area(browser, canvas->top + i, 0, canvas->width, ACT_PANE,
				       PANE_NOTES);
	return can_change ? height : used;
}
