/* What a perf.data says of its machine, in the sections after its records. */
#ifndef PARSE_PERF_FEATURES_H
#define PARSE_PERF_FEATURES_H

#include "parse/perf/file.h"
#include "parse/schedstat/snapshot.h"
#include "parse/sources/topology.h"

/* Gives each CPU's domains as perf saved them at exit, in a snapshot with no counters. */
int perf_read_domains(const struct perf_file *file, struct span_table *spans,
		      struct snapshot *saved, struct error *err);
int perf_read_topology(const struct perf_file *file, struct span_table *spans,
		       struct topology *topology, struct error *err);
/* Gives NULL if the file lacks that section. */
char *perf_read_string(const struct perf_file *file, enum perf_feature feature);

#endif
