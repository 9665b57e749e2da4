/* What keys do. One table gives the bindings, the help and the bottom line. */
#ifndef TUI_ACTIONS_H
#define TUI_ACTIONS_H

#include <stdint.h>

enum action {
	ACT_NONE,
	ACT_UP,
	ACT_DOWN,
	ACT_PAGE_UP,
	ACT_PAGE_DOWN,
	ACT_HOME,
	ACT_END,
	ACT_LEFT,
	ACT_RIGHT,
	ACT_ENTER,
	ACT_BACK,
	ACT_FOLD,
	ACT_UNFOLD,
	ACT_TOGGLE,
	ACT_DEPTH,
	ACT_NEXT_PANE,
	ACT_PREVIOUS_PANE,
	ACT_PANE,
	ACT_NEXT_COLUMN,
	ACT_PREVIOUS_COLUMN,
	ACT_REVERSE,
	ACT_UNSORT,
	ACT_BY_CHANGE,
	ACT_COLUMNS,
	ACT_RATES,
	ACT_SEARCH,
	ACT_NEXT_MATCH,
	ACT_PREVIOUS_MATCH,
	ACT_FILTER,
	ACT_EARLIER,
	ACT_LATER,
	ACT_RANGE,
	ACT_WHOLE,
	ACT_PAUSE,
	ACT_SAVE,
	ACT_MOUSE,
	ACT_REDRAW,
	ACT_HELP,
	ACT_CANCEL,
	ACT_CLOSE,
	ACT_QUIT,
	/* Only the mouse makes these, each with an argument. */
	ACT_PICK_LINE,
	ACT_PICK_COLUMN,
	ACT_PICK_SEGMENT,
	NR_ACTIONS
};

struct binding {
	uint32_t keys[3];
	const char *keys_text, *help; /* NULL where the line before covers it */
	const char *hint;	      /* "key word", for the bottom line */
};

extern const struct binding bindings[NR_ACTIONS];

#endif
