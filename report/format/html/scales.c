#include "report/format/html/scales.h"

#include <stdio.h>

#include "report/format/html/page.h"

#define WAITING_STEPS                                            \
	UNIT_NUMBER, 'w', { 0.01, 0.03, 0.1, 0.3, 1, 3 },        \
	{                                                        \
		"<0.01", "0.01", "0.03", "0.1", "0.3", "1", "3+" \
	}
#define BUSY_STEPS                                              \
	UNIT_PERCENT, 'b', { 3, 20, 40, 60, 80, 97 },           \
	{                                                       \
		"<3%", "3%", "20%", "40%", "60%", "80%", "97%+" \
	}

const struct scale waiting_scale = { "Tasks waiting, for each CPU", "waiting", WAITING_STEPS };
/* It needs no clock. */
const struct scale waited_by_ran_scale = { "Time waited, divided by time run", "", WAITING_STEPS };
const struct scale busy_scale = { "Time busy", "busy", BUSY_STEPS };
const struct scale ran_scale = { "Time that tasks ran", "running", BUSY_STEPS };

int shade_of(const struct scale *scale, double value)
{
	int shade = 0;

	while (shade < NR_SHADES - 1 && value >= scale->steps[shade])
		shade++;
	return shade;
}

struct human shade_class(const struct scale *scale, int shade)
{
	return (struct human){ { scale->letter, (char)('0' + shade) } };
}

void print_key(struct printer *printer, const char *class, const char *words)
{
	html_printf(printer, "<span><svg><rect width=\"14\" height=\"14\" class=\"%s\"/></svg>",
		    class);
	html_text(printer, "", words, "</span> ");
}

void print_legend(struct printer *printer, const struct scale *scale, bool has_absent)
{
	html_text(printer, "<p class=\"legend\"><b>", scale->title, "</b> ");
	for (int shade = 0; shade < NR_SHADES; shade++)
		print_key(printer, shade_class(scale, shade).text, scale->labels[shade]);
	if (has_absent)
		print_key(printer, "absent tick", "no value");
	html_printf(printer, "</p>\n");
}

struct cell_text marked_text(enum unit_kind unit, struct value value, bool is_estimate)
{
	const bool is_tiny = unit == UNIT_NUMBER && value.real > 0 && value.real < 0.001;
	struct cell_text text;

	value.is_estimate |= is_estimate;
	if (is_tiny && value.bound)
		value.real = 0;
	text = value_text((struct unit){ unit }, value, PRECISION_SHORT);
	if (is_tiny && !value.bound)
		snprintf(text.text, sizeof(text.text), "%s<0.001", value.is_estimate ? "~" : "");
	return text;
}
