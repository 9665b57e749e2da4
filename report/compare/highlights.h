/* The few changes of a comparison that matter most. */
#ifndef REPORT_COMPARE_HIGHLIGHTS_H
#define REPORT_COMPARE_HIGHLIGHTS_H

#include "report/compare/comparison.h"

/* Where a side has verdicts, only what noise does not explain counts. Otherwise it takes a change
 * of this much. */
#define LEAST_UNTESTED_PCT 10

/* After the test. It adds their rows to the usual table. */
void comparison_find_highlights(struct comparison *comparison);

#endif
