/* Readings of the cgroups of the CPU controller. A run's first sample has all, and the rest those
 * that changed. */
#ifndef PARSE_SOURCES_CGROUPS_H
#define PARSE_SOURCES_CGROUPS_H

#include "parse/sources/source.h"

/* For a counter or a setting that this cgroup lacks. */
#define CGROUP_ABSENT UINT64_MAX

enum cgroup_field {
	CGROUP_USAGE_NS,
	CGROUP_PERIODS,
	CGROUP_NR_THROTTLED,
	CGROUP_THROTTLED_NS,
	CGROUP_PRESSURE_NS,
	CGROUP_LOCAL_THROTTLED_NS, /* by any quota at or above it */
	NR_CGROUP_FIELDS
};

/* A reading that is this near to the run's start or end counts as taken then. */
#define CGROUP_SKEW_NS (100 * NS_PER_MS)

enum cgroup_flag {
	CGROUP_IS_NEW = 1 << 0, /* made during the run, so its counters began at zero */
	CGROUP_IS_PARTITION = 1 << 1,
	CGROUP_IS_V1 = 1 << 2,
	CGROUP_IS_IDLE = 1 << 3,   /* cpu.idle */
	CGROUP_SETS_CPUS = 1 << 4, /* it lacks some CPUs, and its own cpuset.cpus is not empty */
};

struct cgroup_reading {
	const char *path; /* "/" for the root */
	bool gone;	  /* then only the path is set */
	uint8_t flags;
	uint64_t values[NR_CGROUP_FIELDS];
	uint64_t quota_us, period_us, weight; /* in version 1, the weight is cpu.shares */
	const struct span *allowed;	      /* NULL if it has no cpuset of its own */
	/* With very many cgroups, so much of the time since its last reading can be outside the
	 * run. */
	uint64_t outside_ns;
	uint64_t early_ns; /* it may have been read so long before the run */
};

struct cgroup_readings {
	struct cgroup_reading *at;
	size_t len, cap;
	bool behind; /* there was no time to read every cgroup */
};

/* Where the two controllers were mounted; NULL if the run does not say. */
struct cgroup_dirs {
	char *cpu, *cpuset;
};

extern const struct source_parser cgroups_parser;

const struct cgroup_dirs *run_cgroup_dirs(const struct run_info *info);
/* They are copied, and may be NULL. */
void run_set_cgroup_dirs(struct run_info *info, const char *cpu, const char *cpuset);

const struct cgroup_readings *sample_cgroups(const struct sample *sample);
void sample_set_cgroups_behind(struct sample *sample);
/* `allowed` stands in for the reading's span. */
void cgroup_reading_put(struct buf *out, const struct cgroup_reading *cgroup,
			const struct cpuset *allowed);

#endif
