/* Without /proc/schedstat: the online CPUs, and the domains that their topology in sysfs implies.
 */
#include "parse/sources/source.h"
#include "schedstats/capture/clocks.h"
#include "schedstats/capture/cpu_units.h"
#include "schedstats/capture/sources/source.h"

struct state {
	struct polled_file online;
	struct buf text, lines;
	struct snapshot cpus; /* for the topology source; it has no domains */
};

static int read_online(struct state *state, struct sampling *sampling, struct cpuset *online,
		       struct error *err)
{
	state->online.path = CPU_DIR "/online";
	if (polled_read(&sampling->root, &state->online, &state->text) < 0)
		return error_errno(err, "%s/%s", sampling->root.label, state->online.path);
	if (cpuset_parse_list(online, substr_trim(substr_of_buf(&state->text)), err) < 0 ||
	    cpuset_empty(online))
		return error_set(err, "%s/%s is not a list of CPUs", sampling->root.label,
				 state->online.path);
	return 0;
}

static int open_source(void *state, struct sampling *sampling, struct error *err)
{
	return sampling->has_schedstat ? 0 : read_online(state, sampling, &sampling->online, err);
}

/* As sd_parent_degenerate() does, leaves out a level that adds no CPU to the one below. */
static void put_level(struct buf *out, const char *name, struct cpuset *unit,
		      const struct cpuset *balanced, struct cpuset *below)
{
	cpuset_and(unit, balanced);
	if (!cpuset_subset(below, unit) || cpuset_equal(below, unit))
		return;
	buf_printf(out, " %s ", name);
	cpuset_put_list(out, unit);
	cpuset_copy(below, unit);
}

static void put_domains(struct buf *out, const struct sysroot *root, uint32_t cpu,
			const struct cpuset *balanced, const struct cpuset *nodeless)
{
	AUTO_CPUSET struct cpuset below = { 0 }, unit = { 0 }, cache = { 0 }, node = { 0 };

	cpuset_add(&below, cpu);
	if (!cpu_unit_read(root, cpu, SHARE_NODE, &node))
		cpuset_copy(&node, nodeless);
	/* On s390, which has books, sysfs lists only a core's own caches. */
	if (cpu_unit_read(root, cpu, SHARE_BOOK, &unit) ||
	    !cpu_unit_read(root, cpu, SHARE_CACHE, &cache))
		cpu_unit_read(root, cpu, SHARE_PACKAGE, &cache);
	cpuset_and(&cache, &node);

	cpu_unit_read(root, cpu, SHARE_CORE, &unit);
	put_level(out, "SMT", &unit, balanced, &below);
	if (cpu_unit_read(root, cpu, SHARE_CLUSTER, &unit) &&
	    cpuset_count(&unit) < cpuset_count(&cache))
		put_level(out, "CLS", &unit, balanced, &below);
	put_level(out, "MC", &cache, balanced, &below);
	if (cpu_unit_read(root, cpu, SHARE_BOOK, &unit))
		put_level(out, "BOOK", &unit, balanced, &below);
	if (cpu_unit_read(root, cpu, SHARE_DRAWER, &unit))
		put_level(out, "DRAWER", &unit, balanced, &below);
	put_level(out, "PKG", &node, balanced, &below);
	cpuset_copy(&unit, balanced);
	put_level(out, "NUMA", &unit, balanced, &below);
}

/* The CPUs of an offline node are in no node's list, and count as one node. */
static void find_nodeless(struct cpuset *nodeless, const struct sampling *sampling)
{
	AUTO_CPUSET struct cpuset node = { 0 };

	cpuset_copy(nodeless, &sampling->online);
	cpuset_for_each(cpu, &sampling->online)
		if (cpuset_has(nodeless, cpu) &&
		    cpu_unit_read(&sampling->root, cpu, SHARE_NODE, &node))
			cpuset_remove(nodeless, &node);
}

static void build_lines(struct state *state, const struct sampling *sampling)
{
	AUTO_CPUSET struct cpuset balanced = { 0 }, isolated = { 0 }, nodeless = { 0 };

	find_nodeless(&nodeless, sampling);
	cpuset_copy(&balanced, &sampling->online);
	sysroot_cpus(&sampling->root, &isolated, CPU_DIR "/isolated");
	cpuset_remove(&balanced, &isolated);
	sysroot_cpus(&sampling->root, &isolated, "sys/fs/cgroup/cpuset.cpus.isolated");
	cpuset_remove(&balanced, &isolated);

	state->lines.len = 0;
	snapshot_clear(&state->cpus);
	cpuset_for_each(cpu, &sampling->online) {
		buf_put_u64(&state->lines, cpu);
		if (cpuset_has(&balanced, cpu))
			put_domains(&state->lines, &sampling->root, cpu, &balanced, &nodeless);
		buf_putc(&state->lines, '\n');
		*vec_add(&state->cpus.cpus) =
			(struct snapshot_cpu){ cpu, .nr_domains = cpuset_has(&balanced, cpu) };
	}
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	AUTO_CPUSET struct cpuset online = { 0 };
	struct state *state = data;

	if (sampling->has_schedstat)
		return 0;
	clocks_read(&sampling->sample.clocks);
	if (read_online(state, sampling, &online, err) < 0)
		return -1;
	sampling->new_hierarchy = NULL;
	if (!sampling->number || !cpuset_equal(&online, &sampling->online)) {
		cpuset_copy(&sampling->online, &online);
		build_lines(state, sampling);
		sampling->new_hierarchy = &state->cpus;
	}
	buf_add(out, state->lines.at, state->lines.len);
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	polled_close(&state->online);
	buf_free(&state->text);
	buf_free(&state->lines);
	snapshot_free(&state->cpus);
}

const struct source_sampler sysfs_tree_sampler = {
	.parser = &sysfs_tree_parser,
	.state_size = sizeof(struct state),
	.open = open_source,
	.read = read_source,
	.close = close_source,
};
