/* What the workload, or else the machine, waited behind, as a picture. */
#ifndef REPORT_FORMAT_HTML_CAUSES_H
#define REPORT_FORMAT_HTML_CAUSES_H

#include "report/format/printer.h"
#include "report/tables/document.h"
#include "report/waiting/breakdown.h"

/* One bar of all the waiting, which must not be 0, and its legend. */
void print_cause_bar(struct printer *printer, const struct breakdown *waiting);
/* A BLOCK_BEHIND, with a bar in each row. */
void print_behind(struct printer *printer, const struct block *block);

#endif
