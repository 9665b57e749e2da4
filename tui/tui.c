#include "tui/tui.h"

#include "tui/keys.h"
#include "tui/panes/table.h"
#include "tui/screen.h"
#include "tui/workload.h"

/* A tree of up to this many screens starts unfolded. */
#define UNFOLDED_SCREENS 2

static int take_sample(struct browser *browser, struct error *err)
{
	struct tui_setup *setup = browser->setup;

	return setup->take_sample(setup, err) < 0 ? -1 : browser_reload(browser, err);
}

/* Sleeps between keys and samples, so that an idle browser costs nothing. */
static int serve(struct browser *browser, struct error *err)
{
	const uint64_t interval_ns = browser->setup->interval_ns;
	const uint64_t start = monotonic_ns();
	uint64_t due = browser_is_live(browser) ? start + interval_ns : NO_DEADLINE;

	screen_draw(browser);
	while (!browser->done) {
		const uint32_t key = terminal_key();
		const uint64_t now = monotonic_ns();
		const bool sampling = browser_is_live(browser) && !browser->paused;
		const bool is_due = sampling && now >= due;
		int signal;

		if (key)
			keys_handle(browser, key);
		if (browser->wants_workload) {
			screen_draw(browser); /* it says what takes the time */
			if (workload_change(browser, err) < 0)
				return -1;
		}
		if (is_due) {
			if (take_sample(browser, err) < 0)
				return -1;
			due = next_on_schedule(start, interval_ns, now);
		}
		if (key || is_due)
			screen_draw(browser);
		/*
		 * ncurses may hold more keys, so after one we check for signals but do not sleep.
		 */
		signal = terminal_wait(key ? 0 : sampling ? due : NO_DEADLINE);
		if (signal)
			return signal;
	}
	return 0;
}

int tui_check_terminal(struct error *err)
{
	return terminal_check(err);
}

int tui_run(struct tui_setup *setup, struct error *err)
{
	struct browser browser;
	int status = browser_open(&browser, setup, pane_types, err);

	if (status == 0)
		status = terminal_open(setup->mouse, err);
	if (status == 0) {
		canvas_init_styles(setup->color);
		table_view_fold_to_fit(browser.tree, UNFOLDED_SCREENS * (size_t)LINES);
		status = serve(&browser, err);
		terminal_close();
	}
	browser_close(&browser);
	return status;
}
