#include "report/accounting/timeline.h"

#define MARK_BUDGET ((size_t)128 << 20)
/* A large ledger may take three budgets to have so many, and has the fewest in any case. */
#define ENOUGH_MARKS 16
#define FEWEST_MARKS 4

static const size_t most_marks[] = { [TIMELINE_COARSEN] = 4096, [TIMELINE_FORGET] = 601 };

static void coarsen(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->marks.len; i++) {
		if (i % 2)
			vec_free(&timeline->marks.at[i]);
		else
			timeline->marks.at[i / 2] = timeline->marks.at[i];
	}
	timeline->marks.len = (timeline->marks.len + 1) / 2;
	timeline->stride *= 2;
}

static void forget(struct timeline *timeline)
{
	vec_free(&timeline->marks.at[0]);
	memmove(timeline->marks.at, timeline->marks.at + 1,
		--timeline->marks.len * sizeof(*timeline->marks.at));
	timeline->forgotten++;
}

void timeline_mark(struct timeline *timeline, const struct account *account, bool last)
{
	const struct cells *cells = &account->ledger.cells;
	const uint64_t intervals = cells->at[CELL_INTERVALS];
	const bool live = timeline->policy == TIMELINE_FORGET;
	const size_t in_budget = MARK_BUDGET / (cells->len * sizeof(*cells->at));
	const size_t fewest = MAX(MIN(3 * in_budget, ENOUGH_MARKS), FEWEST_MARKS);
	const size_t room = MIN(MAX(in_budget, fewest), most_marks[timeline->policy]);

	timeline->stride = MAX(timeline->stride, 1);
	if (timeline->policy == TIMELINE_NONE || (!last && intervals % timeline->stride) ||
	    (timeline->marks.len && vec_last(&timeline->marks)->at[CELL_INTERVALS] == intervals))
		return;
	cells_copy(vec_add(&timeline->marks), cells);
	while (!last && timeline->marks.len > room)
		(live ? forget : coarsen)(timeline);
}

void timeline_free(struct timeline *timeline)
{
	vec_for_each(mark, &timeline->marks)
		vec_free(mark);
	vec_free(&timeline->marks);
}
