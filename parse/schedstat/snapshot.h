/* One reading of /proc/schedstat, with its counters in the order of fields.h. */
#ifndef PARSE_SCHEDSTAT_SNAPSHOT_H
#define PARSE_SCHEDSTAT_SNAPSHOT_H

#include "parse/schedstat/fields.h"
#include "parse/span.h"

#define MAX_DOMAINS 32

struct snapshot_domain {
	const struct span *span;
	const char *name; /* NULL where the kernel prints none */
};

struct snapshot_cpu {
	uint32_t cpu;
	uint32_t first_domain, nr_domains; /* innermost first */
	uint32_t nr_counted; /* of those domains; the lines of the rest were cut after the mask */
	bool cut;	     /* the input may lack its outer domains */
};

struct snapshot {
	unsigned version;     /* as the file says; 0 if nothing does */
	unsigned layout;      /* the version whose columns it really has */
	bool layout_in_doubt; /* an unknown patch added counters, and may have raised the version */
	bool lacks_timestamp;
	bool from_sysfs; /* there was no /proc/schedstat, so its counters are zeros that mean
			    nothing */
	uint64_t jiffies;
	uint64_t host; /* a hash of the name before each line of a log, or 0 */
	size_t cpu_extras, domain_extras;
	size_t mask_width; /* in characters, set by nr_cpu_ids; 0 if the masks differ in it */
	bool excerpt;	   /* its writer says that lines were left out */
	VEC(struct snapshot_cpu) cpus; /* ascending */
	VEC(struct snapshot_domain) domains;
	VEC(uint64_t) cpu_values;
	VEC(uint32_t) domain_values;
	VEC(uint64_t) domain_extra_values; /* apart, as their width is unknown */
};

static inline size_t snapshot_cpu_width(const struct snapshot *snap)
{
	return NR_CPU_FIELDS + snap->cpu_extras;
}

static inline const uint64_t *snapshot_cpu_values(const struct snapshot *snap,
						  const struct snapshot_cpu *cpu)
{
	return snap->cpu_values.at + (size_t)(cpu - snap->cpus.at) * snapshot_cpu_width(snap);
}

static inline const uint32_t *snapshot_domain_values(const struct snapshot *snap,
						     const struct snapshot_cpu *cpu, size_t domain)
{
	return snap->domain_values.at + (cpu->first_domain + domain) * NR_DOMAIN_FIELDS;
}

/* An extra counter's index follows those of the fields. */
static inline uint64_t snapshot_domain_value(const struct snapshot *snap,
					     const struct snapshot_cpu *cpu, size_t domain,
					     size_t index)
{
	if (index < NR_DOMAIN_FIELDS)
		return snapshot_domain_values(snap, cpu, domain)[index];
	return snap->domain_extra_values
		.at[(cpu->first_domain + domain) * snap->domain_extras + index - NR_DOMAIN_FIELDS];
}

static inline const struct snapshot_domain *
snapshot_domain(const struct snapshot *snap, const struct snapshot_cpu *cpu, size_t domain)
{
	return &snap->domains.at[cpu->first_domain + domain];
}

/* The CPU's outermost span, which is its partition; NULL if it has no domains. */
static inline const struct span *snapshot_partition(const struct snapshot *snap,
						    const struct snapshot_cpu *cpu)
{
	return cpu->nr_domains ? snapshot_domain(snap, cpu, cpu->nr_domains - 1)->span : NULL;
}

/* Makes room at once for as many lines as `like` has, which saves copying as they come. */
void snapshot_expect(struct snapshot *snap, const struct snapshot *like);
/* `columns` holds a line's numbers as printed, the extras after them. */
int snapshot_add_cpu(struct snapshot *snap, uint64_t cpu, const uint64_t *columns,
		     struct error *err);
/* Adds the next outer domain of the CPU added last. `columns` is NULL if it has no counters. */
int snapshot_add_domain(struct snapshot *snap, struct snapshot_domain domain,
			const struct line_layout *line, const uint64_t *columns, struct error *err);
void snapshot_drop_last_cpu(struct snapshot *snap);

/* True if both have the same CPUs, with the same domains. */
bool snapshot_same_hierarchy(const struct snapshot *a, const struct snapshot *b);
void snapshot_listed(const struct snapshot *snap, struct cpuset *listed);
/* The CPUs of every partition. */
void snapshot_spanned(const struct snapshot *snap, struct cpuset *spanned);
/*
 * Adds the CPUs of each partition whose members disagree about its span. show_schedstat() does
 * not stop a rebuild, so a snapshot taken during one can contradict itself.
 */
void snapshot_inconsistent(const struct snapshot *snap, struct cpuset *inconsistent);

/* Empties it and keeps the memory. */
void snapshot_clear(struct snapshot *snap);

void snapshot_copy(struct snapshot *snap, const struct snapshot *from);
void snapshot_free(struct snapshot *snap);

/*
 * What a counter of unknown width gained. If it fell from a value that fits 32 bits, it wrapped
 * there.
 */
static inline uint64_t counter_gain(uint64_t before, uint64_t after)
{
	return after < before && before <= UINT32_MAX ? (uint32_t)(after - before) : after - before;
}

#endif
