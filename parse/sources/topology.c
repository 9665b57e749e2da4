#include "parse/sources/topology.h"

#include "parse/schedstat/snapshot.h"

const char *const sharing_names[NR_SHARINGS] = { "core", "cluster", "cache",  "node",
						 "book", "drawer",  "package" };
const char *const cpu_list_names[NR_CPU_LISTS] = { "present",	"isolcpus", "isolated", "partition",
						   "nohz_full", "p-cores",  "e-cores" };

const char *const domain_tunable_names[NR_DOMAIN_TUNABLES] = { "min_interval", "max_interval",
							       "busy_factor", "imbalance_pct",
							       "cache_nice_tries" };

bool topology_names_levels_on(const char *arch)
{
	return !substr_starts(substr_of(arch), "ppc") && !substr_starts(substr_of(arch), "s390");
}

void topology_add(struct topology *topology, enum sharing sharing, const struct span *span)
{
	cpuset_for_each(cpu, &span->cpus) {
		vec_extend(&topology->cpus, cpu + 1);
		topology->cpus.at[cpu].shares[sharing] = span;
	}
}

const struct span *topology_shared(const struct topology *topology, uint32_t cpu,
				   enum sharing sharing)
{
	return cpu < topology->cpus.len ? topology->cpus.at[cpu].shares[sharing] : NULL;
}

uint32_t topology_capacity(const struct topology *topology, uint32_t cpu)
{
	return cpu < topology->cpus.len ? topology->cpus.at[cpu].capacity : 0;
}

/* Cores of one design can differ a little, by their highest frequency. */
static bool are_alike(uint32_t smaller, uint32_t larger)
{
	return smaller >= larger - larger / 10;
}

static bool capacities_differ(const struct topology *topology, uint32_t cpu)
{
	return topology_capacity(topology, cpu) &&
	       !are_alike(topology->least_capacity, topology->most_capacity);
}

bool topology_is_little(const struct topology *topology, uint32_t cpu)
{
	if (!cpuset_empty(&topology->lists[LIST_P_CORES]))
		return cpuset_has(&topology->lists[LIST_E_CORES], cpu);
	return capacities_differ(topology, cpu) && !topology_is_big(topology, cpu) &&
	       are_alike(topology->least_capacity, topology_capacity(topology, cpu));
}

bool topology_is_big(const struct topology *topology, uint32_t cpu)
{
	if (!cpuset_empty(&topology->lists[LIST_P_CORES]))
		return cpuset_has(&topology->lists[LIST_P_CORES], cpu);
	return capacities_differ(topology, cpu) &&
	       are_alike(topology_capacity(topology, cpu), topology->most_capacity);
}

const char *topology_core_kind(const struct topology *topology, uint32_t cpu)
{
	const bool is_intel = !cpuset_empty(&topology->lists[LIST_P_CORES]);

	if (topology_is_big(topology, cpu))
		return is_intel ? "P-core" : "big";
	if (topology_is_little(topology, cpu))
		return is_intel ? "E-core" : "little";
	return capacities_differ(topology, cpu) ? "medium" : NULL;
}

static int parse_capacity(struct topology *topology, struct substr rest, struct error *err)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };
	uint64_t capacity;

	if (!substr_numbers(&rest, &capacity, 1) || !capacity || capacity > UINT16_MAX)
		return error_set(err, "not a capacity of CPUs");
	if (cpuset_parse_list(&cpus, rest, err) < 0)
		return -1;
	cpuset_for_each(cpu, &cpus)
		vec_extend(&topology->cpus, cpu + 1)[cpu].capacity = (uint32_t)capacity;
	if (!topology->least_capacity || capacity < topology->least_capacity)
		topology->least_capacity = (uint32_t)capacity;
	topology->most_capacity = MAX(topology->most_capacity, (uint32_t)capacity);
	return 0;
}

static int parse_names(struct topology *topology, struct span_table *spans, struct substr rest,
		       struct error *err)
{
	struct topology_cpu *facts;
	uint64_t cpu;

	if (!substr_numbers(&rest, &cpu, 1) || cpu >= MAX_CPUS)
		return error_set(err, "level names for a CPU that cannot exist");
	vec_extend(&topology->cpus, cpu + 1);
	facts = &topology->cpus.at[cpu];
	if (facts->nr_names)
		return error_set(err, "a second line of level names for one CPU");
	facts->first_name = (uint32_t)topology->names.len;
	for (struct substr word; (word = substr_word(&rest)).len; facts->nr_names++) {
		const char *name = span_level_name(spans, word, err);

		if (!name)
			return -1;
		if (facts->nr_names == MAX_DOMAINS)
			return error_set(err, "more than the limit of %d domains", MAX_DOMAINS);
		*vec_add(&topology->names) = name;
	}
	return 0;
}

static int parse_setting(struct topology *topology, struct span_table *spans, struct substr rest,
			 struct error *err)
{
	struct substr words = substr_cut(&rest, '\t');
	struct domain_setting setting = { 0 };
	uint64_t index;

	if (topology->settings.len == MAX_DOMAIN_SETTINGS)
		return line_over_limit(err, MAX_DOMAIN_SETTINGS, "different settings of domains");
	if (!substr_numbers(&words, &index, 1) || index >= MAX_DOMAINS ||
	    !substr_numbers(&words, setting.tunables, NR_DOMAIN_TUNABLES) || rest.len > USUAL_TEXT)
		return error_set(err, "not the flags and tunables of a domain");
	setting.index = (uint32_t)index;
	setting.cpus = span_from_list(spans, substr_word(&words), err);
	setting.flags = setting.cpus ? span_text(spans, rest, err) : NULL;
	if (!setting.flags)
		return -1;
	*vec_add(&topology->settings) = setting;
	return 0;
}

static void free_topology(void *topology)
{
	topology_free(topology);
}

static const struct attachment_type in_run = ATTACHMENT_TYPE(struct topology, NULL, free_topology);

const struct topology *run_topology(const struct run_info *info)
{
	return attachments_peek(&info->sources, &in_run);
}

struct topology *run_edit_topology(struct run_info *info)
{
	return attachments_get(&info->sources, &in_run);
}

/* New data replaces the old. */
static void begin_data(const struct source_input *in)
{
	topology_free(run_edit_topology(in->info));
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct topology *topology = run_edit_topology(in->info);
	const struct substr kind = substr_word(&line);

	if (substr_is(kind, "names"))
		return parse_names(topology, in->spans, line, err);
	if (substr_is(kind, "settings"))
		return parse_setting(topology, in->spans, line, err);
	if (substr_is(kind, "capacity"))
		return parse_capacity(topology, line, err);
	topology->has_nohz_full |= substr_is(kind, cpu_list_names[LIST_NOHZ_FULL]);
	for (enum cpu_list list = 0; list < NR_CPU_LISTS; list++)
		if (substr_is(kind, cpu_list_names[list]))
			return cpuset_parse_list(&topology->lists[list], line, err);
	for (enum sharing sharing = 0; sharing < NR_SHARINGS; sharing++) {
		if (substr_is(kind, sharing_names[sharing])) {
			const struct span *span = span_from_list(in->spans, line, err);

			if (!span)
				return -1;
			topology_add(topology, sharing, span);
		}
	}
	return 0;
}

void topology_free(struct topology *topology)
{
	vec_free(&topology->cpus);
	vec_free(&topology->names);
	vec_free(&topology->settings);
	array_for_each(list, topology->lists)
		cpuset_free(list);
	topology->least_capacity = topology->most_capacity = 0;
	topology->has_nohz_full = false;
}

static void keep_line(struct latest_lines *latest, struct substr line)
{
	latest_lines_set(latest, latest->lines.len, line);
}

const struct source_parser topology_parser = {
	.name = "topology",
	.begin_data = begin_data,
	.read_line = read_line,
	.keep_line = keep_line,
	.data_replaces = true,
};
