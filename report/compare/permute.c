#include "report/compare/permute.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/mem.h"

#define MOST_EXACT 13000 /* eight runs a side */
#define RANDOM_ROUNDS 4999
#define TIE 1e-9
#define WINSORIZE_FROM_RUNS 10

struct test {
	size_t runs, picked; /* the first `picked` of `order` are relabelled as the second group */
	size_t *order;
	double *standardised; /* `runs` for each measure */
	struct ranked {
		size_t measure;
		double seen;
		uint64_t reached;
	} * ranked; /* the least change first */
	size_t count;
	uint64_t rounds;
};

static double count_labellings(size_t runs, size_t picked)
{
	double count = 1;

	for (size_t i = 1; i <= picked; i++)
		count = count * (double)(runs - picked + i) / (double)i;
	return round(count);
}

double permute_least_p(size_t first_runs, size_t second_runs)
{
	const double count = count_labellings(first_runs + second_runs, second_runs);

	/* Equal groups can swap labels and show the same change. */
	return count > MOST_EXACT ? 1.0 / (RANDOM_ROUNDS + 1)
				  : (1 + (first_runs == second_runs)) / count;
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/*
 * Takes logarithms, because the noise is proportional. With ten or more runs, the highest and the
 * lowest are winsorized, because one bad run is common. The result is scaled to mean 0 and length
 * 1, so that a group's sum orders the labellings as Student's t does. No step looks at the labels,
 * which keeps the test exact.
 */
static void standardise(double *standardised, const double *values, size_t runs)
{
	AUTO_FREE double *sorted = xmemdup(values, runs, sizeof(*values));
	const size_t clipped = runs >= WINSORIZE_FROM_RUNS;
	double low, high, mean = 0, length = 0;

	qsort(sorted, runs, sizeof(*sorted), ascending);
	low = sorted[clipped];
	high = sorted[runs - 1 - clipped];
	for (size_t i = 0; i < runs; i++) {
		standardised[i] = fmin(fmax(values[i], low), high) - low;
		if (low >= 0 && high > 0)
			standardised[i] = log1p(standardised[i] / (low + high / 100));
		mean += standardised[i] / (double)runs;
	}
	for (size_t i = 0; i < runs; i++)
		length = hypot(length, standardised[i] - mean);
	for (size_t i = 0; i < runs; i++)
		standardised[i] = length > 0 ? (standardised[i] - mean) / length : 0;
}

static double change(const struct test *test, size_t measure)
{
	const double *standardised = &test->standardised[measure * test->runs];
	double sum = 0;

	for (size_t i = 0; i < test->picked; i++)
		sum += standardised[test->order[i]];
	return sum;
}

static void try_labelling(struct test *test)
{
	double largest = 0;

	for (size_t i = 0; i < test->count; i++) {
		largest = fmax(largest, fabs(change(test, test->ranked[i].measure)));
		test->ranked[i].reached += largest >= test->ranked[i].seen - TIE;
	}
	test->rounds++;
}

static void try_every_labelling(struct test *test, size_t place, size_t from)
{
	if (place == test->picked) {
		try_labelling(test);
		return;
	}
	for (size_t run = from; run + test->picked - place <= test->runs; run++) {
		test->order[place] = run;
		try_every_labelling(test, place + 1, run + 1);
	}
}

/* The true labels count as one round. The seed is fixed, so that a diff can be repeated. */
static void try_random_labellings(struct test *test)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t round = 0; round <= RANDOM_ROUNDS; round++) {
		try_labelling(test);
		for (size_t i = 0; i < test->picked; i++) {
			const size_t j = i + (size_t)(erand48(seed) * (double)(test->runs - i));
			const size_t run = test->order[j];

			test->order[j] = test->order[i];
			test->order[i] = run;
		}
	}
}

static int least_change_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->seen != b->seen ? COMPARE(a->seen, b->seen) : COMPARE(a->measure, b->measure);
}

void permute_test(struct measure *measures, size_t count, size_t first_runs, size_t second_runs)
{
	const size_t runs = first_runs + second_runs;
	AUTO_FREE size_t *order = xcalloc(runs, sizeof(*order));
	AUTO_FREE double *standardised = xcalloc(count * runs, sizeof(*standardised));
	AUTO_FREE struct ranked *ranked = xcalloc(count, sizeof(*ranked));
	struct test test = { runs, second_runs, order, standardised, ranked, count };
	double p = 0;

	for (size_t i = 0; i < runs; i++)
		order[i] = (first_runs + i) % runs;
	for (size_t i = 0; i < count; i++) {
		standardise(&standardised[i * runs], measures[i].values, runs);
		ranked[i] = (struct ranked){ i, fabs(change(&test, i)) };
		measures[i].direction = COMPARE(change(&test, i), 0);
	}
	qsort(ranked, count, sizeof(*ranked), least_change_first);

	if (count_labellings(runs, second_runs) > MOST_EXACT)
		try_random_labellings(&test);
	else
		try_every_labelling(&test, 0, 0);
	for (size_t i = count; i--;) {
		p = fmax(p, (double)ranked[i].reached / (double)test.rounds);
		measures[ranked[i].measure].p = p;
	}
}
