#include "parse/schedstat/snapshot.h"

#include <inttypes.h>

static int too_wide(const struct field *field, uint64_t value, struct error *err)
{
	return error_set(err, "%s is %" PRIu64 ", more than its 32 bits can hold", field->name,
			 value);
}

void snapshot_expect(struct snapshot *snap, const struct snapshot *like)
{
	const size_t values = like->domains.len * NR_DOMAIN_FIELDS + 1;

	vec_reserve(&snap->cpus, like->cpus.len);
	vec_reserve(&snap->domains, like->domains.len);
	vec_reserve(&snap->cpu_values, like->cpus.len * NR_CPU_FIELDS);
	vec_reserve(&snap->domain_values, values);
	mem_prefault(snap->domain_values.at, values * sizeof(*snap->domain_values.at));
}

int snapshot_add_cpu(struct snapshot *snap, uint64_t cpu, const uint64_t *columns,
		     struct error *err)
{
	const size_t width = snapshot_cpu_width(snap);
	uint64_t *values;

	if (cpu >= MAX_CPUS)
		return error_set(err, "cpu%" PRIu64 " is past the limit of %d CPUs", cpu, MAX_CPUS);
	if (snap->cpus.len && cpu <= vec_last(&snap->cpus)->cpu)
		return error_set(err,
				 "cpu%" PRIu64 " follows cpu%u: a line is repeated or out of "
				 "order, or a 'version' line is missing",
				 cpu, vec_last(&snap->cpus)->cpu);

	values = vec_reserve(&snap->cpu_values, snap->cpu_values.len + width);
	values += snap->cpu_values.len;
	for (size_t i = 0; i < cpu_line_layout.columns; i++) {
		const uint8_t field = cpu_line_layout.field[i];

		if (field == DEAD_FIELD)
			continue;
		if (cpu_fields[field].bits == 32 && columns[i] > UINT32_MAX)
			return too_wide(&cpu_fields[field], columns[i], err);
		values[field] = columns[i];
	}
	memcpy(values + NR_CPU_FIELDS, columns + cpu_line_layout.columns,
	       snap->cpu_extras * sizeof(*values));
	snap->cpu_values.len += width;
	*vec_add(&snap->cpus) = (struct snapshot_cpu){
		.cpu = (uint32_t)cpu,
		.first_domain = (uint32_t)snap->domains.len,
	};
	return 0;
}

int snapshot_add_domain(struct snapshot *snap, struct snapshot_domain domain,
			const struct line_layout *line, const uint64_t *columns, struct error *err)
{
	struct snapshot_cpu *cpu = vec_last(&snap->cpus);
	const struct span *inner = snapshot_partition(snap, cpu);
	uint64_t all_bits = 0;
	uint32_t *values;

	if (cpu->nr_domains == MAX_DOMAINS)
		return error_set(err, "cpu%u has more than the limit of %d domains", cpu->cpu,
				 MAX_DOMAINS);
	if (!cpuset_has(&domain.span->cpus, cpu->cpu))
		return error_set(err, "the mask of domain%u does not hold its own CPU, cpu%u",
				 cpu->nr_domains, cpu->cpu);
	if (inner && !cpuset_subset(&inner->cpus, &domain.span->cpus))
		return error_set(err, "the mask of cpu%u's domain%u does not hold that of domain%u",
				 cpu->cpu, cpu->nr_domains, cpu->nr_domains - 1);

	/* Dead fields land in one spare place at the end, which saves a branch for each column. */
	values = vec_reserve(&snap->domain_values, snap->domain_values.len + NR_DOMAIN_FIELDS + 1);
	values = memset(values + snap->domain_values.len, 0, NR_DOMAIN_FIELDS * sizeof(*values));
#pragma GCC unroll 4
	for (size_t i = 0, count = columns ? line->columns : 0; i < count; i++) {
		values[line->field[i]] = (uint32_t)columns[i];
		all_bits |= columns[i];
	}
	for (size_t i = 0; all_bits > UINT32_MAX && i < line->columns; i++)
		if (columns[i] > UINT32_MAX && line->field[i] != DEAD_FIELD)
			return too_wide(&domain_fields[line->field[i]], columns[i], err);
	snap->domain_values.len += NR_DOMAIN_FIELDS;
	for (size_t i = 0; i < snap->domain_extras; i++)
		*vec_add(&snap->domain_extra_values) = columns ? columns[line->columns + i] : 0;
	*vec_add(&snap->domains) = domain;
	cpu->nr_counted += columns && cpu->nr_counted == cpu->nr_domains;
	cpu->nr_domains++;
	return 0;
}

void snapshot_drop_last_cpu(struct snapshot *snap)
{
	snap->domains.len = vec_last(&snap->cpus)->first_domain;
	snap->domain_values.len = snap->domains.len * NR_DOMAIN_FIELDS;
	snap->domain_extra_values.len = snap->domains.len * snap->domain_extras;
	snap->cpu_values.len = --snap->cpus.len * snapshot_cpu_width(snap);
}

bool snapshot_same_hierarchy(const struct snapshot *a, const struct snapshot *b)
{
	if (a->cpus.len != b->cpus.len || a->domains.len != b->domains.len)
		return false;
	for (size_t i = 0; i < a->cpus.len; i++)
		if (a->cpus.at[i].cpu != b->cpus.at[i].cpu ||
		    a->cpus.at[i].nr_domains != b->cpus.at[i].nr_domains ||
		    a->cpus.at[i].cut != b->cpus.at[i].cut)
			return false;
	return !a->domains.len ||
	       !memcmp(a->domains.at, b->domains.at, a->domains.len * sizeof(*a->domains.at));
}

void snapshot_listed(const struct snapshot *snap, struct cpuset *listed)
{
	cpuset_clear(listed);
	vec_for_each(cpu, &snap->cpus)
		cpuset_add(listed, cpu->cpu);
}

void snapshot_spanned(const struct snapshot *snap, struct cpuset *spanned)
{
	const struct span *last = NULL;

	cpuset_clear(spanned);
	vec_for_each(cpu, &snap->cpus) {
		const struct span *partition = snapshot_partition(snap, cpu);

		if (partition && partition != last)
			cpuset_or(spanned, &partition->cpus);
		last = partition;
	}
}

void snapshot_inconsistent(const struct snapshot *snap, struct cpuset *inconsistent)
{
	AUTO_MAP struct map checked = { 0 };

	vec_for_each(cpu, &snap->cpus) {
		const struct span *partition = snapshot_partition(snap, cpu);

		if (!partition || cpu->cut || map_get(&checked, partition->id))
			continue;
		map_put(&checked, partition->id, 1);
		vec_for_each(other, &snap->cpus) {
			if (!other->cut && cpuset_has(&partition->cpus, other->cpu) &&
			    snapshot_partition(snap, other) != partition) {
				cpuset_or(inconsistent, &partition->cpus);
				break;
			}
		}
	}
}

void snapshot_clear(struct snapshot *snap)
{
	snap->version = snap->layout = 0;
	snap->jiffies = snap->host = 0;
	snap->cpu_extras = snap->domain_extras = snap->mask_width = 0;
	snap->excerpt = snap->layout_in_doubt = snap->lacks_timestamp = snap->from_sysfs = false;
	snap->cpus.len = snap->domains.len = 0;
	snap->cpu_values.len = snap->domain_values.len = snap->domain_extra_values.len = 0;
}

static void *copy_of(const void *items, size_t size)
{
	return size ? memcpy(xcalloc(size, 1), items, size) : NULL;
}

#define UNSHARE(vec) \
	((vec)->at = copy_of((vec)->at, (vec)->len * sizeof(*(vec)->at)), (vec)->cap = (vec)->len)

void snapshot_copy(struct snapshot *snap, const struct snapshot *from)
{
	snapshot_free(snap);
	*snap = *from;
	UNSHARE(&snap->cpus);
	UNSHARE(&snap->domains);
	UNSHARE(&snap->cpu_values);
	UNSHARE(&snap->domain_values);
	UNSHARE(&snap->domain_extra_values);
}

void snapshot_free(struct snapshot *snap)
{
	vec_free(&snap->cpus);
	vec_free(&snap->domains);
	vec_free(&snap->cpu_values);
	vec_free(&snap->domain_values);
	vec_free(&snap->domain_extra_values);
}
