/* The shades of waiting and of busy time. They are fixed, so that two pages can be compared. */
#ifndef REPORT_FORMAT_HTML_SCALES_H
#define REPORT_FORMAT_HTML_SCALES_H

#include "lib/human.h"
#include "report/format/printer.h"
#include "report/format/value_text.h"

#define NR_SHADES 7

struct scale {
	const char *title;
	const char *word; /* after a value */
	enum unit_kind unit;
	char letter; /* of its classes */
	double steps[NR_SHADES - 1];
	const char *labels[NR_SHADES];
};

extern const struct scale waiting_scale, waited_by_ran_scale, busy_scale, ran_scale;

int shade_of(const struct scale *scale, double value);
struct human shade_class(const struct scale *scale, int shade);
void print_legend(struct printer *printer, const struct scale *scale, bool has_absent);
/* A swatch and its words, within a legend. */
void print_key(struct printer *printer, const char *class, const char *words);
/* Short, with its mark. */
struct cell_text marked_text(enum unit_kind unit, struct value value, bool is_estimate);

#endif
