/* A histogram of waits, a line for each power of two. */
#ifndef TUI_WAIT_HISTOGRAM_H
#define TUI_WAIT_HISTOGRAM_H

#include "lib/histogram.h"
#include "tui/canvas.h"
#include "tui/glossary.h"

/* For the help. */
extern const struct term histogram_term;

/* From column x to the canvas's edge. Joins lines until it fits, and gives how many it took. */
int draw_histogram(const struct canvas *canvas, int y, int x, int most_lines,
		   const struct histogram *histogram, bool is_bound);

#endif
