/*
 * In place of /proc/schedstat: the domains that sysfs's topology implies. They fill the sample's
 * snapshot, which then has no counters.
 */
#ifndef PARSE_SOURCES_SYSFS_TREE_H
#define PARSE_SOURCES_SYSFS_TREE_H

#include "parse/sources/source.h"

extern const struct source_parser sysfs_tree_parser;

#endif
