/* The built-in metrics. A new one is a row in metrics.c and nothing more. */
#ifndef METRICS_BUILTIN_H
#define METRICS_BUILTIN_H

#include <stddef.h>

enum unit { UNIT_COUNT, UNIT_NS, UNIT_PERCENT, UNIT_NUMBER };

struct metric {
	const char *key, *title;
	enum unit unit;
	const char *per; /* its denominator */
	const char *formula, *help;
};

extern const struct metric metrics[];
extern const size_t nr_metrics;

#endif
