#include "tui/screen.h"

#include "lib/human.h"
#include "report/tables/time_text.h"
#include "tui/sides.h"

#define LEAST_WIDTH 60
#define LEAST_HEIGHT 12

struct tab_style {
	bool is_roomy;
	size_t name_width;
};

/* Gives the column after them. */
static int draw_tabs_as(struct browser *browser, const struct canvas *canvas, const bool *is_absent,
			struct tab_style style)
{
	const size_t items = browser->report.findings.len + browser->report.notes.len;
	AUTO_FREE char *count = xasprintf("(%zu)", items);
	int x = 0;

	for (enum pane_id tab = 0; tab < NR_TABS; tab++) {
		const int start = x;
		const char number[] = { ' ', (char)('0' + (tab + 1) % 10), '\0' };

		if (is_absent[tab])
			continue;
		x = draw_text(canvas, 0, x, STYLE_KEY, number + !style.is_roomy);
		x = draw_substr(
			canvas, 0, x + style.is_roomy, STYLE_PLAIN,
			text_clip(substr_of(browser->panes[tab].type->name), style.name_width));
		if (tab == PANE_NOTES && items)
			x = draw_text(canvas, 0, x,
				      browser->report.findings.len ? STYLE_WARN : STYLE_DIM, count);
		x++;
		if (tab == browser_tab(browser))
			restyle(canvas, 0, start, x - start, STYLE_CURSOR);
		if (canvas->bottom)
			browser_add_click_area(browser, 0, start, x, ACT_PANE, tab);
	}
	return x;
}

static void draw_tabs(struct browser *browser, const struct canvas *canvas)
{
	static const struct tab_style styles[] = {
		{ true, SIZE_MAX }, { false, SIZE_MAX }, { false, 5 }, { false, 3 }
	};
	const struct canvas nowhere = canvas_nowhere(canvas);
	const struct tab_style *style = styles;
	bool is_absent[NR_TABS];

	for (enum pane_id tab = 0; tab < NR_TABS; tab++)
		is_absent[tab] = browser_why_absent(browser, tab);
	while (style + 1 < styles + ARRAY_SIZE(styles) &&
	       draw_tabs_as(browser, &nowhere, is_absent, *style) > canvas->width + 1)
		style++;
	if (canvas->width - draw_tabs_as(browser, canvas, is_absent, *style) >
	    width_of("schedstats "))
		draw_right(canvas, 0, canvas->width - 1, STYLE_DIM, "schedstats");
}

static void put_range(struct buf *out, const struct browser *browser)
{
	const struct view *view = &browser->view;
	const struct moment start = moment_of(view->window.from), end = moment_of(view->window.to);

	if (browser->range.kind == RANGE_ALL && !browser_is_live(browser)) {
		put_run_length(out, view);
		return;
	}
	if (browser->range.kind == RANGE_LATEST) {
		buf_printf(out, "last %s", human_time((double)(end.elapsed - start.elapsed)).text);
	} else {
		put_offset(out, view->account, &start);
		buf_puts(out, " to ");
		put_offset(out, view->account, &end);
		buf_puts(out, browser->range.anchored ? " (picking)" : "");
	}
	if (shown_clock(view)) {
		buf_puts(out, " from ");
		put_clock_time(out, shown_clock(view), &start);
	}
}

void screen_put_status(struct buf *out, struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;
	const unsigned keys = browser_pane(browser)->type->keys;
	struct table_view *tv = browser_table(browser);

	put_range(out, browser);
	if (keys & KEYS_RATES)
		buf_puts(out, tv->rates ? " | rates" : " | totals");
	if (keys & KEYS_FILTER && tv->filter.len)
		buf_printf(out, " | filter: %s", buf_str(&tv->filter));
	if (browser->report.verdict.kind != WORKLOAD_NONE &&
	    browser_offers(browser, browser_pane(browser)->type, ACT_GIVEN_WORKLOAD))
		buf_printf(out, " | workload: %s", browser->report.verdict.name);
	if (!setup->base)
		buf_printf(out, " | %s", setup->label);
}

static void draw_status(struct browser *browser, const struct canvas *canvas, int y)
{
	const struct table_view *tv = browser_table(browser);
	AUTO_FREE char *position =
		xasprintf("%zu/%zu", MIN(tv->scroll.cursor + 1, tv->shown.len), tv->shown.len);
	AUTO_BUF struct buf status = { 0 };
	int x = 1;

	draw_repeated(canvas, y, 0, canvas->width, STYLE_DIM, glyph(canvas, "─", "-"));
	if (browser_is_live(browser))
		x = draw_text(canvas, y, x, browser->paused ? STYLE_WARN : STYLE_BUSY,
			      browser->paused ? " PAUSED" : " LIVE");
	buf_putc(&status, ' ');
	screen_put_status(&status, browser);
	x = draw_fitted(canvas, y, x, canvas->width - x - width_of(position) - 6, STYLE_PLAIN,
			buf_str(&status));
	draw_text(canvas, y, x, STYLE_PLAIN, " ");
	if (!(browser_pane(browser)->type->keys & KEYS_SEARCH))
		return;
	x = draw_text(canvas, y, canvas->width - width_of(position) - 3, STYLE_PLAIN, " ");
	draw_text(canvas, y, draw_text(canvas, y, x, STYLE_PLAIN, position), STYLE_PLAIN, " ");
}

static int draw_hint(struct browser *browser, const struct canvas *canvas, int y, int x,
		     enum action action)
{
	struct substr word = substr_of(
		action == ACT_CLOSE && browser->pane_stack.len ? "q close" : bindings[action].hint);
	const struct substr keys = substr_cut(&word, ' ');
	const int end = draw_substr(canvas, y, draw_substr(canvas, y, x, STYLE_KEY, keys) + 1,
				    STYLE_DIM, word);

	browser_add_click_area(browser, y, x, end, action, 0);
	return end + 2;
}

static void draw_keys(struct browser *browser, const struct canvas *canvas, int y)
{
	const int room = canvas->width - width_of("? help  q close");
	int x = 1;

	if (browser_is_live(browser))
		x = draw_hint(browser, canvas, y, x, ACT_PAUSE);
	array_for_each(action, browser_pane(browser)->type->hints)
		if (browser_offers(browser, browser_pane(browser)->type, *action) &&
		    x + width_of(bindings[*action].hint) + 2 < room)
			x = draw_hint(browser, canvas, y, x, *action);
	draw_hint(browser, canvas, y, draw_hint(browser, canvas, y, x, ACT_HELP), ACT_CLOSE);
}

static void draw_bottom(struct browser *browser, const struct canvas *canvas, int y)
{
	const bool filtering = browser->prompt == PROMPT_FILTER;
	int x;

	if (browser->prompt) {
		x = draw_text(canvas, y, 1, STYLE_KEY, filtering ? "Filter: " : "Search: ");
		x = draw_fitted(
			canvas, y, x, canvas->width - x - 2, STYLE_PLAIN,
			buf_str(filtering ? &browser_table(browser)->filter : &browser->search));
		restyle(canvas, y, x, 1, STYLE_CURSOR);
	} else if (browser->message.len) {
		draw_fitted(canvas, y, 1, canvas->width - 2, STYLE_WARN,
			    buf_str(&browser->message));
	} else {
		draw_keys(browser, canvas, y);
	}
}

bool screen_is_too_small(void)
{
	return COLS < LEAST_WIDTH || LINES < LEAST_HEIGHT;
}

void screen_draw(struct browser *browser)
{
	const struct canvas whole = { stdscr, 0, LINES, COLS, browser->setup->ascii };
	const bool names_sides = browser->setup->base && browser->on_top < PANE_HELP;
	const struct canvas body = { stdscr, 1 + names_sides, LINES - 2, COLS, whole.ascii };

	erase();
	browser->click_areas.len = 0;
	if (browser->on_top != PANE_HELP)
		browser->glossary.len = 0;
	if (screen_is_too_small()) {
		AUTO_FREE char *message =
			xasprintf("Terminal too small: %dx%d, and it needs %dx%d.", COLS, LINES,
				  LEAST_WIDTH, LEAST_HEIGHT);

		draw_wrapped(&whole, 0, 0, STYLE_WARN, message);
	} else {
		browser->page = body.bottom - body.top - 2;
		draw_tabs(browser, &whole);
		if (names_sides)
			draw_sides(browser, &whole, 1);
		browser_pane(browser)->type->draw(browser, browser_pane(browser), &body);
		draw_status(browser, &whole, LINES - 2);
		draw_bottom(browser, &whole, LINES - 1);
	}
	refresh();
}
