/* The tables of --by decision: outcomes, refusals, refused processes and placements. */
#ifndef REPORT_TABLES_ROWS_DECISIONS_H
#define REPORT_TABLES_ROWS_DECISIONS_H

#include "report/metrics/decisions.h"
#include "report/tables/table.h"

/* A row of any of them. It has only the members that its table shows. */
struct decision_record {
	uint32_t level;
	enum idle_type idle_type;
	enum attempt_outcome outcome;
	enum refusal reason;
	enum wake_choice choice;
	enum wake_target target;
	enum idle_cpu idle_cpu;
	struct party process;
	struct value count;
	double share;
};

extern const struct table_kind decision_table, refused_process_table;

/* No idle CPU is looked for if the task went to one, or if the fair class did not choose. */
static inline bool placement_can_occur(enum wake_target target, enum idle_cpu idle_cpu)
{
	return idle_cpu == IDLE_CPU_NONE || (target != TARGET_IDLE && target != TARGET_NOT_CHOSEN);
}

#endif
