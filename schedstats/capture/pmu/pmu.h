/* The machine's PMUs as sysfs describes them, and the encoding of "pmu/terms/". */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include "parse/arguments/event_syntax.h"
#include "parse/sources/events.h"
#include "schedstats/capture/sysroot.h"

enum pmu_kind {
	PMU_CORE,
	PMU_PER_CPU, /* such as msr: on every CPU, but no part of the core's PMU */
	PMU_BUS,     /* has a cpumask: it counts for a package or the machine */
};

struct pmu {
	char *name;
	uint32_t type;
	enum pmu_kind kind;
	struct cpuset cpus; /* empty: all */
};

struct pmus {
	const struct sysroot *root;
	VEC(struct pmu) all;
	size_t cores; /* more than one on a hybrid machine */
};

/* The kernel takes a hybrid core's PMU in the upper half of a generic event's config. */
#define PMU_TYPE_SHIFT 32

/* What perf_event_open() needs to know an event by. */
struct encoding {
	uint32_t type;
	uint64_t config[NR_CONFIG_WORDS];
	const struct pmu *pmu; /* NULL for one of the kernel's fixed types, on every CPU */
};

void pmus_read(struct pmus *pmus, const struct sysroot *root);
void pmus_free(struct pmus *pmus);

/* "imc" and "uncore_imc" both name each of uncore_imc_0, uncore_imc_1 and so on. */
bool pmu_answers_to(const struct pmu *pmu, const char *name);
/* Appends the names of its events. */
void pmu_aliases(const struct pmus *pmus, const struct pmu *pmu, struct names *aliases);
/* Sets the scale and unit in `info` too, where an alias has them. */
int pmu_encode(const struct pmus *pmus, const struct pmu *pmu, const struct event_terms *terms,
	       struct encoding *encoding, struct event_info *info, struct error *err);

#endif
