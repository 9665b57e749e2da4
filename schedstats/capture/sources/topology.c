/* Reads the hardware's layout, the isolated CPUs and the domains' settings, whenever the domains
 * change. */
#include "schedstats/capture/sources/source.h"
#include <sys/utsname.h>

#include "schedstats/capture/cpu_units.h"
#include "schedstats/capture/domain_settings.h"

#define CGROUP_DIR "sys/fs/cgroup"
#define DEEPEST_PARTITION 8

static void put_cpus(struct buf *out, const char *kind, const struct cpuset *cpus)
{
	if (cpuset_empty(cpus))
		return;
	buf_printf(out, "%s ", kind);
	cpuset_put_list(out, cpus);
	buf_putc(out, '\n');
}

/* One CPU of each unit is enough to read it from. */
static void put_units(struct buf *out, const struct sysroot *root, const struct snapshot *snap,
		      enum sharing sharing)
{
	AUTO_CPUSET struct cpuset covered = { 0 }, unit = { 0 };

	vec_for_each(cpu, &snap->cpus) {
		if (cpuset_has(&covered, cpu->cpu) ||
		    !cpu_unit_read(root, cpu->cpu, sharing, &unit))
			continue;
		put_cpus(out, sharing_names[sharing], &unit);
		cpuset_or(&covered, &unit);
	}
}

/* A line for each stretch of CPUs that have one capacity. A kernel has the file for every CPU or
 * for none. */
static void put_capacities(struct buf *out, const struct sysroot *root, const struct snapshot *snap)
{
	AUTO_BUF struct buf text = { 0 }, kind = { 0 };
	AUTO_CPUSET struct cpuset alike = { 0 };
	uint64_t last = 0, capacity;

	vec_for_each(cpu, &snap->cpus) {
		const char *digits =
			sysroot_read(root, &text, CPU_DIR "/cpu%u/cpu_capacity", cpu->cpu);

		if (!digits || !substr_to_u64(substr_of(digits), &capacity) || !capacity ||
		    capacity > UINT16_MAX)
			break;
		if (capacity != last) {
			put_cpus(out, buf_str(&kind), &alike);
			cpuset_clear(&alike);
			kind.len = 0;
			buf_printf(&kind, "capacity %u", (unsigned)capacity);
		}
		cpuset_add(&alike, cpu->cpu);
		last = capacity;
	}
	put_cpus(out, buf_str(&kind), &alike);
}

/* These need root and, from Linux 6.4, sched/verbose, which is not ours to switch on. */
static void put_debugfs_names(struct buf *out, const struct sysroot *root,
			      const struct snapshot *snap)
{
	AUTO_BUF struct buf text = { 0 }, lines = { 0 };
	const char *dir = sysroot_domains_dir(root);

	vec_for_each(cpu, &snap->cpus) {
		if (!cpu->nr_domains)
			continue;
		buf_printf(&lines, "names %u", cpu->cpu);
		for (uint32_t i = 0; i < cpu->nr_domains; i++) {
			const char *name = sysroot_read(root, &text, "%s/cpu%u/domain%u/name", dir,
							cpu->cpu, i);

			if (!name || !span_is_level_name(substr_of(name)))
				return;
			buf_printf(&lines, " %s", name);
		}
		buf_putc(&lines, '\n');
	}
	buf_add(out, lines.at, lines.len);
}

/* From Linux 6.7 a "remote" partition can lie below cgroups that are only members. */
static void find_partitions(const struct sysroot *root, const char *dir, unsigned depth,
			    struct cpuset *lists)
{
	AUTO_NAMES struct names entries = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	AUTO_BUF struct buf text = { 0 };

	sysroot_list(root, &entries, "%s", dir);
	vec_for_each(entry, &entries) {
		AUTO_FREE char *child = xasprintf("%s/%s", dir, *entry);
		const char *kind = sysroot_read(root, &text, "%s/cpuset.cpus.partition", child);

		if (!kind)
			continue;
		if (streq(kind, "root") || streq(kind, "isolated")) {
			sysroot_cpus(root, &cpus, "%s/cpuset.cpus.effective", child);
			cpuset_or(&lists[streq(kind, "root") ? LIST_PARTITION : LIST_ISOLATED],
				  &cpus);
		}
		if (depth < DEEPEST_PARTITION)
			find_partitions(root, child, depth + 1, lists);
	}
}

/* The other partitions may have left the root's with one CPU. */
static void add_root_partition(const struct sysroot *root, struct cpuset *lists)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	if (cpuset_empty(&lists[LIST_PARTITION]) &&
	    cpuset_subset(&lists[LIST_ISOLATED], &lists[LIST_ISOLCPUS]))
		return;
	sysroot_cpus(root, &cpus, CGROUP_DIR "/cpuset.cpus.effective");
	cpuset_remove(&cpus, &lists[LIST_ISOLCPUS]);
	if (cpuset_count(&cpus) == 1)
		cpuset_or(&lists[LIST_PARTITION], &cpus);
}

static void put_lists(struct buf *out, const struct sysroot *root, const struct snapshot *snap)
{
	struct cpuset lists[NR_CPU_LISTS] = { 0 };
	bool unexplained = false;

	sysroot_cpus(root, &lists[LIST_PRESENT], CPU_DIR "/present");
	sysroot_cpus(root, &lists[LIST_ISOLCPUS], CPU_DIR "/isolated");
	sysroot_cpus(root, &lists[LIST_NOHZ_FULL], CPU_DIR "/nohz_full");
	if (cpuset_empty(&lists[LIST_NOHZ_FULL]))
		buf_printf(out, "%s\n", cpu_list_names[LIST_NOHZ_FULL]);
	if (sysroot_cpus(root, &lists[LIST_E_CORES], PMU_DIR "/cpu_atom/cpus"))
		sysroot_cpus(root, &lists[LIST_P_CORES], PMU_DIR "/cpu_core/cpus");
	vec_for_each(cpu, &snap->cpus)
		unexplained |= !cpu->nr_domains && !cpuset_has(&lists[LIST_ISOLCPUS], cpu->cpu);
	if (unexplained) {
		sysroot_cpus(root, &lists[LIST_ISOLATED], CGROUP_DIR "/cpuset.cpus.isolated");
		find_partitions(root, CGROUP_DIR, 0, lists);
		add_root_partition(root, lists);
	}
	for (enum cpu_list list = 0; list < NR_CPU_LISTS; list++) {
		put_cpus(out, cpu_list_names[list], &lists[list]);
		cpuset_free(&lists[list]);
	}
}

static void put_topology(struct buf *out, const struct sysroot *root, const struct snapshot *snap)
{
	AUTO_CPUSET struct cpuset book = { 0 };
	struct utsname names;

	put_lists(out, root, snap);
	put_capacities(out, root, snap);
	put_units(out, root, snap, SHARE_PACKAGE);
	if (!snap->domains.len || snap->domains.at[0].name)
		return;
	put_debugfs_names(out, root, snap);
	if (uname(&names) == 0 && !topology_names_levels_on(names.machine) &&
	    !cpu_unit_read(root, snap->cpus.at[0].cpu, SHARE_BOOK, &book))
		return;
	for (enum sharing sharing = SHARE_CORE; sharing <= SHARE_DRAWER; sharing++)
		put_units(out, root, snap, sharing);
}

struct state {
	struct domain_reader reader;
	struct domain_settings settings;
};

static bool reads_settings(const struct sampling *sampling)
{
	return sampling->has_schedstat && sampling->request.domain_settings;
}

static int open_source(void *state, struct sampling *sampling, struct error *err)
{
	(void)err;
	if (reads_settings(sampling))
		domain_settings_prepare(&((struct state *)state)->reader, &sampling->root);
	return 0;
}

/* Before a run, where it takes none of the run's time. */
static void read_settings(void *data, struct sampling *sampling)
{
	struct state *state = data;

	domain_settings_free(&state->settings);
	if (reads_settings(sampling))
		domain_settings_read(&state->settings, &state->reader, &sampling->root);
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	struct state *state = data;

	(void)err;
	if (!sampling->new_hierarchy)
		return 0;
	put_topology(out, &sampling->root, sampling->new_hierarchy);
	if (sampling->number)
		read_settings(state, sampling);
	vec_for_each(alike, &state->settings) {
		buf_printf(out, "settings %u ", alike->index);
		buf_put_numbers(out, alike->tunables, NR_DOMAIN_TUNABLES, ' ');
		cpuset_put_list(out, &alike->cpus);
		buf_printf(out, "\t%s\n", alike->flags);
	}
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	domain_reader_close(&state->reader);
	domain_settings_free(&state->settings);
}

const struct source_sampler topology_sampler = {
	.parser = &topology_parser,
	.state_size = sizeof(struct state),
	.open = open_source,
	.begin_run = read_settings,
	.read = read_source,
	.close = close_source,
};
