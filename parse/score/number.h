/* Numbers as programs print them for people: "1,234.5", "-2e-3", "1.5M", "604 ms", "1:02.50". */
#ifndef PARSE_SCORE_NUMBER_H
#define PARSE_SCORE_NUMBER_H

#include "lib/text.h"

#define THOUSANDS_DIGITS 3

struct number {
	double value;
	bool is_time; /* so it is in seconds */
};

/* What can separate the thousands. It ends with NULL. */
extern const char *const thousands_separators[];

/* All of the text must be the number. `mark` is the decimal mark. */
int number_parse(struct substr text, const char *mark, struct number *number, struct error *err);

/* The letters that the text starts with. */
struct substr leading_letters(struct substr text);
size_t leading_digits(struct substr text);
/* True for an SI prefix, and for a unit of time other than the second. */
bool unit_scales(struct substr word);
bool is_unit(struct substr word);
/* Gives 0 for a word that is no unit of time. */
double seconds_in(struct substr word);
/* Skips the ", " or " " that can lie between the parts of "1 min, 5 s", if a digit follows. */
bool skip_to_next_part(struct substr *rest);

#endif
