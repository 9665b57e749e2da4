/* The sheet of `diff`. */
#ifndef REPORT_FORMAT_DIFF_SHEET_H
#define REPORT_FORMAT_DIFF_SHEET_H

#include "report/format/sheet.h"

void sheet_of_diff(struct sheet *sheet, const struct comparison *comparison);
/* Its table alone. */
void sheet_add_rows(struct sheet *sheet, const struct comparison *comparison);

#endif
