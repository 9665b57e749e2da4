/* What the rules read. An unknown number is NAN, which passes no threshold. */
#ifndef FINDINGS_RULE_INPUT_H
#define FINDINGS_RULE_INPUT_H

#include "lib/clock.h"
#include "report/findings/demand.h"
#include "report/metrics/decisions.h"
#include "report/sources/cpu_time.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/trace.h"
#include "report/tables/view.h"
#include "report/waiting/waiting.h"

/* Only for thresholds and ranks, where the input has no HZ. No number shown rests on it. */
#define NOMINAL_HZ 250
#define LOWEST_HZ 100
#define HIGHEST_HZ 1000

struct cpu_activity {
	uint32_t cpu;
	const struct span *partition; /* NULL if it has no domains, or if the input may lack some */
	bool isolated;		      /* it is known to have no domains, and is not the only CPU */
	struct scope scope;
	double wait_ns; /* it may be a lower bound */
	double waiting; /* the same, as tasks on average */
	double busy;	/* a share of the time */
};

struct rule_input {
	const struct view *view;
	struct scope total; /* with every level */
	double seconds;
	bool busy_measured; /* by /proc/stat, rather than estimated from balancing */
	bool sched_ext;

	bool is_step;		       /* the window is one of the steps of a run */
	VEC(struct cpu_activity) cpus; /* the online ones, ascending */
	struct demands *demands;
};

void rule_input_open(struct rule_input *input, const struct view *view);
void rule_input_close(struct rule_input *input);

/* The same window of all the machine's CPUs, whatever -C selects. It must stay where it is. */
struct machine_input {
	struct query query;
	struct view view;
	struct rule_input input;
};

void machine_input_open(struct machine_input *machine, const struct view *view);
void machine_input_close(struct machine_input *machine);

static inline double rule_input_ns(const struct rule_input *input)
{
	return input->seconds * NS_PER_SECOND;
}

/* " (by the guessed names)" if the levels' names are guesses, and else "". */
const char *rule_input_caveat(const struct rule_input *input);

/* True if it is isolated, or has nohz_full. */
bool cpu_is_set_apart(const struct rule_input *input, const struct cpu_activity *cpu);
/* These may be lower bounds. */
double cpu_waiting_count(const struct cpu_activity *cpu, size_t thread_counter);
double cpu_waited_ns(const struct cpu_activity *cpu, enum wait_cause cause);
/* True if it had much waiting, and interrupts or the host caused most of it. */
bool cpu_waits_for_interrupts(const struct cpu_activity *cpu);
/* Each gives NAN unless the count is exact. */
double cpu_count(const struct scope *scope, enum cpu_field field);
double domain_count(const struct scope *scope, enum domain_field field);
double lb_count(const struct scope *scope, unsigned idle_types, enum lb_field field);
/* The idle and newidle attempts that chose a source queue. */
double idle_tries(const struct scope *scope);
/* `part` is TIME_IRQ, TIME_SOFTIRQ or TIME_STEAL. */
double time_part_ns(const struct scope *scope, enum cpu_time_field part);
/* Sums `count` over the CPUs' levels that reach past their last-level caches. */
double count_across_caches(const struct scope *cpus, double (*count)(const struct scope *scope));

enum balance_count { BALANCE_NS, BALANCE_CALLS };

/* These need a trace, and may be lower bounds. */
double balance_count(const struct scope *scope, unsigned idle_types, enum balance_count what);
double traced_count(const struct scope *scope, struct counter counter);

#endif
