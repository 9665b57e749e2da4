/* The browser's state, and the panes that draw it. */
#ifndef TUI_BROWSER_H
#define TUI_BROWSER_H

#include "report/format/value_text.h"
#include "tui/actions.h"
#include "tui/canvas.h"
#include "tui/table_view.h"
#include "tui/tui.h"

/* Those before NR_TABS have a tab; the rest open over one. */
enum pane_id {
	PANE_TREE,
	PANE_DETAIL,
	PANE_HEAT,
	PANE_TIME,
	PANE_LEVELS,
	PANE_THREADS,
	PANE_NOTES,
	NR_TABS,
	PANE_HELP = NR_TABS,
	PANE_COLUMNS,
	NR_PANES
};

enum prompt { PROMPT_NONE, PROMPT_SEARCH, PROMPT_FILTER };

/* A place on screen that a click means something at. */
struct click_area {
	int y, x, end;
	enum action action;
	size_t argument;
};

/* The slices of the timeline that every pane shows, counted from the start of the run. */
struct time_range {
	enum { RANGE_ALL, RANGE_LATEST, RANGE_PICKED } kind;
	uint64_t cursor, anchor;
	bool anchored; /* moving the cursor then makes a range */
};

struct heat_cell {
	const struct row *row;
	int line, x;
};

struct browser {
	const struct tui_setup *setup;
	struct query query;
	struct view view, base_view;
	struct table_view tree, levels, threads;
	struct table_view *subject; /* whose selected row the detail is of */
	struct findings findings;
	struct notes notes;
	struct time_range range;
	struct cpuset marked; /* the CPUs of the finding or note that was chosen */

	enum pane_id pane;
	VEC(enum pane_id) pane_stack; /* what closing a pane goes back to */
	struct scroll scrolls[NR_PANES];
	enum idle_type idle_type;   /* selected in the detail */
	VEC(struct heat_cell) heat; /* as last drawn */
	size_t time_step;	    /* slices in a cell of the timeline, as last drawn */
	int page;		    /* lines of a pane */
	VEC(struct click_area) click_areas;

	enum prompt prompt;
	struct buf search, message;
	bool mouse, paused, done;
};

struct pane {
	const char *name;
	/* Draws within the canvas, and gives the lines that all of it would take. */
	int (*draw)(struct browser *browser, const struct canvas *canvas);
	/* Says whether the action meant something here. Those that do not are tried as general. */
	bool (*act)(struct browser *browser, enum action action, size_t argument);
	enum action hints[8]; /* for the bottom line */
};

extern const struct pane tree_pane, detail_pane, heat_pane, time_pane, levels_pane, threads_pane,
	notes_pane, help_pane, columns_pane;
extern const struct pane *const panes[NR_PANES];

int browser_open(struct browser *browser, const struct tui_setup *setup, struct error *err);
/* After the analysis has taken a sample. */
int browser_reload(struct browser *browser, struct error *err);
void browser_close(struct browser *browser);

/* The sheet that the pane on top is about. */
struct table_view *browser_table(struct browser *browser);
/* Opens a pane that closing will come back from. */
void browser_enter(struct browser *browser, enum pane_id pane);
/* Goes back to the pane that this one was opened from. Says whether there was one. */
bool browser_leave(struct browser *browser);
/* Shows these CPUs in the tree. */
void browser_go_to(struct browser *browser, const struct cpuset *cpus);
/* Until the next key. */
void browser_say(struct browser *browser, const char *format, ...) PRINTF(2);
void browser_add_click_area(struct browser *browser, int y, int x, int end, enum action action,
			    size_t argument);

/* The stretch as slices of the timeline as it is now. */
void range_segments(const struct browser *browser, size_t *first, size_t *last);
void range_move(struct browser *browser, long by);
void range_pick(struct browser *browser, size_t first, size_t last);
/* Makes every pane follow the stretch. */
void range_apply(struct browser *browser);

/* How far an action moves a cursor; 0 if it is no movement. */
long browser_distance(const struct browser *browser, enum action action);
/* Moving, folding and selecting in a sheet. */
bool list_act(struct browser *browser, enum action action, size_t argument);
/* Draws a row's place in its tree and its label. Gives the column after them. */
int list_draw_label(struct browser *browser, const struct canvas *canvas, int y,
		    const struct row *row, int width);
/* The room for labels, for the rows in view. */
int list_label_width(struct browser *browser, const struct canvas *canvas, int lines);
enum style change_style(struct change change);

void screen_draw(struct browser *browser);
void screen_save(struct browser *browser);
void keys_handle(struct browser *browser, uint32_t key);

#endif
