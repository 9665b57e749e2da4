/* A comparison as text. */
#ifndef REPORT_FORMAT_TEXT_SHEET_H
#define REPORT_FORMAT_TEXT_SHEET_H

#include "report/format/sheet.h"

/* Wider than a report, since each side needs its columns. */
#define SHEET_WIDTH 100

void print_sheet(struct printer *printer, const struct sheet *sheet);

#endif
