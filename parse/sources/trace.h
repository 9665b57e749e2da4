/* What the BPF programs counted in the interval that a sample ends. Each thread's waits are with
 * its reading. */
#ifndef PARSE_SOURCES_TRACE_H
#define PARSE_SOURCES_TRACE_H

#include "parse/recording/histogram_text.h"
#include "parse/sources/decisions.h"

#define MOST_RAN_INSTEAD 4

extern const char *const move_cause_names[NR_MOVE_CAUSES], *const loss_names[NR_LOSSES];

struct cpu_waits {
	uint32_t cpu;
	bool are_open; /* at the sample; then there are no sums */
	uint64_t wait_ns, throttled_ns;
	struct pooled_histogram histogram;
};

/* Those of a CPU's waiting that are known. */
struct cpu_causes {
	uint32_t cpu;
	uint64_t ns[CAUSE_UNKNOWN];
};

/* Migrations; or the time that tasks waited on `from` while `to` was idle. */
struct cpu_pair_count {
	uint16_t from, to;
	uint32_t cause; /* an enum move_cause, or PAIR_IS_WASTED */
	uint64_t amount;
};

#define PAIR_IS_WASTED NR_MOVE_CAUSES

struct balancing {
	uint32_t cpu, weight;		       /* the domain is the CPU's that spans so many */
	uint64_t counts[2 * NR_BALANCE_TYPES]; /* the time of each type, and then its calls */
};

struct ran_instead {
	uint64_t ns;
	uint32_t tid; /* 0 for the idle task, and outside the recorder's PID namespace */
	char name[COMM_SIZE];
};

struct long_wait {
	uint32_t tid, pid;
	uint32_t cpu;	   /* where most of it was spent */
	uint32_t idle_cpu; /* or NO_CPU */
	uint64_t number;   /* with the tid, it identifies a wait that several samples found open */
	uint64_t start_ns; /* monotonic */
	uint64_t wait_ns;
	uint64_t throttled_ns, budget_ns; /* its parts for those causes */
	const char *cgroup;
	bool is_open;
	char name[COMM_SIZE];
	uint32_t nr_ran_instead;
	struct ran_instead ran_instead[MOST_RAN_INSTEAD]; /* the longest first */
};

struct trace_sample {
	bool is_traced;
	bool wants_decisions; /* it was recorded with --decisions */
	uint32_t probes;      /* of enum probe: those that it has */
	bool has_causes; /* release 0.2.0 knew only the quota, and left it out of the histograms */
	VEC(struct cpu_waits) cpus;
	VEC(struct cpu_causes) causes;
	VEC(struct holder) holders; /* by number; one that the sample lacks has no name */
	struct bucket_pool buckets;
	VEC(struct cpu_pair_count) pairs;
	VEC(struct balancing) balancing;
	VEC(struct long_wait) waits;
	struct decisions decisions;
	uint64_t lost[NR_LOSSES];
};

extern const struct source_parser trace_parser;

const struct trace_sample *sample_trace(const struct sample *sample);
struct trace_sample *sample_edit_trace(struct sample *sample);
void sample_set_traced(struct sample *sample, uint32_t probes, bool has_causes);
void cpu_causes_put(struct buf *out, const struct cpu_causes *causes);
void long_wait_put(struct buf *out, const struct long_wait *wait);

#endif
