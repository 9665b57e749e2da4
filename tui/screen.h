/* The whole screen: the tabs, the pane on top, the status and the keys. */
#ifndef TUI_SCREEN_H
#define TUI_SCREEN_H

#include "tui/browser.h"

bool screen_is_too_small(void);
void screen_draw(struct browser *browser);
/* The time in view, the filter and the input, as the status line has them. */
void screen_put_status(struct buf *out, struct browser *browser);

#endif
