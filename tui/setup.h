/* What a command gives the browser. */
#ifndef TUI_SETUP_H
#define TUI_SETUP_H

#include "report/analysis.h"
#include "report/compare/comparison.h"

enum side { SIDE_A, SIDE_B, NR_SIDES };

struct tui_setup {
	const struct analysis *analysis;
	const struct analysis *base; /* a run to compare it with, or NULL */
	/* With `base`: each side's runs, of which those two are the last, and their verdicts. */
	const struct analyses *runs;
	const struct comparison *comparison;
	const char *label, *base_label;
	const struct query *query;
	const struct thread_query *given_workload; /* by the command line */
	/* Analyses the same samples again, and replaces all of the above; or fails, and keeps it.
	 */
	int (*set_workload)(struct tui_setup *setup, const struct thread_query *workload,
			    struct error *err);
	/* For `top`: adds one sample to the analysis. NULL for a run that has ended. */
	int (*take_sample)(struct tui_setup *setup, struct error *err);
	uint64_t interval_ns;
	void (*give_to_user)(int fd); /* for a file that the browser has saved */
	bool color, ascii, mouse;
};

#endif
