/* Marks along a run, so that the browser can show any stretch between two of them. */
#ifndef ACCOUNTING_TIMELINE_H
#define ACCOUNTING_TIMELINE_H

#include "report/accounting/account.h"

/* What to do when the marks outgrow their memory. */
enum timeline_policy {
	TIMELINE_NONE,
	TIMELINE_COARSEN, /* drop every other mark, and keep the whole run */
	TIMELINE_FORGET,  /* drop the oldest, and keep every interval */
};

struct timeline {
	enum timeline_policy policy;
	VEC(struct cells) marks; /* segment i runs from mark i to mark i + 1 */
	uint64_t stride;	 /* intervals in a segment */
	uint64_t forgotten;	 /* segments dropped from the start */
};

/* Call after each sample, and with `last` once more at the end of the run. */
void timeline_mark(struct timeline *timeline, const struct account *account, bool last);
void timeline_free(struct timeline *timeline);

static inline size_t timeline_segments(const struct timeline *timeline)
{
	return timeline->marks.len ? timeline->marks.len - 1 : 0;
}

/* The segments from `first` to `last`, both included. */
static inline struct window timeline_window(const struct timeline *timeline,
					    const struct account *account, size_t first,
					    size_t last)
{
	return (struct window){ &account->ledger, &timeline->marks.at[first],
				&timeline->marks.at[last + 1] };
}

#endif
