/* --fail-on: changes that make the command fail. */
#ifndef COMPARE_THRESHOLDS_H
#define COMPARE_THRESHOLDS_H

#include "report/compare/comparison.h"

/* '[LEVEL:]FIELD>N%' or '<', several with commas between. */
int comparison_add_thresholds(struct comparison *comparison, const char *text, struct error *err);
/* Before the test: finds each threshold's row, and makes it a headline that is shown. */
int comparison_mark_thresholds(struct comparison *comparison, struct error *err);
/* After the test. */
void comparison_check_thresholds(struct comparison *comparison);

#endif
