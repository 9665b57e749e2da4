/* Fields of RFC 4180 CSV. Each is followed by a comma, which the end of the row takes back. */
#ifndef FORMAT_CSV_H
#define FORMAT_CSV_H

#include "report/format/printer.h"
#include "report/metrics/scope.h"

void csv_text(struct printer *printer, const char *text);
void csv_value(struct printer *printer, struct value value);
void csv_end_row(struct printer *printer);

#endif
