/* Says that the isolated CPUs of -C are quiet, if nothing was found on them. */
#ifndef REPORT_FINDINGS_QUIET_H
#define REPORT_FINDINGS_QUIET_H

#include "report/findings/finding.h"

struct quiet {
	struct cpuset cpus; /* empty if there is nothing to say */
	bool is_checked;    /* the input has all tasks, and the interrupts */
	double others_ns;   /* that tasks ran there, but for the one that ran most on each CPU */
	struct party busiest_other; /* its amount is 0 if there is none */
	double wait_ns;
	uint64_t longest_ns; /* of the waits; 0 without a trace */
	uint64_t interrupts, timer_interrupts;
};

void quiet_find(struct quiet *quiet, const struct view *view, const struct findings *findings);
/* What was checked, and what cannot be seen. */
void quiet_put(struct buf *out, const struct quiet *quiet, const struct view *view);
void quiet_free(struct quiet *quiet);

#endif
