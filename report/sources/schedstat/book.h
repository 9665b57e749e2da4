/* Books the counters of /proc/schedstat, and knows where they are in the ledger. */
#ifndef REPORT_SOURCES_SCHEDSTAT_BOOK_H
#define REPORT_SOURCES_SCHEDSTAT_BOOK_H

#include "report/accounting/rebuild.h"
#include "report/sources/source.h"

/* Whether kernel.sched_schedstats was 1 during an interval. */
enum counting { COUNTING_ON, COUNTING_PARTLY, COUNTING_OFF };

/* The counters of `incident_group`: in how many intervals each happened to a CPU. */
enum incident {
	INCIDENT_REBUILT,
	INCIDENT_ADDED,
	INCIDENT_REMOVED,
	INCIDENT_UNLISTED,
	INCIDENT_FELL,
	INCIDENT_IMBALANCE_JUMPED,
	NR_INCIDENTS
};

struct schedstat_state {
	unsigned version, layout; /* 0 if unknown, as in an account that only lists the columns */
	bool layout_in_doubt;
	bool absent; /* the run was recorded without /proc/schedstat */
	size_t cpu_extras, domain_extras;
	bool has_domains; /* in some sample so far, which has set `domain_extras` */

	uint32_t runtime_group; /* the CPU fields that always count */
	uint32_t gated_group;	/* those behind schedstat_enabled(), and the extras */
	uint32_t domain_group, incident_group;
	/* These count intervals. */
	uint32_t off_cell, partly_off_cell, extra_fell_cell;
	uint32_t sched_ext_cell, partial_ext_cell; /* it had every task; it had some */

	/* Of the latest interval. */
	enum counting counting;
	struct rebuilds rebuilds;
};

extern const struct attachment_type schedstat_in_account;

static inline const struct schedstat_state *schedstat_state(const struct account *account)
{
	return attachments_peek(&account->sources, &schedstat_in_account);
}

/* pcount is an unsigned long, so it has 32 bits unless the kernel is shown to have 64. */
bool schedstat_pcount_is_whole(const struct snapshot *snap, const uint64_t *values);

/* The extra counters of a patched kernel follow the known fields. */
static inline struct counter schedstat_cpu_counter(const struct account *account, size_t field)
{
	const struct schedstat_state *state = schedstat_state(account);

	if (field < NR_RUNTIME_FIELDS)
		return (struct counter){ OF_CPU, (uint16_t)state->runtime_group, (uint8_t)field };
	return (struct counter){ OF_CPU, (uint16_t)state->gated_group,
				 (uint8_t)(field - NR_RUNTIME_FIELDS) };
}

static inline struct counter schedstat_domain_counter(const struct account *account, size_t field)
{
	return (struct counter){ OF_DOMAIN, (uint16_t)schedstat_state(account)->domain_group,
				 (uint8_t)field };
}

void schedstat_open(struct account *account, const struct sample *first);
/* Fails if a later sample does not fit those before. */
int schedstat_check(const struct account *account, const struct sample *sample, struct error *err);
void schedstat_book(struct account *account, const struct interval *interval);
void schedstat_book_since_boot(struct account *account, const struct sample *only);

#endif
