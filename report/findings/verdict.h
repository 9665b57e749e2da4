/* Whether the workload was held up for a CPU, and where its threads' time went. */
#ifndef REPORT_FINDINGS_VERDICT_H
#define REPORT_FINDINGS_VERDICT_H

#include "report/findings/finding.h"
#include "report/waiting/breakdown.h"

enum verdict_kind {
	WORKLOAD_NONE, /* there is no workload, or the input has no threads */
	WORKLOAD_DELAYED,
	WORKLOAD_NOT_DELAYED,
	WORKLOAD_UNKNOWN, /* sampling missed some of its tasks, and such tasks waited */
};

struct workload_verdict {
	enum verdict_kind kind;
	char *name;
	struct breakdown waiting;
	/* Sums over its threads that ran or waited. */
	uint64_t ran_ns, wait_ns, asleep_ns, slices;
	size_t threads;
	uint64_t longest_ns; /* of its waits; 0 without a trace */
	uint64_t unseen_ns;  /* CPU time that it is known to have used beyond `ran_ns`, if much */
	bool is_bound;	     /* `ran_ns` or `wait_ns` is a lower bound */
	bool had_open_waits; /* so some of `asleep_ns` may be waiting */
	bool is_estimate;    /* they may be too high */
	size_t bursts;	     /* that have most of its waiting; 0 if it is spread over the run */
	bool has_findings, is_one_process;
	/* Its thread that ran most. */
	uint32_t busiest_pid; /* 0 if that has exited */
	double busiest_share; /* of that thread's time */
};

/* If the workload was not held up, waiting that has no known victim becomes other tasks'. */
void verdict_make(struct workload_verdict *verdict, const struct view *view,
		  struct findings *findings);
void verdict_free(struct workload_verdict *verdict);

#endif
