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

const char *unit_name(struct unit unit)
{
	static const char *const names[] = {
		[UNIT_COUNT] = "count",
		[UNIT_NS] = "ns",
		[UNIT_PERCENT] = "percent",
		[UNIT_NUMBER] = "number",
	};

	return unit.symbol ? unit.symbol : names[unit.kind];
}
