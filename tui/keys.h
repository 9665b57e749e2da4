/* From keys and clicks to actions, and the actions that mean the same in every pane. */
#ifndef TUI_KEYS_H
#define TUI_KEYS_H

#include "tui/browser.h"

void keys_handle(struct browser *browser, uint32_t key);

#endif
