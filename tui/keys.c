#include "tui/keys.h"

#include <limits.h>
#include <wctype.h>

#include "tui/save.h"
#include "tui/workload.h"

#define WHEEL_LINES 3
#define LONGEST_PROMPT 100

static void pick_tab(struct browser *browser, enum pane_id tab)
{
	if (browser_why_absent(browser, tab))
		browser_say(browser, "%s", browser_why_absent(browser, tab));
	else
		browser_switch_tab(browser, tab);
}

/* The tree is never absent. */
static void step_tab(struct browser *browser, bool forward)
{
	enum pane_id tab = browser_tab(browser);

	do
		tab = (tab + (forward ? 1 : NR_TABS - 1)) % NR_TABS;
	while (browser_why_absent(browser, tab));
	browser_switch_tab(browser, tab);
}

static void toggle_help(struct browser *browser)
{
	if (browser->on_top == PANE_HELP) {
		browser_leave(browser);
		return;
	}
	/* Between the tabs and the status. */
	glossary_read_screen(&browser->glossary, browser->view.columns, 1, LINES - 2);
	browser_enter(browser, PANE_HELP);
}

static void cancel(struct browser *browser)
{
	struct table_view *tv = browser_table(browser);

	if (browser_leave(browser))
		return;
	cpuset_clear(&browser->marked);
	if (tv->filter.len) {
		tv->filter.len = 0;
		table_view_list(tv);
	} else {
		browser_set_range(
			browser,
			(struct time_range){ browser_is_live(browser) ? RANGE_LATEST : RANGE_ALL });
	}
}

static void pick_column(struct browser *browser, enum action action, size_t argument)
{
	struct table_view *tv = browser_table(browser);
	const bool is_table = browser->on_top != PANE_HEAT && browser->on_top != PANE_TIME;
	const size_t count = tv->columns.len;

	if (action == ACT_PICK_COLUMN) {
		tv->ascending = tv->sorted && tv->active == argument && !tv->ascending;
		tv->active = argument;
	} else if (tv->sorted || !is_table) {
		tv->active = (tv->active + (action == ACT_NEXT_COLUMN ? 1 : count - 1)) % count;
	}
	tv->sorted |= is_table;
	table_view_sort(tv);
}

static void change_order(struct browser *browser, enum action action)
{
	struct table_view *tv = browser_table(browser);

	if (action == ACT_BY_CHANGE && !tv->base_view) {
		browser_say(browser,
			    "Only the tree and the levels of 'schedstats browse A B' have a "
			    "change to sort by.");
		return;
	}
	tv->ascending = action == ACT_REVERSE && !tv->ascending;
	tv->by_change =
		action == ACT_BY_CHANGE ? !tv->by_change : tv->by_change && action == ACT_REVERSE;
	tv->sorted = action != ACT_UNSORT;
	table_view_sort(tv);
}

static void toggle_rates(struct browser *browser)
{
	const bool rates = !browser->tree->rates;

	if (rates && (!browser->view.account->timed ||
		      (browser->setup->base && !browser->base_view.account->timed))) {
		browser_say(browser, "The input has no clock, so rates need --hz.");
		return;
	}
	array_for_each(pane, browser->panes) {
		pane->table.rates = rates;
		pane->table.widths.len = 0;
		if (pane->type->table && !pane->table.stale)
			table_view_sort(&pane->table);
	}
}

static void search(struct browser *browser, int direction)
{
	if (browser->search.len &&
	    !table_view_search(browser_table(browser), buf_str(&browser->search), direction))
		browser_say(browser, "No match for '%s'.", buf_str(&browser->search));
}

static void change_range(struct browser *browser, enum action action)
{
	struct time_range *range = &browser->range;

	if (action == ACT_WHOLE) {
		const bool to_latest = browser_is_live(browser) && range->kind != RANGE_LATEST;

		browser_set_range(browser,
				  (struct time_range){ to_latest ? RANGE_LATEST : RANGE_ALL });
	} else if (action != ACT_RANGE) {
		browser_move_range(browser, action == ACT_LATER ? 1 : -1);
	} else if (range->anchored) {
		range->anchored = false;
	} else {
		browser_move_range(browser, 0);
		range->anchored = range->kind == RANGE_PICKED;
	}
}

static void act_anywhere(struct browser *browser, enum action action, size_t argument)
{
	switch (action) {
	case ACT_NEXT_PANE:
	case ACT_PREVIOUS_PANE:
		step_tab(browser, action == ACT_NEXT_PANE);
		break;
	case ACT_PANE:
		pick_tab(browser, argument);
		break;
	case ACT_NEXT_COLUMN:
	case ACT_PREVIOUS_COLUMN:
	case ACT_PICK_COLUMN:
		pick_column(browser, action, argument);
		break;
	case ACT_REVERSE:
	case ACT_UNSORT:
	case ACT_BY_CHANGE:
		change_order(browser, action);
		break;
	case ACT_RATES:
		toggle_rates(browser);
		break;
	case ACT_SEARCH:
		browser->search.len = 0;
		browser->prompt = PROMPT_SEARCH;
		break;
	case ACT_FILTER:
		browser->prompt = PROMPT_FILTER;
		break;
	case ACT_NEXT_MATCH:
	case ACT_PREVIOUS_MATCH:
		search(browser, action == ACT_NEXT_MATCH ? 1 : -1);
		break;
	case ACT_EARLIER:
	case ACT_LATER:
	case ACT_RANGE:
	case ACT_WHOLE:
		change_range(browser, action);
		break;
	case ACT_PAUSE:
		browser->paused = browser_is_live(browser) && !browser->paused;
		break;
	case ACT_SAVE:
		save_pane(browser);
		break;
	case ACT_MOUSE:
		terminal_set_mouse(browser->mouse = !browser->mouse);
		browser_say(browser, "The mouse is %s.", browser->mouse ? "on" : "off");
		break;
	case ACT_REDRAW:
		clearok(curscr, true);
		break;
	case ACT_HELP:
		toggle_help(browser);
		break;
	case ACT_COLUMNS:
		browser_enter(browser, PANE_COLUMNS);
		break;
	case ACT_WORKLOAD:
		workload_ask_for_selected(browser);
		break;
	case ACT_GIVEN_WORKLOAD:
		if (browser->on_top != PANE_HELP)
			workload_ask_for_given(browser);
		break;
	case ACT_BACK:
		browser_leave(browser);
		break;
	case ACT_CANCEL:
		cancel(browser);
		break;
	case ACT_CLOSE:
	case ACT_QUIT:
		browser->done = action == ACT_QUIT || !browser_leave(browser);
		break;
	default:
		break;
	}
}

static void act(struct browser *browser, enum action action, size_t argument)
{
	struct pane *pane = browser_pane(browser);

	if (!pane->type->act(browser, pane, action, argument) &&
	    !(bindings[action].group & ~pane->type->keys))
		act_anywhere(browser, action, argument);
}

static void handle_mouse(struct browser *browser, MEVENT event)
{
	for (int i = 0; event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED) && i < WHEEL_LINES; i++)
		act(browser, event.bstate & BUTTON4_PRESSED ? ACT_UP : ACT_DOWN, 0);
	/* The last that was drawn is on top. */
	for (size_t i = browser->click_areas.len; event.bstate & BUTTON1_PRESSED && i--;) {
		const struct click_area area = browser->click_areas.at[i];

		if (area.y == event.y && area.x <= event.x && event.x < area.end) {
			act(browser, area.action, area.argument);
			break;
		}
	}
}

static enum action action_of(uint32_t key)
{
	for (enum action action = 0; action < NR_ACTIONS; action++)
		array_for_each(bound, bindings[action].keys)
			if (*bound == key)
				return action;
	return ACT_NONE;
}

static void edit_prompt(struct browser *browser, uint32_t key)
{
	struct table_view *tv = browser_table(browser);
	const bool filtering = browser->prompt == PROMPT_FILTER;
	struct buf *text = filtering ? &tv->filter : &browser->search;
	char bytes[MB_LEN_MAX];
	int len;

	if (key == KEY_ESCAPE || key == CONTROL('U'))
		text->len = 0;
	while (action_of(key) == ACT_BACK && text->len && (text->at[--text->len] & 0xc0) == 0x80)
		continue;
	len = key < SPECIAL(0) && iswprint(key) && text->len < LONGEST_PROMPT
		      ? wctomb(bytes, (wchar_t)key)
		      : 0;
	buf_add(text, bytes, (size_t)MAX(len, 0));
	if (key == KEY_ESCAPE || action_of(key) == ACT_ENTER)
		browser->prompt = PROMPT_NONE;
	if (filtering)
		table_view_list(tv);
	else if (action_of(key) == ACT_ENTER)
		search(browser, 0);
}

/* As on a keyboard, 0 comes after 9. */
static size_t tab_of(uint32_t digit)
{
	return (digit - '0' + 9) % 10;
}

void keys_handle(struct browser *browser, uint32_t key)
{
	if (key == SPECIAL(KEY_RESIZE))
		return;
	if (key == SPECIAL(KEY_MOUSE)) {
		/* A press and its release can come as one key. */
		for (MEVENT event; getmouse(&event) == OK;)
			handle_mouse(browser, event);
		return;
	}
	browser->message.len = 0;
	if (browser->prompt)
		edit_prompt(browser, key);
	else if (key >= '0' && key <= '9')
		act(browser, ACT_PANE, tab_of(key));
	else
		act(browser, action_of(key), 0);
}
