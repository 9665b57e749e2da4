/* A report as an HTML page. */
#ifndef REPORT_FORMAT_HTML_REPORT_PAGE_H
#define REPORT_FORMAT_HTML_REPORT_PAGE_H

#include "report/format/printer.h"
#include "report/report.h"

void print_report_page(struct printer *printer, const struct report *report);

#endif
