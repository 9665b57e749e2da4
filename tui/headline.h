/* The answer first: the verdict and the first finding, in a box above each list. */
#ifndef TUI_HEADLINE_H
#define TUI_HEADLINE_H

#include "tui/browser.h"

/* Draws from the canvas's top, and gives its lines. They are as many whatever time is in view. */
int draw_headline(struct browser *browser, const struct canvas *canvas);

#endif
