/* One view of the browser: how it draws, what keys do in it, and the state that is its own. */
#ifndef TUI_PANE_H
#define TUI_PANE_H

#include "tui/actions.h"
#include "tui/canvas.h"
#include "tui/table_view.h"

/* Those before NR_TABS have a tab; the rest open over one. panes/table.c gives each its type. */
enum pane_id {
	PANE_TREE,
	PANE_PROCESSES,
	PANE_HEAT,
	PANE_TIME,
	PANE_LEVELS,
	PANE_THREADS,
	PANE_NOTES,
	PANE_CGROUPS,
	PANE_WAITS,
	PANE_MOVES,
	NR_TABS,
	PANE_DETAIL = NR_TABS,
	PANE_SUBJECT,
	PANE_HELP,
	PANE_COLUMNS,
	NR_PANES
};

struct browser;

struct pane {
	const struct pane_type *type;
	struct table_view table; /* if its type lists one */
	struct scroll scroll;	 /* if it does not */
	void *state;		 /* `state_size` bytes, zeroed at first */
};

/* With two inputs. */
enum whose_values { OF_LAST_RUN_OF_B, OF_B_AGAINST_A, OF_A_AND_B };

struct pane_type {
	const char *name;
	const struct table_kind *table; /* that it lists, or NULL */
	size_t state_size;
	enum whose_values whose;
	unsigned keys;				/* of enum key_group */
	const char *enter_help, *sideways_help; /* NULL if Enter, or Left and Right, do nothing */
	bool outlasts_samples;			/* its state is not released when `top` takes one */
	bool fills_screen; /* its layout depends on the height, so it is saved at the screen's */

	/* Optional. Says why the input cannot have it, and so it has no tab; or gives NULL. */
	const char *(*why_absent)(const struct browser *browser);
	/* Draws within the canvas, and gives the lines that all of it would take. */
	int (*draw)(struct browser *browser, struct pane *pane, const struct canvas *canvas);
	/* Returns false if the action means nothing here. It is then tried as a general one. */
	bool (*act)(struct browser *browser, struct pane *pane, enum action action,
		    size_t argument);
	/*
	 * Optional. Frees what its state points to, which it must then do without until it draws.
	 */
	void (*release)(struct pane *pane);
	enum action hints[8]; /* for the bottom line */
};

#endif
