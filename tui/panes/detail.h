/* What other panes show of a row, where they have room. */
#ifndef TUI_PANES_DETAIL_H
#define TUI_PANES_DETAIL_H

#include "tui/browser.h"
#include "tui/canvas.h"

/* Draws as much of the selected row's detail as the canvas holds. None of it takes clicks. */
void draw_detail_preview(struct browser *browser, const struct canvas *canvas);

#endif
