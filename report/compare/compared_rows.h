/* Matches the runs' levels and fields, and gives each row its medians and their changes. */
#ifndef COMPARE_COMPARED_ROWS_H
#define COMPARE_COMPARED_ROWS_H

#include "report/compare/comparison.h"

void comparison_make_rows(struct comparison *comparison);

#endif
