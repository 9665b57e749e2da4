/* How a report opens: the verdict on the workload, and on isolated CPUs. */
#ifndef REPORT_VERDICT_BLOCKS_H
#define REPORT_VERDICT_BLOCKS_H

#include "report/report.h"
#include "report/tables/document.h"

void document_add_verdict(struct document *document, const struct report *report);

#endif
