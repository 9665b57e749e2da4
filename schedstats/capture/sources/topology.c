#include "schedstats/capture/sources/topology.h"

#include <sys/utsname.h>

#include "parse/sources/topology.h"

#define CGROUP_DIR "sys/fs/cgroup"
#define DEEPEST_PARTITION 8
#define MOST_CACHES 16

static void put_cpus(struct buf *out, const char *kind, const struct cpuset *cpus)
{
	if (cpuset_empty(cpus))
		return;
	buf_printf(out, "%s ", kind);
	cpuset_put_list(out, cpus);
	buf_putc(out, '\n');
}

static bool read_last_cache(const struct sysroot *root, uint32_t cpu, struct cpuset *cpus)
{
	AUTO_CPUSET struct cpuset shared = { 0 };

	cpuset_clear(cpus);
	/* Caches are listed from the nearest. A tree made by hand may skip some. */
	for (unsigned i = 0; i < MOST_CACHES; i++) {
		if (sysroot_cpus(root, &shared, CPU_DIR "/cpu%u/cache/index%u/shared_cpu_list", cpu,
				 i))
			cpuset_copy(cpus, &shared);
		else if (sysroot_is_live(root))
			break;
	}
	return !cpuset_empty(cpus);
}

/* One CPU of each unit is enough to read it from. Returns true if there were any. */
static bool put_units(struct buf *out, const struct sysroot *root, const struct snapshot *snap,
		      enum sharing sharing, const char *file)
{
	AUTO_CPUSET struct cpuset covered = { 0 }, unit = { 0 };

	vec_for_each(cpu, &snap->cpus) {
		if (cpuset_has(&covered, cpu->cpu) ||
		    !(file ? sysroot_cpus(root, &unit, CPU_DIR "/cpu%u/topology/%s", cpu->cpu, file)
			   : read_last_cache(root, cpu->cpu, &unit)))
			continue;
		put_cpus(out, sharing_names[sharing], &unit);
		cpuset_or(&covered, &unit);
	}
	return !cpuset_empty(&covered);
}

static void put_nodes(struct buf *out, const struct sysroot *root)
{
	AUTO_NAMES struct names entries = { 0 };
	AUTO_CPUSET struct cpuset node = { 0 };

	sysroot_list(root, &entries, "sys/devices/system/node");
	vec_for_each(entry, &entries)
		if (substr_starts(substr_of(*entry), "node") &&
		    sysroot_cpus(root, &node, "sys/devices/system/node/%s/cpulist", *entry))
			put_cpus(out, sharing_names[SHARE_NODE], &node);
}

/* These need root and, from Linux 6.4, sched/verbose, which is not ours to switch on. */
static void put_debugfs_names(struct buf *out, const struct sysroot *root,
			      const struct snapshot *snap)
{
	AUTO_BUF struct buf text = { 0 }, lines = { 0 };

	vec_for_each(cpu, &snap->cpus) {
		if (!cpu->nr_domains)
			continue;
		buf_printf(&lines, "names %u", cpu->cpu);
		for (uint32_t i = 0; i < cpu->nr_domains; i++) {
			const char *name = sysroot_read(
				root, &text, SCHED_DEBUG_DIR "/domains/cpu%u/domain%u/name",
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

static void put_isolation(struct buf *out, const struct sysroot *root, const struct snapshot *snap)
{
	struct cpuset lists[NR_CPU_LISTS] = { 0 };
	bool unexplained = false;

	sysroot_cpus(root, &lists[LIST_PRESENT], CPU_DIR "/present");
	sysroot_cpus(root, &lists[LIST_ISOLCPUS], CPU_DIR "/isolated");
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
	struct utsname names;

	put_isolation(out, root, snap);
	if (!put_units(out, root, snap, SHARE_PACKAGE, "package_cpus_list"))
		put_units(out, root, snap, SHARE_PACKAGE,
			  "core_siblings_list"); /* before Linux 5.3 */
	if (!snap->domains.len || snap->domains.at[0].name)
		return;
	put_debugfs_names(out, root, snap);
	if (uname(&names) == 0 && !topology_names_levels_on(names.machine))
		return;
	put_units(out, root, snap, SHARE_CORE, "thread_siblings_list");
	put_units(out, root, snap, SHARE_CLUSTER, "cluster_cpus_list");
	put_units(out, root, snap, SHARE_CACHE, NULL);
	put_nodes(out, root);
}

static int read_source(void *state, struct sampling *sampling, struct buf *data, struct error *err)
{
	(void)state, (void)err;
	if (sampling->new_hierarchy)
		put_topology(data, &sampling->root, sampling->new_hierarchy);
	return 0;
}

const struct source_sampler topology_sampler = { .parser = &topology_parser, .read = read_source };
