/* Choosing another workload. Its findings and causes take a new analysis of the samples. */
#ifndef TUI_WORKLOAD_H
#define TUI_WORKLOAD_H

#include "tui/browser.h"

/* In the first column, if the row is a thread, process or cgroup of the workload. */
void draw_workload_mark(struct browser *browser, const struct canvas *canvas, int y,
			const struct row *row);
/* These two only set `wants_workload`, so that the screen can first say what goes on. */
void workload_ask_for_selected(struct browser *browser);
void workload_ask_for_given(struct browser *browser);
/* If the input cannot have that workload, a message says why, and it is no error. */
int workload_change(struct browser *browser, struct error *err);

#endif
