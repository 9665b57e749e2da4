/* The state that the panes share: the run, the time in view, and which pane is on top. */
#ifndef TUI_BROWSER_H
#define TUI_BROWSER_H

#include "report/report.h"
#include "report/tables/thread_list.h"
#include "tui/glossary.h"
#include "tui/pane.h"
#include "tui/setup.h"
#include "tui/time_range.h"

enum prompt { PROMPT_NONE, PROMPT_SEARCH, PROMPT_FILTER };

/* A place on screen where a click means something. */
struct click_area {
	int y, x, end;
	enum action action;
	size_t argument;
};

struct opened_subject {
	struct subject subject; /* it owns the path */
	char *label;
};

struct browser {
	struct tui_setup *setup;
	struct query query;
	struct view view, base_view;
	struct side_runs side_runs;
	struct table tasks; /* of the time in view; see browser_tasks() */
	bool has_tasks;
	struct report report; /* likewise */
	uint64_t changes;     /* of the time in view, or of the analysis */
	struct time_range range;
	struct cpuset marked; /* the CPUs of the finding or note that was chosen */

	struct pane panes[NR_PANES];
	enum pane_id on_top;
	VEC(enum pane_id) pane_stack; /* what closing a pane goes back to */
	struct table_view *tree; /* the tree pane's, which the heat map and the timeline show too */
	VEC(struct opened_subject) subjects; /* the subject pane shows the last */
	int page;			     /* lines of a pane */
	VEC(struct click_area) click_areas;
	struct glossary glossary; /* of what was last drawn under the help */

	enum prompt prompt;
	struct buf search, message;
	bool mouse, paused, done;
	/* A key has asked for this workload. It owns the path. */
	bool wants_workload;
	struct thread_query wanted_workload;
};

/* `types` has one for each pane_id. Close the browser even if this fails. */
int browser_open(struct browser *browser, struct tui_setup *setup,
		 const struct pane_type *const *types, struct error *err);
/* After the analysis has taken a sample. */
int browser_reload(struct browser *browser, struct error *err);
/* Before and after the analysis is replaced. Nothing may be drawn in between. */
void browser_detach(struct browser *browser);
int browser_attach(struct browser *browser, struct error *err);
void browser_close(struct browser *browser);

static inline struct pane *browser_pane(struct browser *browser)
{
	return &browser->panes[browser->on_top];
}

static inline const struct timeline *browser_timeline(const struct browser *browser)
{
	return &browser->setup->analysis->timeline;
}

static inline bool browser_is_live(const struct browser *browser)
{
	return browser->setup->take_sample;
}

/* True if there is more than one interval to pick from, or will be. */
static inline bool browser_has_intervals(const struct browser *browser)
{
	return timeline_segments(browser_timeline(browser)) > 1 || browser_is_live(browser);
}

/* The pane on top, or the one with a tab that it was opened from. */
static inline enum pane_id browser_tab(const struct browser *browser)
{
	return browser->pane_stack.len ? browser->pane_stack.at[0] : browser->on_top;
}

/* Gives NULL if the pane has a tab. */
const char *browser_why_absent(const struct browser *browser, enum pane_id tab);
/* The `why_absent` of a pane that needs a trace. */
const char *why_no_trace(const struct browser *browser);
/* True if the action does something in such a pane, with this input. */
bool browser_offers(const struct browser *browser, const struct pane_type *type,
		    enum action action);
/* The table that the pane on top is about, up to date. */
struct table_view *browser_table(struct browser *browser);
/* What the threads did in the time in view. */
const struct thread_list *browser_tasks(struct browser *browser);
/* Opens a pane that closing will come back from. */
void browser_enter(struct browser *browser, enum pane_id pane);
/* Opens the subject pane on the row's tasks. Returns false if it has none. */
bool browser_enter_subject(struct browser *browser, const struct row *row);
void browser_switch_tab(struct browser *browser, enum pane_id tab);
/* Goes back to the pane that this one was opened from. Returns false if there is none. */
bool browser_leave(struct browser *browser);
/* Shows these CPUs in the tree. */
void browser_go_to(struct browser *browser, const struct cpuset *cpus);
/* Shows a message until the next key. */
void browser_say(struct browser *browser, const char *format, ...) PRINTF(2);
void browser_add_click_area(struct browser *browser, int y, int x, int end, enum action action,
			    size_t argument);
/* How far an action moves a cursor; 0 if it is no movement. */
long browser_distance(const struct browser *browser, enum action action);

/* Each changes the time that every pane shows. */
void browser_set_range(struct browser *browser, struct time_range range);
void browser_pick_range(struct browser *browser, size_t first, size_t last);
/* The segments that have this time, in nanoseconds since the run's start. */
void browser_pick_time(struct browser *browser, uint64_t start_ns, uint64_t end_ns);
void browser_move_range(struct browser *browser, long by);

#endif
