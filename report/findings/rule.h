/* A rule makes at most one finding. Each is a file in rules/, and a row in rules.c. */
#ifndef FINDINGS_RULE_H
#define FINDINGS_RULE_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

struct rule {
	const char *code, *summary;
	/* Says when it holds, with the numbers that `check` uses. */
	void (*explain)(struct buf *out);
	const char *false_alarms;
	bool needs_fair_balancer; /* so it is not checked under sched_ext */
	bool needs_trace, needs_schedstat, needs_threads;
	bool needs_waiting; /* which comes from /proc/schedstat, or else from the threads */
	/* Returns true if it filled in the finding. */
	bool (*check)(const struct rule_input *input, struct finding *finding);
	/* Optional. Takes the waiting that it explains out of the input, if `explained_ns` cannot
	 * say which. */
	void (*deduct)(struct rule_input *input, struct finding *finding);
};

#endif
