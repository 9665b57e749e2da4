/*
 * Westfall and Young's step-down max-statistic permutation test, for two groups of runs.
 *
 * It relabels the runs every way (or many seeded ways) and asks how often the largest change
 * over all the measures is as large as the one seen. Whole runs are relabelled, so measures
 * that are correlated do not lower each other's significance. It assumes only that the runs are
 * exchangeable.
 */
#ifndef COMPARE_PERMUTE_H
#define COMPARE_PERMUTE_H

#include <stddef.h>

struct measure {
	const double *values; /* the first group's, then the second's */
	double p;	      /* set: adjusted for the whole family */
	int direction;	      /* set: the sign of the second group's change */
};

void permute_test(struct measure *measures, size_t count, size_t first_runs, size_t second_runs);
/* The least p that groups of these sizes can give. */
double permute_least_p(size_t first_runs, size_t second_runs);

#endif
