/* The browser. It draws report's tables, and does no arithmetic on counters itself. */
#ifndef TUI_TUI_H
#define TUI_TUI_H

#include "tui/setup.h"

/* Says why the browser cannot run here, so that nothing need be loaded first. */
int tui_check_terminal(struct error *err);
/* Gives 0 when the user quits, the number of a signal that ended it, or -1. */
int tui_run(struct tui_setup *setup, struct error *err);

#endif
