/* Saves the pane on top, with all its rows, as schedstats-N.txt. */
#ifndef TUI_SAVE_H
#define TUI_SAVE_H

#include "tui/browser.h"

void save_pane(struct browser *browser);

#endif
