/* A document's blocks in HTML. A table shows no more than so many rows. */
#ifndef REPORT_FORMAT_HTML_BLOCK_H
#define REPORT_FORMAT_HTML_BLOCK_H

#include "report/format/printer.h"
#include "report/tables/document.h"

void html_block(struct printer *printer, struct block *block, size_t most_rows);

#endif
