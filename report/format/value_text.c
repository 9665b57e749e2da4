#include "report/format/value_text.h"

#include <math.h>
#include <stdio.h>

#include "lib/human.h"

#define SYMBOL_WIDTH 12
#define SIGNIFICANT_DIGITS 15

static struct human number_text(struct unit unit, struct value value, enum precision precision)
{
	const double number = value_number(value);
	const bool whole =
		value.kind == VALUE_COUNT || (unit.kind == UNIT_COUNT && number >= 0 &&
					      number < 0x1p63 && number == floor(number));

	if (unit.kind == UNIT_NS && (precision != PRECISION_EXACT || !whole))
		return human_time(number);
	if (unit.kind == UNIT_SECONDS)
		return human_time(number * NS_PER_SECOND);
	if (unit.kind == UNIT_SCORE)
		return human_precise(number);
	if (unit.kind == UNIT_PERCENT)
		return human_percent(number);
	if (!whole || (precision == PRECISION_SHORT && number >= 1e6))
		return human_real(number);
	return human_count(value.kind == VALUE_COUNT ? value.count : (uint64_t)number);
}

struct cell_text value_text(struct unit unit, struct value value, enum precision precision)
{
	struct cell_text cell;
	char *end = cell.text;

	if (value.kind == VALUE_ABSENT)
		return (struct cell_text){ "-" };
	end = stpcpy(end, value.is_estimate ? "~" : value.bound ? ">=" : "");
	end = stpcpy(end, number_text(unit, value, precision).text);
	if (unit.symbol) {
		AUTO_BUF struct buf symbol = { 0 };

		text_put_safe(&symbol, unit.symbol, true);
		text_shorten(&symbol, 0, SYMBOL_WIDTH);
		end = stpcpy(stpcpy(end, " "), buf_str(&symbol));
	}
	if (value.missed > 0)
		sprintf(end, " (%.8s)", human_percent(100 * (1 - (double)value.missed)).text);
	return cell;
}

struct cell_text change_text(struct change difference)
{
	const double change = value_number(difference.pct);
	struct cell_text cell = { "" };

	if (difference.is_new)
		strcpy(cell.text, "new");
	else if (change == 0)
		strcpy(cell.text, "0%");
	else if (change >= 99850)
		strcpy(cell.text, ">x999");
	else if (change >= 900)
		snprintf(cell.text, sizeof(cell.text), "x%s", human_real(change / 100 + 1).text);
	else if (!isnan(change))
		snprintf(cell.text, sizeof(cell.text), "%+.*f%%",
			 fabs(change) < 0.05
				 ? 2
				 : fabs(change) < 9.95 || (change < -99 && change > -100),
			 change > -100 ? fmax(change, -99.9) : change);
	return cell;
}

void put_plain_value(struct buf *out, struct value value)
{
	const double size = fabs(value_number(value));

	if (value.kind == VALUE_COUNT) {
		buf_put_u64(out, value.count);
	} else if (size == floor(size) && size < 0x1p63) {
		buf_fill(out, '-', value.real < 0);
		buf_put_u64(out, (uint64_t)size);
	} else if (value.kind == VALUE_REAL) {
		const int decimals = SIGNIFICANT_DIGITS - 1 - (int)floor(log10(size));

		buf_printf(out, "%.*f", MAX(decimals, 1), value.real);
		while (*vec_last(out) == '0' && out->at[out->len - 2] != '.')
			out->len--;
	}
}

void put_column_title(struct buf *out, const struct column *column, bool ascii, size_t width)
{
	const size_t start = out->len;

	text_put_safe(out, column->title, ascii);
	text_shorten(out, start, width);
}
