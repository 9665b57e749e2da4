/* How a report opens: the verdict on the workload, and on isolated CPUs. */
#ifndef REPORT_VERDICT_BLOCKS_H
#define REPORT_VERDICT_BLOCKS_H

#include "report/report.h"
#include "report/tables/document.h"

void document_add_verdict(struct document *document, const struct report *report);
/* Only its sentences. The table BEHIND takes a visit to every thread. */
void document_add_verdict_lines(struct document *document, const struct report *report);
/* The table BEHIND, of some waiting that is not 0. */
void document_add_behind(struct document *document, const struct view *view,
			 const struct breakdown *waiting);
/* For the waiting of that cause that has no holder. */
const char *cause_label(enum wait_cause cause, bool is_of_workload);
/* What comes before a time of its causes or holders: "~", ">=" or "". */
const char *breakdown_mark(const struct breakdown *waiting);

#endif
