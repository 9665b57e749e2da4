/* Without /proc/schedstat: the online CPUs, and the domains that their topology in sysfs implies.
 */
#ifndef CAPTURE_SOURCES_SYSFS_TREE_H
#define CAPTURE_SOURCES_SYSFS_TREE_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler sysfs_tree_sampler;

#endif
