/* A histogram of waits for each member of some set, in each interval. */
#ifndef REPORT_ACCOUNTING_HISTOGRAM_LOG_H
#define REPORT_ACCOUNTING_HISTOGRAM_LOG_H

#include "lib/histogram.h"
#include "lib/map.h"
#include "report/accounting/interval_log.h"

/* An open wait counts only in a window that ends with its interval. In a longer one it has grown,
 * or ended. */
void histogram_log_add(struct interval_log *log, uint64_t member, const struct bucket_count *counts,
		       size_t len, uint64_t max, bool are_open);

/* A zeroed one is empty. */
struct histograms {
	VEC(struct histogram) all;
	struct map by_member; /* an index plus one */
};

void histograms_sum(struct histograms *sums, const struct interval_log *log,
		    const struct window *window);
/* Without the open waits, so that windows can be added up. */
void histograms_sum_ended(struct histograms *sums, const struct interval_log *log,
			  const struct window *window);
/* Gives an empty one for a member that has none. */
const struct histogram *histograms_get(const struct histograms *sums, uint64_t member);
void histograms_free(struct histograms *sums);
#define AUTO_HISTOGRAMS __attribute__((cleanup(histograms_free)))

#endif
