/* The CPUs that share a core, a cluster, a last-level cache, a node or a package, from sysfs. */
#ifndef CAPTURE_CPU_UNITS_H
#define CAPTURE_CPU_UNITS_H

#include "parse/sources/topology.h"
#include "schedstats/capture/sysroot.h"

/* Returns false, and leaves no CPUs, if sysfs does not say. */
bool cpu_unit_read(const struct sysroot *root, uint32_t cpu, enum sharing sharing,
		   struct cpuset *cpus);

#endif
