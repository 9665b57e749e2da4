/* The changes that matter most, in words. The names in them are as recorded. */
#ifndef REPORT_FORMAT_DIFF_SUMMARY_H
#define REPORT_FORMAT_DIFF_SUMMARY_H

#include "report/compare/comparison.h"

/* A sentence or two, which also say whether the changes were tested. */
void put_diff_summary(struct buf *out, const struct comparison *comparison);
/* "waiting +30%, idle pulls at MC -21%", less those whose keys are in `shown`, which may be NULL.
 */
void put_highlights(struct buf *out, const struct comparison *comparison, size_t side, size_t most,
		    const struct strings *shown);

#endif
