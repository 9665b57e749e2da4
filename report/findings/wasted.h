/* Waiting beside an idle CPU that the task may use: who had it, and a remark if it is much. */
#ifndef REPORT_FINDINGS_WASTED_H
#define REPORT_FINDINGS_WASTED_H

#include "report/findings/finding.h"

#define WASTED_NOTE "much-wasted"
/* Of some waiting. */
#define MUCH_WASTED 0.25

/* Fills a zeroed tally, ranked, with the threads that had wasted time. */
void tally_wasted(struct party_tally *threads, const struct view *view);
/* The note gives the cause too, unless the first finding does. */
void note_much_wasted(const struct view *view, const struct findings *findings,
		      struct notes *notes);
/* Gives NULL if there is no such note. */
const struct note *much_wasted_note(const struct notes *notes);

#endif
