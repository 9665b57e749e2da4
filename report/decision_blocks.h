/* The balancer's decisions and the placement of wake-ups, for people. */
#ifndef REPORT_DECISION_BLOCKS_H
#define REPORT_DECISION_BLOCKS_H

#include "report/tables/document.h"

/* All that --by decision shows. */
void document_add_decisions(struct document *document, const struct view *view);
/* A line for each level, for a run that has the probe. */
void document_add_outcome_summary(struct document *document, const struct view *view);
/* A line on the wake-ups that passed over an idle CPU, if any did. */
void document_add_placement_summary(struct document *document, const struct view *view);

#endif
