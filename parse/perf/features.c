#include "parse/perf/features.h"

#define FIRST_NAMED_VERSION 17

static int read_cpu_domains(struct perf_cursor *in, struct span_table *spans,
			    struct snapshot *saved, struct error *err)
{
	struct snapshot_cpu cpu = { .first_domain = (uint32_t)saved->domains.len };

	cpu.cpu = (uint32_t)perf_number(in, 4);
	cpu.nr_domains = (uint32_t)perf_number(in, 4);
	if (cpu.cpu >= MAX_CPUS)
		return error_set(err, "cpu%u is past the limit of %d CPUs", cpu.cpu, MAX_CPUS);
	if (cpu.nr_domains > MAX_DOMAINS)
		return error_set(err, "cpu%u has more than the limit of %d domains", cpu.cpu,
				 MAX_DOMAINS);
	if (saved->cpus.len && cpu.cpu <= vec_last(&saved->cpus)->cpu)
		return error_set(err, "its CPUs are out of order");
	*vec_add(&saved->cpus) = cpu;

	for (uint32_t i = 0; i < cpu.nr_domains; i++) {
		struct snapshot_domain *domain = vec_add(&saved->domains);

		if (perf_number(in, 4) != i)
			return error_set(err, "cpu%u's domains are out of order", cpu.cpu);
		if (saved->version >= FIRST_NAMED_VERSION) {
			domain->name = span_level_name(spans, perf_string(in), err);
			if (!domain->name)
				return -1;
		}
		domain->span = span_from_mask(spans, substr_trim(perf_string(in)), i, err);
		if (!domain->span)
			return -1;
		perf_string(in); /* the same CPUs as a list */
	}
	return 0;
}

int perf_read_domains(const struct perf_file *file, struct span_table *spans,
		      struct snapshot *saved, struct error *err)
{
	AUTO_CURSOR struct perf_cursor in = perf_cursor_on(file, file->features[PERF_CPU_DOMAINS]);
	int status = 0;

	if (in.at == in.end)
		return 0;
	saved->version = (unsigned)perf_number(&in, 4);
	perf_number(&in, 4); /* the most domains that a CPU has */
	while (status == 0 && !in.failed && in.at < in.end)
		status = read_cpu_domains(&in, spans, saved, err);
	if (in.failed)
		status = error_set(err, "it ends too soon");
	return status < 0 ? error_wrap(err, "damaged perf.data: CPU-domain section") : 0;
}

struct topology_reader {
	struct perf_cursor in;
	struct span_table *spans;
	struct topology *topology;
	struct error *err;
	bool failed;
};

/* Reads a CPU list and books it as one core, cache, node or package. */
static const struct span *read_sharing(struct topology_reader *reader, enum sharing sharing)
{
	const struct span *span =
		span_from_list(reader->spans, perf_string(&reader->in), reader->err);

	if (span)
		topology_add(reader->topology, sharing, span);
	reader->failed |= !span || reader->in.failed;
	return span;
}

static void read_cores(struct topology_reader *reader)
{
	for (uint64_t n = perf_number(&reader->in, 4); n && !reader->failed; n--)
		read_sharing(reader, SHARE_PACKAGE);
	for (uint64_t n = perf_number(&reader->in, 4); n && !reader->failed; n--)
		read_sharing(reader, SHARE_CORE);
}

static void read_nodes(struct topology_reader *reader)
{
	for (uint64_t n = perf_number(&reader->in, 4); n && !reader->failed; n--) {
		perf_take(&reader->in, 4 + 8 + 8); /* id, total and free memory */
		read_sharing(reader, SHARE_NODE);
	}
}

/* perf sorts the caches by level, so each CPU is left with its last-level one. */
static void read_caches(struct topology_reader *reader)
{
	struct perf_cursor *in = &reader->in;

	if (perf_number(in, 4) != 1) /* the section's version */
		return;
	for (uint64_t n = perf_number(in, 4); n && !reader->failed; n--) {
		const uint64_t level = perf_number(in, 4);
		const struct span *span;

		perf_take(in, 4 + 4 + 4); /* line size, sets, ways */
		perf_string(in);	  /* type */
		perf_string(in);	  /* size */
		span = read_sharing(reader, SHARE_CACHE);
		if (span && level == 2)
			topology_add(reader->topology, SHARE_CLUSTER, span);
	}
}

int perf_read_topology(const struct perf_file *file, struct span_table *spans,
		       struct topology *topology, struct error *err)
{
	static const struct {
		enum perf_feature feature;
		void (*read)(struct topology_reader *reader);
	} sections[] = {
		{ PERF_CPU_TOPOLOGY, read_cores },
		{ PERF_NUMA_TOPOLOGY, read_nodes },
		{ PERF_CACHE, read_caches },
	};
	AUTO_FREE char *arch = perf_read_string(file, PERF_ARCH);

	if (arch && !topology_names_levels_on(arch))
		return 0;
	array_for_each(section, sections) {
		struct topology_reader reader = {
			perf_cursor_on(file, file->features[section->feature]), spans, topology, err
		};

		if (reader.in.at < reader.in.end)
			section->read(&reader);
		perf_cursor_free(&reader.in);
		if (reader.in.failed)
			error_format(err, "it ends too soon");
		if (reader.failed || reader.in.failed)
			return error_wrap(err, "damaged perf.data: topology section");
	}
	return 0;
}

char *perf_read_string(const struct perf_file *file, enum perf_feature feature)
{
	AUTO_CURSOR struct perf_cursor in = perf_cursor_on(file, file->features[feature]);
	const struct substr text = perf_string(&in);

	return text.len ? substr_dup(text) : NULL;
}
