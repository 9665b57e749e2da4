/* What a command gives the browser. */
#ifndef TUI_SETUP_H
#define TUI_SETUP_H

#include "report/analysis.h"
#include "report/compare/comparison.h"

/* For `top`: adds one sample to the analysis that is being shown. */
struct tui_feed {
	int (*sample)(struct tui_feed *feed, struct error *err);
	uint64_t interval_ns;
};

enum side { SIDE_A, SIDE_B, NR_SIDES };

struct tui_setup {
	const struct analysis *analysis;
	const struct analysis *base; /* a run to compare it with, or NULL */
	/* With `base`: each side's runs, of which those two are the last, and their verdicts. */
	const struct analyses *runs;
	const struct comparison *comparison;
	const char *label, *base_label;
	const struct query *query;
	struct tui_feed *feed;	      /* NULL for a run that has ended */
	void (*give_to_user)(int fd); /* for a file that the browser has saved */
	bool color, ascii, mouse;
};

#endif
