/* Something that looks wrong: where, the evidence, the likely cause and what to try. */
#ifndef FINDINGS_FINDING_H
#define FINDINGS_FINDING_H

#include "report/tables/view.h"

#define THREADS_NAMED 3

struct finding {
	const char *code; /* of its rule; NULL in an empty finding */
	size_t rule;	  /* the rule's place in the table of rules */
	struct cpuset cpus;
	double stake_ns; /* for ranking; an estimate for the rules about cost */
	struct buf evidence, cause;
	const char *advice;
	uint32_t tids[THREADS_NAMED];
	size_t nr_tids;
	bool is_burst; /* it held from start to end, and not for the rest of the run */
	bool at_worst; /* the evidence is of the worst part of that time */
	struct moment start, end;
};

struct findings {
	struct finding *at;
	size_t len, cap;
};

/* The whole finding as a paragraph. It can hold text from the input, as it is. */
void finding_put_message(struct buf *out, const struct finding *finding, const struct view *view);
void finding_copy(struct finding *copy, const struct finding *finding);
void finding_free(struct finding *finding);

/* Puts those with the most time at stake first. */
void findings_rank(struct findings *findings);
void findings_free(struct findings *findings);

#endif
