/* The usage, throttling and pressure of each cgroup. */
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
	bool quota_changed;
};

/* A cgroup as the latest sample left it. Valid until the next. */
struct live_cgroup {
	struct cgroup_reading latest;
	const char *parent;			/* NULL if that is not known */
	uint64_t gains[NR_CGROUP_FIELDS];	/* in the latest interval */
	uint64_t last_quota_ns, last_period_ns; /* they outlast its quota; 0 if it never had one */
	bool hits_quota; /* it throttled in the last periods that ended, or its quota is new */
};

static inline bool cgroup_may_use(const struct live_cgroup *cgroup, uint32_t cpu)
{
	return !cgroup->latest.allowed || cpuset_has(&cgroup->latest.allowed->cpus, cpu);
}

struct cgroup_paths {
	const char **at;
	size_t len, cap;
};

/* `path` is one that the reader stored, or NULL. Gives NULL if no cgroup has it now. */
const struct live_cgroup *cgroups_find(const struct account *account, const char *path);
/* The same; but if it came and went between two samples, the nearest above it but the root. */
const struct live_cgroup *cgroups_find_nearest(const struct account *account, const char *path);
/* The same as the first, for any text. */
const struct live_cgroup *cgroups_find_named(const struct account *account, struct substr path);
/* Those that the latest sample has a reading of. */
const struct cgroup_paths *cgroups_changed(const struct account *account);
/* The path of --cgroup, or NULL while that names none. */
const char *cgroups_chosen(const struct account *account);

void cgroups_visit(const struct selection *selection,
		   void (*visit)(void *context, const struct cgroup *cgroup), void *context);
/* One cgroup's counter in the window. A cgroup that was removed and made again counts as one. */
uint64_t cgroups_count(const struct selection *selection, const char *path,
		       enum cgroup_field field);
struct counter cgroups_counter(const struct account *account, enum cgroup_field field);
/* True if the run has had a reading of any cgroup. */
bool cgroups_seen(const struct account *account);
/* Gives the path of the one cgroup that a user's word names, or NULL. */
const char *cgroups_resolve(const struct account *account, const char *word, struct error *err);
/* In CPUs; NAN if it has none. */
double cgroup_quota_cpus(const struct cgroup_reading *reading);
/* True if the window starts or ends at a sample that had no time to read them all. */
bool cgroups_are_behind(const struct selection *selection);
/* What sampling misses, for a table of cgroups. */
void cgroups_note_sampling(const struct selection *selection, struct notes *notes);

#endif
