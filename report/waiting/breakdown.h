/* The waiting of a window, by cause and by holder: the subject's or else the workload's, if there
 * is one. */
#ifndef REPORT_WAITING_BREAKDOWN_H
#define REPORT_WAITING_BREAKDOWN_H

#include "report/waiting/waiting.h"

struct breakdown {
	bool exists, is_of_workload, is_bound;
	enum basis basis;
	uint64_t wait_ns, causes[NR_CAUSES];
	uint64_t unnamed_ns; /* if a trace lacks the holders of much of it; else 0 */
	/* Each is ranked. */
	struct party_tally holders[NR_CAUSES];
	struct party_tally behind; /* those of every cause, but not the workload */
};

bool breakdown_is_of_workload(const struct selection *selection);
void breakdown_make(struct breakdown *breakdown, const struct selection *selection);
void breakdown_free(struct breakdown *breakdown);
/* For a table of it. */
void breakdown_add_notes(const struct selection *selection, struct notes *notes);

#endif
