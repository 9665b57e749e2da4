/* How one value differs from another. */
#ifndef COMPARE_CHANGE_H
#define COMPARE_CHANGE_H

#include "report/metrics/value.h"

struct change {
	bool comparable; /* both values are exact */
	bool is_new;	 /* it was 0, and is not now */
	struct value pct;
};

struct change change_between(struct value base, struct value value);
/* Something to sort by: a new value is the largest change of all. */
struct value change_sort_key(struct change change);
/* True if totals would mislead, so that rates should be shown. */
bool lengths_differ(struct value base, struct value length);

#endif
