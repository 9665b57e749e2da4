/* One JSON object. docs/reference/json.md is the contract. */
#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include "report/format/format.h"

extern const struct format json_format;

#endif
