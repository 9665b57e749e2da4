/* One table as RFC 4180 CSV. */
#ifndef FORMAT_CSV_H
#define FORMAT_CSV_H

#include "report/format/format.h"

extern const struct format csv_format;

#endif
