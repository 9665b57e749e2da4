/* The values of one table's rows in the other runs of its side, and so their medians. */
#ifndef REPORT_COMPARE_REPEATS_H
#define REPORT_COMPARE_REPEATS_H

#include "report/compare/pairing.h"

/* One more run: its own table, and which of its rows are which. */
struct repeat {
	const struct view *view;
	struct table table;
	struct pairing pairing;
};

struct repeats {
	struct repeat *at;
	size_t len, cap;
};

/* `own` is the row's value in its own run. */
struct value repeats_median(const struct repeats *repeats, const struct row *row, const char *key,
			    struct value own);
void repeats_free(struct repeats *repeats);

#endif
