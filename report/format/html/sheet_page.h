/* A comparison as an HTML page, with each run as a dot. */
#ifndef REPORT_FORMAT_HTML_SHEET_PAGE_H
#define REPORT_FORMAT_HTML_SHEET_PAGE_H

#include "report/format/sheet.h"

void print_sheet_page(struct printer *printer, const struct sheet *sheet, const char *kind);

#endif
