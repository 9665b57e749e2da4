/* What is wrong: rules that read a view and say where, why, and what to try. */
#ifndef FINDINGS_FINDINGS_H
#define FINDINGS_FINDINGS_H

#include "report/tables/intervals.h"

#define NR_RULES 10
#define THREADS_NAMED 3

struct rule_input;

struct finding {
	const struct rule *rule;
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

struct rule {
	const char *code, *summary;
	const char *test, *false_alarms;
	bool about_balancer;
	bool (*check)(const struct rule_input *input, struct finding *finding);
};

extern const struct rule rules[NR_RULES];

struct findings {
	struct finding *at;
	size_t len, cap;
};

/* Appends the findings over the view's window, the most time at stake first. */
void findings_gather(struct findings *findings, const struct view *view);
void findings_rank(struct findings *findings);
void finding_copy(struct finding *copy, const struct finding *finding);
void finding_free(struct finding *finding);
void findings_free(struct findings *findings);

#endif
