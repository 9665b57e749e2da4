/* The reports for people. Each fills a zeroed document, which points into the report. */
#ifndef REPORT_DOCUMENTS_H
#define REPORT_DOCUMENTS_H

#include "report/tables/document.h"
#include "report/trees.h"

/* The summary, or one table if the query asks for that. */
void document_of_report(struct document *document, const struct report *report);
/* What comes before the counters of --all. */
void document_of_preface(struct document *document, const struct report *report);
void document_of_topology(struct document *document, const struct trees *trees);

/* "3.51 s, schedstat 17, 8 CPUs, Linux 7.3.4", with text from the input as it is. */
void put_run_heading(struct buf *out, const struct view *view);

#endif
