/* A document as text. A summary is fitted to 80 columns and 60 lines, to be pasted in a mail. */
#ifndef REPORT_FORMAT_TEXT_DOCUMENT_H
#define REPORT_FORMAT_TEXT_DOCUMENT_H

#include "report/format/printer.h"
#include "report/tables/document.h"

void print_document(struct printer *printer, struct document *document);

#endif
