/* The lines that `record --decisions` adds to the source "trace". */
#ifndef PARSE_SOURCES_DECISIONS_H
#define PARSE_SOURCES_DECISIONS_H

#include "parse/sources/decision_codes.h"
#include "parse/sources/holders.h"

extern const char *const outcome_names[NR_OUTCOMES],
	*const refusal_names[NR_REFUSALS], *const wake_choice_names[NR_CHOICES],
						   *const wake_target_names[NR_TARGETS];

/* One count that is not zero. */
struct decision_count {
	uint16_t cpu;
	uint16_t weight; /* the domain is the CPU's that spans so many; 0 for the CPU itself */
	uint32_t index;	 /* as in decision_codes.h */
	uint64_t count;
};

/* The refusals of one process's tasks, for one reason at one domain. */
struct refused_process {
	uint64_t count;
	uint32_t pid; /* 0 for several processes of that name, and outside the PID namespace */
	uint16_t cpu, weight;
	uint8_t reason; /* an enum refusal */
	char name[COMM_SIZE];
};

/* The scheduler's tunables that explain refusals. They are read at each sample. */
enum balancer_tunable { TUNABLE_MIGRATION_COST_NS, TUNABLE_NR_MIGRATE, NR_TUNABLES };
extern const char *const tunable_names[NR_TUNABLES]; /* in debugfs */

struct tunable_range {
	bool is_known;
	uint64_t latest, least, most;
};

void tunable_range_add(struct tunable_range *range, uint64_t value);

struct decisions {
	struct tunable_range tunables[NR_TUNABLES];
	VEC(struct decision_count) counts;
	VEC(struct refused_process) refused;
};

/* Gives false for a bad line. One of another kind is skipped. */
bool decisions_read_line(struct decisions *decisions, struct substr kind, struct substr line);
/* `counts` are all of a domain's, or with a `weight` of 0 all of the CPU's. */
void decisions_put_counts(struct buf *out, uint32_t cpu, uint32_t weight, const uint64_t *counts);
void refused_process_put(struct buf *out, const struct refused_process *refused);

#endif
