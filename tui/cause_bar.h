/* Each cause of waiting as a letter and a colour, and a bar of them. */
#ifndef TUI_CAUSE_BAR_H
#define TUI_CAUSE_BAR_H

#include "tui/browser.h"

/* Says what it means in the help, too. A faint one is not in reverse. */
int draw_cause(struct browser *browser, const struct canvas *canvas, int y, int x,
	       enum wait_cause cause, bool is_faint);
/* The shares of a thread, process or cgroup. Gives a bit for each cause that it drew. */
uint32_t draw_cause_bar(struct browser *browser, const struct canvas *canvas, int y, int x,
			int width, const struct scope *scope);
/* "neighbour 77%", or nothing if it never waited. */
void put_main_cause(struct buf *out, const struct scope *scope);
void draw_cause_key(struct browser *browser, const struct canvas *canvas, int y, uint32_t shown);

#endif
