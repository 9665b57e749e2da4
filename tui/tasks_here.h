/* A short list of who ran and who waited on some CPUs. */
#ifndef TUI_TASKS_HERE_H
#define TUI_TASKS_HERE_H

#include "tui/browser.h"
#include "tui/canvas.h"

/* Draws from the canvas's top, in at most `lines`. Gives the lines that it took; 0 if there is
 * nobody. */
int draw_tasks_here(struct browser *browser, const struct canvas *canvas, const struct scope *scope,
		    int lines);

#endif
