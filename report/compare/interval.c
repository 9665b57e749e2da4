/*
 * Yuen's interval for trimmed means. Unlike the permutation test, it allows for one side being
 * noisier. It is taken on logarithms, because the noise is proportional. Where there are zeros or
 * negative values, Fieller's theorem gives the interval of the ratio.
 */
#include "report/compare/interval.h"

#include <math.h>

/* For every so many runs, the highest and the lowest are trimmed. */
#define RUNS_A_TRIM 6

struct estimate {
	double mean, variance; /* the second is of the mean */
	double freedom;
};

/* Student's t at 97.5%. Its logarithm is nearly linear in 1 / freedom between these. */
static double t_quantile(double freedom)
{
	static const struct {
		double freedom, t;
	} known[] = { { 1, 12.706 }, { 1.5, 6.017 }, { 2, 4.303 },  { 3, 3.182 },
		      { 5, 2.571 },  { 10, 2.228 },  { 30, 2.042 }, { INFINITY, 1.960 } };
	size_t i = 0;

	while (i + 2 < ARRAY_SIZE(known) && freedom > known[i + 1].freedom)
		i++;
	return known[i].t * pow(known[i + 1].t / known[i].t,
				(1 / known[i].freedom - 1 / freedom) /
					(1 / known[i].freedom - 1 / known[i + 1].freedom));
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* Sorted, with each value that is trimmed replaced by the nearest that is kept. */
static double *winsorize(const double *values, size_t runs)
{
	double *sorted = xmemdup(values, runs, sizeof(*values));
	const size_t trimmed = runs / RUNS_A_TRIM;

	qsort(sorted, runs, sizeof(*sorted), ascending);
	for (size_t i = 0; i < trimmed; i++) {
		sorted[i] = sorted[trimmed];
		sorted[runs - 1 - i] = sorted[runs - 1 - trimmed];
	}
	return sorted;
}

/* Sums are taken from the least value, so that equal values have no variance at all. */
static struct estimate estimate(const double *winsorized, size_t runs)
{
	const size_t trimmed = runs / RUNS_A_TRIM;
	const double kept = (double)(runs - 2 * trimmed), least = winsorized[0];
	double sum = 0, kept_sum = 0, squares = 0;

	for (size_t i = 0; i < runs; i++) {
		sum += winsorized[i] - least;
		kept_sum += i >= trimmed && i < runs - trimmed ? winsorized[i] - least : 0;
	}
	for (size_t i = 0; i < runs; i++)
		squares += pow(winsorized[i] - least - sum / (double)runs, 2);
	return (struct estimate){ least + kept_sum / kept, squares / (kept * (kept - 1)),
				  kept - 1 };
}

/* With Welch's degrees of freedom, for `other` less `weight` times `base`. */
static double t_for(struct estimate base, double weight, struct estimate other)
{
	const double own = weight * weight * base.variance;
	const double share = own + other.variance > 0 ? own / (own + other.variance) : 1;

	return t_quantile(1 / (pow(share, 2) / base.freedom + pow(1 - share, 2) / other.freedom));
}

static struct change_interval of_logarithms(struct estimate base, struct estimate other)
{
	const double margin = t_for(base, 1, other) * sqrt(base.variance + other.variance);

	return (struct change_interval){ value_real(100 * expm1(other.mean - base.mean - margin)),
					 value_real(100 * expm1(other.mean - base.mean + margin)) };
}

static struct change_interval of_ratio(struct estimate base, struct estimate other)
{
	const double t = base.mean == 0 ? 0 : t_for(base, other.mean / base.mean, other);
	const double divisor = base.mean * base.mean - t * t * base.variance;
	double change, margin;

	if (!(divisor > 0))
		return (struct change_interval){ 0 };
	change = copysign(1, base.mean) * (base.mean * other.mean / divisor - 1);
	margin = t * sqrt(divisor * other.variance + other.mean * other.mean * base.variance) /
		 divisor;
	return (struct change_interval){ value_real(100 * (change - margin)),
					 value_real(100 * (change + margin)) };
}

struct change_interval interval_of_change(const double *base, size_t base_runs, const double *other,
					  size_t other_runs)
{
	AUTO_FREE double *first = winsorize(base, base_runs),
			 *second = winsorize(other, other_runs);
	const bool are_positive = first[0] > 0 && second[0] > 0;
	struct change_interval interval;

	for (size_t i = 0; are_positive && i < base_runs; i++)
		first[i] = log(first[i]);
	for (size_t i = 0; are_positive && i < other_runs; i++)
		second[i] = log(second[i]);
	interval = (are_positive ? of_logarithms : of_ratio)(estimate(first, base_runs),
							     estimate(second, other_runs));
	if (interval.low.kind == VALUE_ABSENT || interval.high.kind == VALUE_ABSENT)
		return (struct change_interval){ .is_unbounded = true };
	/* A count cannot fall by more than all of it. */
	if (!are_positive && first[0] >= 0 && second[0] >= 0)
		interval.low.real = fmax(interval.low.real, -100);
	return interval;
}
