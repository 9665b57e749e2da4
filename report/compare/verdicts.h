/* Which differences noise does not explain. */
#ifndef COMPARE_VERDICTS_H
#define COMPARE_VERDICTS_H

#include "report/compare/comparison.h"

/* With more, no p that the test can give is small enough. */
#define MOST_TESTED_PAIRS 150

/* The fewest runs a side that can be tested at this level, or NO_NUMBER_OF_RUNS. */
size_t runs_needed(double alpha);
size_t runs_to_advise(size_t needed);
/* The runs a side that suit a table with so many pairs of sides. */
size_t runs_advised(size_t pairs);
/* True if noise does not explain the difference, with no allowance for other tests. */
bool differs_alone(const struct comparison *comparison, const struct compared_row *row,
		   size_t side);
/* True if the side `high`, which may have lower bounds, is above `low` beyond noise. */
bool bounds_are_above(const struct comparison *comparison, const struct compared_row *row,
		      size_t high, size_t low);
void comparison_test(struct comparison *comparison);

#endif
