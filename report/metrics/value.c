#include "report/metrics/value.h"

#include <math.h>

struct value value_real(double real)
{
	return (struct value){ .kind = isfinite(real) ? VALUE_REAL : VALUE_ABSENT, .real = real };
}

double value_number(struct value value)
{
	if (value.kind == VALUE_ABSENT)
		return NAN;
	return value.kind == VALUE_COUNT ? (double)value.count : value.real;
}

int value_compare(struct value a, struct value b)
{
	if (a.kind == VALUE_ABSENT || b.kind == VALUE_ABSENT)
		return COMPARE(a.kind != VALUE_ABSENT, b.kind != VALUE_ABSENT);
	if (a.kind == VALUE_COUNT && b.kind == VALUE_COUNT)
		return COMPARE(a.count, b.count);
	return COMPARE(value_number(a), value_number(b));
}

static int ascending(const void *a, const void *b)
{
	return value_compare(*(const struct value *)a, *(const struct value *)b);
}

struct value values_median(struct value *values, size_t count)
{
	struct value low, high, median;

	qsort(values, count, sizeof(*values), ascending);
	low = values[(count - 1) / 2];
	high = values[count / 2];
	median = value_real(value_number(low) / 2 + value_number(high) / 2);
	if (low.kind == VALUE_COUNT && high.kind == VALUE_COUNT &&
	    (high.count - low.count) % 2 == 0)
		median = (struct value){ VALUE_COUNT,
					 .count = low.count + (high.count - low.count) / 2 };
	for (size_t i = 0; i < count; i++) {
		median.bound |= values[i].bound;
		median.is_estimate |= values[i].is_estimate;
		median.missed = fmaxf(median.missed, values[i].missed);
	}
	return median;
}

const char *unit_name(struct unit unit)
{
	static const char *const names[] = {
		[UNIT_COUNT] = "count",	  [UNIT_NS] = "ns",	   [UNIT_PERCENT] = "percent",
		[UNIT_NUMBER] = "number", [UNIT_SCORE] = "number", [UNIT_SECONDS] = "s",
	};

	return unit.symbol ? unit.symbol : names[unit.kind];
}
