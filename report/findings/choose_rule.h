/* Which finding a part of the waiting belongs to. It depends on that part and its CPU alone. */
#ifndef REPORT_FINDINGS_CHOOSE_RULE_H
#define REPORT_FINDINGS_CHOOSE_RULE_H

#include "report/findings/rule_input.h"

/* What the load of the CPUs says of the queue on one of them. */
struct queue {
	const struct rule *rule; /* NULL if it is short */
	const struct cpu_activity *cpu;
	bool is_set_apart;
	double others_lead_ns; /* how much longer other tasks waited there than the workload */
	struct cpuset idle;    /* the CPUs that had room */
};

/* By CPU. */
struct queues {
	struct queue *at;
	size_t len, cap;
};

/* `input` has all the machine's CPUs. */
void queues_find(struct queues *queues, const struct rule_input *input);
void queues_free(struct queues *queues);

struct choice {
	const struct rule *rule; /* NULL for none */
	uint64_t subject;	 /* tells apart the findings of one rule */
	double least_waiting;	 /* tasks on average, for a step to count */
};

struct choice choose_rule(const struct selection *selection, const struct queue *queue,
			  const struct wait_part *part);

#endif
