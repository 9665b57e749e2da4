/* The waiting that one finding is about, summed over the steps in which there was much of it. */
#ifndef REPORT_FINDINGS_WAITERS_H
#define REPORT_FINDINGS_WAITERS_H

#include "report/findings/choose_rule.h"
#include "report/findings/finding.h"

struct waiters {
	struct choice choice;
	double step_ns;	    /* in the step that is being added */
	double late_ns;	    /* the part of that whose victims' waits began earlier */
	VEC(double) cpu_ns; /* by CPU */
	struct cpuset idle; /* CPUs that had room meanwhile */
	struct episodes episodes;
	struct party_tally victims, holders;
	double ns, causes[NR_CAUSES];
	double concern_ns; /* the same, with other tasks counting less than the workload */
	double longest_ns; /* of the victims' waits, with a trace */
	double barred_ns;  /* of the victims' waiting, the share for which affinity barred `idle` */
	double busy_ns;	   /* the waiting, times the busy share of its CPU */
	double workload_ns, others_ns; /* the parts whose victims are known */
	/* Of the victims, in the steps that count. */
	double ran_ns, runnable_ns, alive_ns, slices;
	uint64_t steps;
};

struct all_waiters {
	struct waiters *at;
	size_t len, cap;
	struct map by_choice;
	struct moment last_step; /* when it began */
	bool has_steps;
};

/* The input's window is the step. */
void all_waiters_add(struct all_waiters *all, const struct rule_input *input);
/* Adds the CPUs that had a part of it worth naming. */
void waiters_add_cpus(const struct waiters *waiters, struct cpuset *cpus);
void all_waiters_free(struct all_waiters *all);

#endif
