/* Everything read at one moment, and the interface by which readers hand it on. */
#ifndef PARSE_SAMPLE_H
#define PARSE_SAMPLE_H

#include "parse/run.h"
#include "parse/snapshot.h"
#include "parse/sources/topology.h"

#define MAX_THREAD_NAME 64

enum tristate { STATE_UNKNOWN, STATE_OFF, STATE_ON };

struct clocks {
	bool known;
	uint64_t ns[NR_CLOCK_KINDS];
	uint64_t error_ns; /* how far apart the three readings can be */
	uint64_t read_ns;  /* how long /proc/schedstat took to read, just after them */
};

/* What the recorder saw happen since the sample before. */
struct evidence {
	struct cpuset bounced;	 /* went offline and came online, in either order */
	struct cpuset recreated; /* seem to have been given new domains */
	bool unplaced;		 /* some partition was rebuilt, and nothing says which */
};

/* From /proc/stat, in ticks of USER_HZ. */
struct cpu_time {
	uint32_t cpu;
	uint64_t busy, idle;
};

struct event_reading {
	uint32_t event, cpu;
	uint64_t id; /* the kernel's, so a reopened counter has another */
	uint64_t value, enabled_ns, running_ns;
};

struct thread_reading {
	uint32_t tid, pid;
	bool gone; /* then only the tid is set */
	uint64_t start_ticks;
	uint64_t values[NR_RUNTIME_FIELDS];
	const struct span *allowed;
	char name[MAX_THREAD_NAME];
};

struct sample {
	struct snapshot snap;
	struct clocks clocks;
	enum tristate counting;	 /* kernel.sched_schedstats */
	enum tristate sched_ext; /* whether a BPF scheduler was loaded */
	struct evidence evidence;
	const struct topology *topology; /* the reader's; NULL if it has none */
	VEC(struct cpu_time) times;	 /* ascending */
	VEC(struct event_reading) events;
	VEC(struct thread_reading) threads; /* those that changed */
	bool threads_behind;		    /* there was no time to read them all */
	char where[256];		    /* "FILE:LINE" */
};

/* Empties it and keeps the memory. */
void sample_clear(struct sample *sample);
void sample_swap(struct sample *a, struct sample *b);
void sample_free(struct sample *sample);

/* Each takes one line of a recording's data. */
int sample_stat_line(struct sample *sample, struct substr line, struct error *err);
int sample_event_line(struct sample *sample, struct substr line, size_t nr_events,
		      struct error *err);
int sample_thread_line(struct sample *sample, struct span_table *spans, struct substr line,
		       struct error *err);

struct sample_sink {
	/* Gives the run to fill in. Text gets back the run of the text before it. */
	struct run_info *(*begin)(struct sample_sink *sink, enum input_kind kind, const char *label,
				  struct error *err);
	/* May keep the sample by swapping another in. */
	int (*sample)(struct sample_sink *sink, struct sample *sample, struct error *err);
};

/* What every reader needs. */
struct reader {
	struct sample_sink *sink;
	struct span_table *spans;
	struct sample *sample; /* room to work in, which stays warm from one input to the next */
	unsigned layout;       /* from --layout, or 0 */
};

#endif
