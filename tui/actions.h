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
	ACT_WORKLOAD,
	ACT_GIVEN_WORKLOAD,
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

/* As bits: the keys that only some panes have. */
enum key_group {
	KEYS_MOVE = 1 << 0,
	KEYS_FOLD = 1 << 1,
	KEYS_COLUMNS = 1 << 2,
	KEYS_ORDER = 1 << 3,
	KEYS_RATES = 1 << 4,
	KEYS_SEARCH = 1 << 5,
	KEYS_FILTER = 1 << 6,
	KEYS_TIME = 1 << 7,
	KEYS_WORKLOAD = 1 << 8,
	KEYS_LIST = KEYS_MOVE | KEYS_COLUMNS | KEYS_ORDER | KEYS_RATES | KEYS_SEARCH | KEYS_FILTER |
		    KEYS_TIME
};

struct binding {
	enum key_group group; /* 0 for a key of every pane */
	uint32_t keys[3];
	const char *keys_text, *help; /* NULL where the line before, or the pane, has it */
	const char *hint;	      /* "key word", for the bottom line */
};

extern const struct binding bindings[NR_ACTIONS];

#endif
