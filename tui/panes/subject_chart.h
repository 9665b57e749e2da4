/* A subject's waiting over the whole timeline. */
#ifndef TUI_PANES_SUBJECT_CHART_H
#define TUI_PANES_SUBJECT_CHART_H

#include "tui/browser.h"

struct chart_point {
	double waited_ns; /* in a second */
	enum wait_cause main_cause;
};

struct subject_chart {
	VEC(struct chart_point) points; /* by segment */
	uint64_t forgotten;		/* as in struct timeline */
	bool is_bound, is_estimate;
	size_t step; /* of its axis, as last drawn */
};

/* Brings it level with the timeline. A zeroed one is empty. The view has the subject. */
void subject_chart_update(struct subject_chart *chart, const struct browser *browser,
			  const struct view *view);
/* Draws from the canvas's top, with bars so many lines high. Gives the lines that it took. */
int draw_subject_chart(struct browser *browser, struct subject_chart *chart,
		       const struct canvas *canvas, int height);

#endif
