/* Where a task may run: the cpuset or affinity that confines it, and how to change that. */
#ifndef REPORT_FINDINGS_REMEDIES_PLACEMENT_H
#define REPORT_FINDINGS_REMEDIES_PLACEMENT_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

/* A CPU that was no busier than this has room for another task. */
#define ROOM_MOST_BUSY 0.5

enum room_kind {
	ROOM_NEAR,	   /* balanced with those CPUs; or with any, if they are isolated */
	ROOM_ISOLATED,	   /* isolated */
	ROOM_HOUSEKEEPING, /* not isolated, however busy */
};

/* Adds other CPUs than `cpus`, whatever -C selects. */
void find_cpus_with_room(const struct rule_input *input, const struct cpuset *cpus,
			 enum room_kind kind, struct cpuset *room);

/* "the cpuset of a.service (0-1)" or "their affinity (3)": what bars the parties from `cpus`. */
void put_confinement(struct buf *out, const struct account *account, const struct parties *parties,
		     const struct cpuset *cpus);
/* The cgroup whose cpuset bars it from any of the CPUs, or NULL. */
const char *confining_cpuset(const struct account *account, const struct party *party,
			     const struct cpuset *cpus);

/* Each gives false if no command can do it. The first lets it use the CPUs as well. */
bool command_allow(struct remedy *remedy, const struct account *account, const struct party *party,
		   const struct cpuset *cpus);
bool command_move(struct remedy *remedy, const struct account *account, const struct party *party,
		  const struct cpuset *cpus);
/* For that one live thread. */
bool command_pin(struct remedy *remedy, const struct account *account, const struct party *thread,
		 uint32_t cpu);
bool command_move_interrupt(struct remedy *remedy, const struct party *interrupt,
			    const struct cpuset *cpus);

/* Lets the parties use the CPUs as well, or says why they cannot. */
void advise_allowing(struct remedy *remedy, const struct account *account,
		     const struct parties *parties, const struct cpuset *idle);

#endif
