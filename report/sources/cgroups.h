/* The usage, throttling and pressure of each cgroup. Usage and pressure include its descendants'.
 */
#ifndef REPORT_SOURCES_CGROUPS_H
#define REPORT_SOURCES_CGROUPS_H

#include "parse/sources/cgroups.h"
#include "report/sources/source.h"

extern const struct source_analyser cgroups_analyser;

/* One cgroup within a window. Valid only during the visit. */
struct cgroup {
	uint64_t number; /* in the order that cgroups were first seen */
	const struct cgroup_reading *latest;
	const uint64_t *counters; /* by enum cgroup_field; 0 for those that `latest` lacks */
	bool has_gap;		  /* so the counters are lower bounds */
	bool removed;
	bool idle; /* no counter changed */
};

void cgroups_visit(const struct selection *selection,
		   void (*visit)(void *context, const struct cgroup *cgroup), void *context);
struct counter cgroups_counter(const struct account *account, enum cgroup_field field);
/* True if the run has had a reading of any cgroup. */
bool cgroups_seen(const struct account *account);
/* Gives the path of the one cgroup that a user's word names, or NULL. */
const char *cgroups_resolve(const struct account *account, const char *word, struct error *err);
/* In CPUs; NAN if it has none. */
double cgroup_quota_cpus(const struct cgroup_reading *reading);
/* What sampling misses, for a table of cgroups. */
void cgroups_note_sampling(const struct selection *selection, struct notes *notes);

#endif
