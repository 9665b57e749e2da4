/* A number as it is reported: exact, a marked lower bound, or absent. */
#ifndef METRICS_VALUE_H
#define METRICS_VALUE_H

#include "report/sources/column_spec.h"

enum value_kind { VALUE_ABSENT, VALUE_COUNT, VALUE_REAL };

/* A zeroed one is absent. */
struct value {
	uint8_t kind; /* an enum value_kind */
	bool bound, is_estimate;
	float missed; /* the share of the time that a multiplexed event was not counting */
	union {
		uint64_t count;
		double real;
	};
};

struct unit {
	enum unit_kind kind;
	const char *symbol; /* such as "MiB" or "s"; mostly NULL */
};

static inline struct value value_count(uint64_t count)
{
	return (struct value){ VALUE_COUNT, .count = count };
}

/* Gives an absent value for anything that is not finite. */
struct value value_real(double real);
/* Gives NAN for an absent value. */
double value_number(struct value value);
/* Sorts absent values first. */
int value_compare(struct value a, struct value b);
/* Reorders the values, of which there must be some, and none absent. */
struct value values_median(struct value *values, size_t count);

/* "ns", "count", "percent", "number", or the symbol. */
const char *unit_name(struct unit unit);

#endif
