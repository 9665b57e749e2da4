/* Something that looks wrong: where, the evidence, who suffered and because of whom, and what to
 * try. */
#ifndef REPORT_FINDINGS_FINDING_H
#define REPORT_FINDINGS_FINDING_H

#include "report/findings/party.h"
#include "report/tables/view.h"

#define PARTIES_NAMED 3

/* What a finding's cause rests on, the firmest first. */
enum basis { BASIS_MEASURED, BASIS_INFERRED, BASIS_UNKNOWN };

struct finding {
	const char *code; /* of its rule; NULL in an empty finding */
	size_t rule;	  /* the rule's place in the table of rules */
	struct cpuset cpus;
	double stake_ns;     /* for ranking; an estimate for the rules about cost */
	double explained_ns; /* the waiting on its CPUs that is due to its cause */
	struct buf evidence, cause;
	enum basis basis;
	const char *advice;
	struct parties victims, culprits;
	bool is_burst;	     /* it held from start to end, and not for the rest of the run */
	bool at_worst;	     /* the evidence is of the worst part of that time */
	bool is_of_one_wait; /* whose time the evidence gives; `start` and `end` are its own */
	struct moment start, end;
};

struct findings {
	struct finding *at;
	size_t len, cap;
};

/* The cause follows "Measured cause: ", so it starts in lower case. `advice` must be static. */
void finding_conclude(struct finding *finding, enum basis basis, const char *advice,
		      const char *cause, ...) PRINTF(4);
/* The whole finding as a paragraph. It can hold text from the input, as it is. */
void finding_put_message(struct buf *out, const struct finding *finding, const struct view *view);
void finding_copy(struct finding *copy, const struct finding *finding);
void finding_free(struct finding *finding);

/* Puts the workload's own trouble first, and then those with the most time at stake. */
void findings_rank(struct findings *findings);
void findings_free(struct findings *findings);

#endif
