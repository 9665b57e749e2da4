/* A report's summary in HTML: the document's blocks by topic, with charts and more tables. */
#ifndef REPORT_FORMAT_HTML_SUMMARY_H
#define REPORT_FORMAT_HTML_SUMMARY_H

#include "report/format/printer.h"
#include "report/report.h"
#include "report/tables/document.h"

void html_summary(struct printer *printer, const struct report *report, struct document *document);

#endif
