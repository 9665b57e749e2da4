/* Every format. The first is the default. */
#ifndef FORMAT_FORMATS_H
#define FORMAT_FORMATS_H

#include "report/format/format.h"

extern const struct format *const formats[]; /* ends with NULL */

#endif
