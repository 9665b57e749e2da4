/* With two inputs: whose values the pane on top shows. */
#ifndef TUI_SIDES_H
#define TUI_SIDES_H

#include "tui/browser.h"

/* It is safe for a terminal, and the labels are cut to make it fit the width. */
void put_sides(struct buf *out, struct browser *browser, int width);
void draw_sides(struct browser *browser, const struct canvas *canvas, int y);

#endif
