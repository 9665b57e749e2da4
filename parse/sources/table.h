/* Every source that a recording can hold. A reader skips data from any other. */
#ifndef PARSE_SOURCES_TABLE_H
#define PARSE_SOURCES_TABLE_H

#include "parse/sources/source.h"

extern const struct source_parser *const source_parsers[]; /* ends with NULL */

size_t source_index(const struct source_parser *source);

#endif
