/* The timeline across a pane, with the marks of the time that is picked. */
#ifndef TUI_TIME_AXIS_H
#define TUI_TIME_AXIS_H

#include "tui/browser.h"

#define AXIS_LINES 2

/* Each bucket is `step` segments, and `width` cells across. */
struct time_axis {
	int x, width;
	size_t segments, step, buckets;
};

/* From column x to the canvas's edge. The timeline must have a segment. */
struct time_axis time_axis_for(const struct browser *browser, const struct canvas *canvas, int x,
			       int widest_bucket);
struct window time_axis_window(const struct browser *browser, const struct time_axis *axis,
			       size_t bucket);
/* Draws at the canvas's top. A click anywhere down to its bottom picks a bucket. */
void draw_time_axis(struct browser *browser, const struct canvas *canvas,
		    const struct time_axis *axis);
/* Left, Right and a click. `step` is that of the axis as last drawn. */
bool time_axis_act(struct browser *browser, size_t step, enum action action, size_t argument);

#endif
