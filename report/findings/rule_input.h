/* What the rules read. An unknown number is NAN, which passes no threshold. */
#ifndef FINDINGS_RULE_INPUT_H
#define FINDINGS_RULE_INPUT_H

#include "lib/clock.h"
#include "report/findings/cgroup_activity.h"
#include "report/sources/trace/trace.h"
#include "report/tables/view.h"

/* Only for thresholds and ranks, where the input has no HZ. No number shown rests on it. */
#define NOMINAL_HZ 250
#define LOWEST_HZ 100
#define HIGHEST_HZ 1000

struct cpu_activity {
	uint32_t cpu;
	const struct span *partition; /* NULL if it has no domains, or if the input may lack some */
	bool isolated;		      /* it is known to have no domains */
	struct scope scope;
	double wait_ns;	    /* that no finding has explained yet; it may be a lower bound */
	double waiting;	    /* the same, as tasks on average */
	double all_waiting; /* explained or not */
	double busy;	    /* a share of the time */
	const struct task_activity *tasks; /* those that are known to have been on it */
	size_t nr_tasks;
	double sampled_ns; /* what they ran */
	bool has_finding;  /* that explains waiting on it */
};

#define cpu_for_each_task(task, cpu)                          \
	for (const struct task_activity *task = (cpu)->tasks; \
	     (task) && (task) < (cpu)->tasks + (cpu)->nr_tasks; (task)++)

struct rule_input {
	const struct view *view;
	struct scope total; /* with every level */
	double seconds;
	bool busy_measured; /* by /proc/stat, rather than estimated from balancing */
	bool sched_ext;

	bool is_step;	    /* the window is one of the steps in which bursts are sought */
	bool has_all_tasks; /* and not only the workload's */
	VEC(struct cpu_activity) cpus; /* the online ones, ascending */
	struct task_activities tasks;
	struct cgroup_activities cgroups;
};

void rule_input_open(struct rule_input *input, const struct view *view);
void rule_input_close(struct rule_input *input);

static inline double rule_input_ns(const struct rule_input *input)
{
	return input->seconds * NS_PER_SECOND;
}

/* Marks up to so much waiting on the CPUs as explained, in proportion. Gives how much there was. */
double rule_input_deduct(struct rule_input *input, const struct cpuset *cpus, double wait_ns);
/* Marks a task's waiting as explained. Gives the part that its own CPU did not have. */
double rule_input_deduct_task(struct rule_input *input, struct task_activity *task);

/* Gives NULL for one that was not sampled, or is merged with others. */
const struct task_activity *rule_input_task(const struct rule_input *input, uint32_t tid);
bool rule_input_is_uniprocessor(const struct rule_input *input);
/* " (by the guessed names)" if the levels' names are guesses, and else "". */
const char *rule_input_caveat(const struct rule_input *input);

/* Sets of idle types, as bits. */
enum {
	WHEN_NEWIDLE = 1 << TYPE_NEWIDLE,
	WHEN_NOT_BUSY = 1 << TYPE_IDLE | WHEN_NEWIDLE,
	WHEN_ANY = 1 << TYPE_BUSY | WHEN_NOT_BUSY,
};

/* It may be a lower bound. */
double cpu_slices(const struct cpu_activity *cpu);
/* Each gives NAN unless the count is exact. */
double cpu_count(const struct scope *scope, enum cpu_field field);
double domain_count(const struct scope *scope, enum domain_field field);
double lb_count(const struct scope *scope, unsigned idle_types, enum lb_field field);
/* These need a trace, and may be lower bounds. */
double balance_ns(const struct scope *scope, unsigned idle_types);
double balance_calls(const struct scope *scope, unsigned idle_types);
double traced_count(const struct scope *scope, struct counter counter);
/* All kinds of imbalance together, roughly in tasks. */
double lb_imbalance(const struct scope *scope, unsigned idle_types);
/* Sums `count` over the CPU's levels that reach past its last-level cache. */
double count_across_caches(const struct rule_input *input, const struct cpu_activity *cpu,
			   double (*count)(const struct scope *scope));

#endif
