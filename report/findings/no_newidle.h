/* Levels that never balance when a CPU goes idle, and why. */
#ifndef REPORT_FINDINGS_NO_NEWIDLE_H
#define REPORT_FINDINGS_NO_NEWIDLE_H

#include "report/findings/finding.h"

/* If the scope's level is set so, concludes that this left the tasks waiting. */
void conclude_on_newidle(struct finding *finding, const struct scope *level);
void note_no_newidle(const struct view *view, struct notes *notes);

#endif
