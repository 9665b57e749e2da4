/* /proc/schedstat, and what the recorder saw of the scheduler as it read the file. */
#ifndef PARSE_SOURCES_SCHEDSTAT_H
#define PARSE_SOURCES_SCHEDSTAT_H

#include "parse/schedstat/snapshot.h"
#include "parse/sources/source.h"

/* Signs of a rebuild of the domains since the sample before. */
struct rebuild_evidence {
	struct cpuset bounced;	 /* CPUs that went both offline and online */
	struct cpuset recreated; /* CPUs that seem to have new domains */
	bool somewhere;		 /* some partition was rebuilt, and nothing says which */
};

struct schedstat_sample {
	struct snapshot snap;
	enum tristate enabled;	 /* kernel.sched_schedstats */
	enum tristate sched_ext; /* whether a BPF scheduler was loaded */
	bool sched_ext_partial;	 /* it had only the tasks that chose SCHED_EXT */
	struct rebuild_evidence evidence;
};

extern const struct source_parser schedstat_parser;

const struct schedstat_sample *sample_schedstat(const struct sample *sample);
struct schedstat_sample *sample_edit_schedstat(struct sample *sample);
/* That of a recording's sample, once it has begun. */
struct snapshot_parser *sample_snapshot_parser(struct sample *sample);

static inline const struct snapshot *sample_snapshot(const struct sample *sample)
{
	return &sample_schedstat(sample)->snap;
}

#endif
