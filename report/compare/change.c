#include "report/compare/change.h"

#include <float.h>
#include <math.h>

#define LENGTH_TOLERANCE 0.05

struct change change_between(struct value base, struct value value)
{
	const double from = value_number(base), to = value_number(value);

	if (isnan(from) || isnan(to) || base.bound || value.bound)
		return (struct change){ 0 };
	return (struct change){
		.comparable = true,
		.is_new = from == 0 && to != 0,
		.pct = value_real(from == to ? 0 : 100 * ((to - from) / fabs(from))),
	};
}

struct value change_sort_key(struct change change)
{
	return change.is_new ? value_real(DBL_MAX) : change.pct;
}

bool lengths_differ(struct value base, struct value length)
{
	return fabs(value_number(length) - value_number(base)) >
	       LENGTH_TOLERANCE * value_number(base);
}
