/* The browser. It draws report's tables, and does no arithmetic on counters itself. */
#ifndef TUI_TUI_H
#define TUI_TUI_H

#include "report/analysis.h"

/* For `top`: adds one sample to the analysis that is being shown. */
struct tui_feed {
	int (*sample)(struct tui_feed *feed, struct error *err);
	uint64_t interval_ns;
};

struct tui_setup {
	const struct analysis *analysis;
	const struct analysis *base; /* a run to compare it with, or NULL */
	const char *label, *base_label;
	const struct query *query;
	struct tui_feed *feed; /* NULL for a run that has ended */
	bool color, ascii, mouse;
};

/* Says why the browser cannot run here, so that nothing need be loaded first. */
int tui_check_terminal(struct error *err);
/* Gives 0 when the user quits, the number of a signal that ended it, or -1. */
int tui_run(const struct tui_setup *setup, struct error *err);

#endif
