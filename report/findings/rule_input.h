/* What the rules look at. An unknown number is NAN, which passes no threshold. */
#ifndef FINDINGS_RULE_INPUT_H
#define FINDINGS_RULE_INPUT_H

#include "report/findings/findings.h"

/* Only for thresholds and ranks, where the input has no HZ. No number shown rests on it. */
#define NOMINAL_HZ 250

struct load {
	uint32_t cpu;
	const struct span *partition;
	struct scope scope;
	double wait_ns;
	double waiting; /* tasks, on average */
	double busy;	/* a share of the time */
};

struct rule_input {
	const struct view *view;
	struct scope total;
	double seconds;
	bool busy_measured;		 /* by /proc/stat, rather than estimated from balancing */
	bool fair;			 /* the fair balancer is in charge */
	bool crosses_caches[MAX_LEVELS]; /* by level */
	VEC(struct load) loads;		 /* of the online CPUs */
};

/* Some CPUs of a scene, summed. */
struct cpu_group {
	struct cpuset cpus;
	VEC(uint32_t) members;
	double wait_ns, waiting, busy; /* `busy` is in CPUs */
};

void cpu_group_add(struct cpu_group *group, const struct load *load);
void cpu_group_free(struct cpu_group *group);
#define AUTO_GROUP __attribute__((cleanup(cpu_group_free)))
struct scope cpu_group_scope(const struct cpu_group *group, const struct rule_input *input);

void rule_input_open(struct rule_input *input, const struct view *view);
void rule_input_close(struct rule_input *input);

double rule_input_cpu(const struct scope *scope, enum cpu_field field);
/* Sums a field over the idle types from `first` to TYPE_NEWIDLE. */
double rule_input_lb(const struct scope *scope, enum idle_type first, enum lb_field field);
/* All kinds of imbalance, roughly in tasks. */
double rule_input_imbalance(const struct scope *scope, enum idle_type first);

/* Starts the evidence with the crowd's CPUs. */
void finding_begin(struct finding *finding, const struct cpu_group *group, double stake_ns);
/*
 * Names the workload's threads that waited most on the finding's CPUs, if they did a fair
 * part of `wait_ns`. Gives the share of `elsewhere` that their affinity bars, weighted by waiting.
 */
double finding_name_threads(struct finding *finding, const struct rule_input *input, double wait_ns,
			    const struct cpuset *elsewhere);

bool check_waiting_beside_idle(const struct rule_input *input, struct finding *finding);
bool check_saturated(const struct rule_input *input, struct finding *finding);
bool check_throttled(const struct rule_input *input, struct finding *finding);
bool check_overloaded_isolated(const struct rule_input *input, struct finding *finding);
bool check_yield_storm(const struct rule_input *input, struct finding *finding);
bool check_futile_newidle(const struct rule_input *input, struct finding *finding);
bool check_failed_pulls(const struct rule_input *input, struct finding *finding);
bool check_cross_cache_pulls(const struct rule_input *input, struct finding *finding);
bool check_cross_cache_wakeups(const struct rule_input *input, struct finding *finding);
bool check_misfit(const struct rule_input *input, struct finding *finding);

#endif
