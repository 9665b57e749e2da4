#include "schedstats/capture/cpu_units.h"

#define MOST_CACHES 16
#define NODE_DIR "sys/devices/system/node"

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

static bool read_node(const struct sysroot *root, uint32_t cpu, struct cpuset *cpus)
{
	AUTO_NAMES struct names entries = { 0 };

	sysroot_list(root, &entries, NODE_DIR);
	vec_for_each(entry, &entries)
		if (substr_starts(substr_of(*entry), "node") &&
		    sysroot_cpus(root, cpus, NODE_DIR "/%s/cpulist", *entry) &&
		    cpuset_has(cpus, cpu))
			return true;
	cpuset_clear(cpus);
	return false;
}

bool cpu_unit_read(const struct sysroot *root, uint32_t cpu, enum sharing sharing,
		   struct cpuset *cpus)
{
	static const char *const files[NR_SHARINGS] = {
		[SHARE_CORE] = "thread_siblings_list", [SHARE_CLUSTER] = "cluster_cpus_list",
		[SHARE_BOOK] = "book_siblings_list",   [SHARE_DRAWER] = "drawer_siblings_list",
		[SHARE_PACKAGE] = "package_cpus_list",
	};

	if (!files[sharing])
		return (sharing == SHARE_NODE ? read_node : read_last_cache)(root, cpu, cpus);
	return sysroot_cpus(root, cpus, CPU_DIR "/cpu%u/topology/%s", cpu, files[sharing]) ||
	       /* Its name before Linux 5.3. */
	       (sharing == SHARE_PACKAGE &&
		sysroot_cpus(root, cpus, CPU_DIR "/cpu%u/topology/core_siblings_list", cpu));
}
