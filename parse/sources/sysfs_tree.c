/*
 * In place of /proc/schedstat: the domains that sysfs's topology implies. They fill the sample's
 * snapshot, which then has no counters.
 */
#include "parse/sources/schedstat.h"
#include "parse/sources/source.h"

/* A line is a CPU's number, and then a level's name and CPUs for each domain. */
static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	static const uint64_t zeros[2 * NR_CPU_FIELDS];
	struct snapshot *snap = &sample_edit_schedstat(in->sample)->snap;
	const uint64_t ns = in->sample->clocks.ns[CLOCK_KIND_MONOTONIC];
	uint64_t cpu;

	if (!substr_numbers(&line, &cpu, 1) || snap->version)
		return error_set(err, "not a CPU's domains from sysfs");
	snap->from_sysfs = true;
	snap->jiffies = in->info->hz ? ns / (NS_PER_SECOND / in->info->hz) : 0;
	if (snapshot_add_cpu(snap, cpu, zeros, err) < 0)
		return -1;
	for (struct substr name; (name = substr_word(&line)).len;) {
		struct snapshot_domain domain = { .name = span_level_name(in->spans, name, err) };

		domain.span =
			domain.name ? span_from_list(in->spans, substr_word(&line), err) : NULL;
		if (!domain.span || snapshot_add_domain(snap, domain, NULL, NULL, err) < 0)
			return -1;
	}
	return 0;
}

const struct source_parser sysfs_tree_parser = { .name = "sysfs-tree",
						 .needs_every_line = true,
						 .read_line = read_line };
