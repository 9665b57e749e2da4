/* The counters of /proc/schedstat: their names, and where each version prints them. */
#ifndef PARSE_SCHEDSTAT_FIELDS_H
#define PARSE_SCHEDSTAT_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OLDEST_VERSION 15
#define NEWEST_VERSION 17
/* Counters that a patched kernel appends to its lines. */
#define MAX_EXTRAS 64

enum cpu_field {
	CPU_RQ_CPU_TIME,
	CPU_RUN_DELAY,
	CPU_PCOUNT,
	/* From here on they count only while kernel.sched_schedstats is 1. */
	CPU_YLD_COUNT,
	CPU_SCHED_COUNT,
	CPU_SCHED_GOIDLE,
	CPU_TTWU_COUNT,
	CPU_TTWU_LOCAL,
	NR_CPU_FIELDS
};
#define NR_RUNTIME_FIELDS CPU_YLD_COUNT

/* What the CPU was doing when it balanced. A domain has a block of lb_fields for each. */
enum idle_type { TYPE_BUSY, TYPE_IDLE, TYPE_NEWIDLE, NR_IDLE_TYPES };

enum lb_field {
	LB_COUNT,
	LB_BALANCED,
	LB_FAILED,
	LB_IMBALANCE,
	LB_IMBALANCE_LOAD,
	LB_IMBALANCE_UTIL,
	LB_IMBALANCE_TASK,
	LB_IMBALANCE_MISFIT,
	LB_GAINED,
	LB_HOT_GAINED,
	LB_NOBUSYQ,
	LB_NOBUSYG,
	NR_LB_FIELDS
};

#define DOMAIN_LB(type, field) ((type)*NR_LB_FIELDS + (field))

enum domain_field {
	DOMAIN_ALB_COUNT = NR_IDLE_TYPES * NR_LB_FIELDS,
	DOMAIN_ALB_FAILED,
	DOMAIN_ALB_PUSHED,
	DOMAIN_TTWU_WAKE_REMOTE,
	DOMAIN_TTWU_MOVE_AFFINE,
	NR_DOMAIN_FIELDS
};

struct field {
	const char *name;
	uint8_t since, until; /* the layouts that have it */
	uint8_t bits;	      /* on a 64-bit kernel */
	bool nanoseconds;
	const char *help;
};

extern const struct field cpu_fields[NR_CPU_FIELDS];
extern const struct field domain_fields[NR_DOMAIN_FIELDS];
extern const char *const idle_type_names[NR_IDLE_TYPES];

static inline bool field_in_layout(const struct field *field, unsigned layout)
{
	return layout >= field->since && layout <= field->until;
}

/* These sum amounts rather than count events, and can jump by 2^31 in one call. */
static inline bool field_is_imbalance(size_t field)
{
	return field < DOMAIN_ALB_COUNT && field % NR_LB_FIELDS >= LB_IMBALANCE &&
	       field % NR_LB_FIELDS <= LB_IMBALANCE_MISFIT;
}

#define DEAD_FIELD NR_DOMAIN_FIELDS

/* The field in each column of a line, or DEAD_FIELD where nothing writes to the column. */
struct line_layout {
	uint8_t field[48];
	size_t columns;
};

extern const struct line_layout cpu_line_layout;
struct line_layout domain_line_layout(unsigned layout);

#endif
