/* Loads and attaches the BPF programs, and fetches their records. */
#ifndef CAPTURE_TRACE_TRACER_H
#define CAPTURE_TRACE_TRACER_H

#include "schedstats/capture/trace/cgroup_ids.h"
#include "schedstats/capture/trace/function_probes.h"
#include "schedstats/capture/trace/holder_numbers.h"

struct tracer {
	struct control *control; /* these three are the kernel's memory, mapped */
	struct cpu_trace *cpus;
	struct cpu_decisions *decisions; /* NULL unless one of their probes is wanted */
	uint32_t nr_cpus;
	uint32_t wanted_probes, probes; /* of enum probe; the second are attached */
	struct error why_not;		/* the others are not */
	struct cgroup_mounts mounts;
	struct cgroup_ids cgroups, units; /* the second are of a hybrid host's version 2 */
	int64_t monotonic_offset_ns, boottime_offset_ns; /* of our time namespace */

	/* Since the last collection. */
	VEC(const struct task_record *) tasks; /* in the order of time */
	VEC(struct wait_record) waits;
	struct holder_numbers holders;

	struct buf task_records;
	struct bpf_object *object;
	VEC(struct bpf_link *) links;
	struct ring_buffer *ring;
	struct function_probes held;
};

/* The programs go on counting, so each counter is read once. */
#define GAIN(last, counter)                                             \
	__extension__({                                                 \
		const __typeof__(last) before = (last);                 \
		(last) = __atomic_load_n(&(counter), __ATOMIC_RELAXED); \
		(__typeof__(last))((last)-before);                      \
	})

/* Starts tracing. `workload_pid` may be 0. Close it even if this fails. */
int tracer_open(struct tracer *tracer, const struct sysroot *root, uint32_t workload_pid,
		uint32_t probes, struct error *err);
void tracer_close(struct tracer *tracer);

/* Replaces the records. `is_last` waits briefly for the tasks that are exiting. */
int tracer_collect(struct tracer *tracer, enum scan scan, bool is_last, struct error *err);
/* Gives NULL if it is not known. Valid until the next call. */
static inline const char *tracer_cgroup_path(struct tracer *tracer, struct cgroup_numbers numbers)
{
	return cgroup_deeper(cgroup_ids_path(&tracer->cgroups, numbers.cpu),
			     tracer->units.mount ? cgroup_ids_path(&tracer->units, numbers.v2)
						 : NULL);
}

/* Adds the runs of programs that the kernel has skipped so far, by enum loss. */
void tracer_add_misses(const struct tracer *tracer, uint64_t *lost);

static inline const struct part_slot *task_record_parts(const struct task_record *record)
{
	return (const void *)&record->words[record->nr_words - record->nr_parts * PART_WORDS];
}

/* `name` has room for COMM_SIZE bytes. */
static inline void copy_comm(char *name, const __u64 *comm)
{
	memcpy(name, comm, COMM_WORDS * sizeof(*comm));
	name[COMM_WORDS * sizeof(*comm)] = '\0';
}

#endif
