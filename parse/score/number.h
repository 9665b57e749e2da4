/* Numbers as programs print them for people: "1,234.5", "-2e-3", "1.5M", "604 ms", "1:02.50". */
#ifndef PARSE_SCORE_NUMBER_H
#define PARSE_SCORE_NUMBER_H

#include "lib/text.h"

#define THOUSANDS_DIGITS 3

struct number {
	double value;
	bool is_time; /* so it is in seconds */
};

/* What can part the thousands. It ends with NULL. */
extern const char *const thousands_separators[];

/* All of the text must be the number. `mark` is the decimal mark. */
int number_parse(struct substr text, const char *mark, struct number *number, struct error *err);

/* The letters that the text starts with. */
struct substr leading_letters(struct substr text);
size_t leading_digits(struct substr text);
/* True for an SI prefix, and for a unit of time other than the second. */
bool unit_scales(struct substr word);
bool is_unit(struct substr word);
bool is_time_unit(struct substr word);
bool is_minutes_or_hours(struct substr word);

#endif
