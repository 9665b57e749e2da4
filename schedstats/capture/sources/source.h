/* How a source is read from the live machine. */
#ifndef CAPTURE_SOURCES_SOURCE_H
#define CAPTURE_SOURCES_SOURCE_H

#include "parse/schedstat/snapshot.h"
#include "parse/sources/threads.h"
#include "schedstats/capture/sysroot.h"

enum schedstat_use { SCHEDSTAT_REQUIRED, SCHEDSTAT_IF_PRESENT, SCHEDSTAT_UNUSED };

/* What the user asked to have sampled. */
struct capture_request {
	const char *sysroot; /* NULL for this machine */
	const char *const *event_lists;
	size_t nr_event_lists;
	enum schedstat_use schedstat;
	enum task_set tasks; /* TASKS_UNSET: nor are cgroups and interrupts read */
	uint32_t pid;	     /* from -p, or 0 */
	const char *cgroup;  /* from --cgroup, as typed; or NULL */
	uint64_t interval_ns;
	bool trace, decisions, has_command;
	bool domain_settings; /* their flags and tunables, which may take BPF */
};

/* What the sources share while a sample is taken. */
struct sampling {
	struct sysroot root;
	struct capture_request request;
	bool has_schedstat;
	struct tracer *tracer;	     /* NULL without --trace */
	const char *workload_cgroup; /* the path of --cgroup, or NULL */
	uint32_t workload_pid; /* -p's process, or else the command, as /proc numbers it; 0 until
				  that has started */
	uint64_t number;       /* of the sample in its run, from 0 */
	bool exhaustive;       /* read everything, however long it takes */
	uint64_t budget_ns;    /* the CPU time that the optional sources may take of an interval */
	struct cpu_deadline deadline; /* for the function that is called now, unless exhaustive */
	struct sample sample;	      /* for the keys of the "sample" line */

	/* The source of the domains is read first, and sets these for the rest. */
	struct cpuset online;
	const struct snapshot *new_hierarchy; /* NULL unless this sample's is new */
};

/* Each function gets the source's own state, which starts zeroed. Only `read` is required. */
struct source_sampler {
	const struct source_parser *parser; /* gives its name in the recording */
	size_t state_size;

	/* Checks the request. A failure is the user's mistake. */
	int (*check)(void *state, struct sampling *sampling, struct error *err);
	/* Must leave the machine as it is. */
	int (*open)(void *state, struct sampling *sampling, struct error *err);
	/* Switches on what it counts. A failure is only a warning. */
	int (*start)(void *state, const struct sampling *sampling, struct error *warning);
	/* Adds to a run's header. */
	void (*describe)(const void *state, const struct sampling *sampling, struct run_info *info);
	/* Forgets the last run. */
	void (*begin_run)(void *state, struct sampling *sampling);
	/* Appends its data for this sample, if it has any. It runs just after the clocks are read.
	 */
	int (*read)(void *state, struct sampling *sampling, struct buf *data, struct error *err);
	/*
	 * For a source of many members, whose `read` takes only those that were active: goes
	 * through the others until the deadline. `data` is NULL before a run, when it only notes
	 * their counts.
	 */
	void (*scan)(void *state, struct sampling *sampling, struct buf *data);
	/* Undoes whichever of the others have run. */
	void (*close)(void *state);
};

static inline bool sampling_is_late(struct sampling *sampling)
{
	return !sampling->exhaustive && cpu_deadline_has_passed(&sampling->deadline);
}

/* Those whose files have nothing else to export. */
extern const struct source_sampler schedstat_sampler, sysfs_tree_sampler, cpu_time_sampler,
	trace_sampler, events_sampler, traced_tasks_sampler, threads_sampler, cgroups_sampler,
	interrupts_sampler, topology_sampler;

#endif
