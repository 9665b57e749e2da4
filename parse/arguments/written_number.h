/* Numbers as programs print them for people: "1,234.5", "1.234,5", "1'234", "-2e-3". */
#ifndef PARSE_ARGUMENTS_WRITTEN_NUMBER_H
#define PARSE_ARGUMENTS_WRITTEN_NUMBER_H

#include "lib/text.h"

/* Finds the first in the text, and gives it; or gives an empty substring at the text's end. */
struct substr written_number_find(struct substr text);

/* False if its separators make no sense, as in "1.2.3". A lone comma before three digits separates
 * thousands. */
bool written_number_parse(struct substr number, double *value, bool *has_decimal_comma);

#endif
