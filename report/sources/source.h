/* How a source's samples become sums in the ledger, columns and notes. */
#ifndef REPORT_SOURCES_SOURCE_H
#define REPORT_SOURCES_SOURCE_H

#include "report/accounting/account.h"
#include "report/sources/column_spec.h"

/* The part of a run that notes or series are wanted for. */
struct selection {
	const struct account *account;
	const struct window *window;
	const uint32_t *cpus; /* ascending */
	size_t nr_cpus;
	const struct cpuset *filter;   /* from -C; empty for the whole machine */
	uint32_t level;		       /* from --level, or ALL_LEVELS */
	const char *cgroup;	       /* the path of --cgroup, or NULL */
	bool all_tasks;		       /* from --tasks all */
	const struct subject *subject; /* if it is not NULL, only its threads are visited */
};

/* Of the i-th of the selected CPUs. */
struct counter_sum selection_sum_of(const struct selection *selection, size_t i, uint32_t group,
				    size_t counter);
/* Adds those that have a count above zero. */
void selection_add_cpus_with_counts(const struct selection *selection, uint32_t group,
				    size_t counter, struct cpuset *cpus);

/* A report gives its notes in this order. */
enum note_topic {
	NOTES_GAPS,	 /* why counts are missing, or are lower bounds */
	NOTES_ESTIMATES, /* why they are scaled or inferred */
	NOTES_FORMAT,	 /* how the input was read */
	NR_NOTE_TOPICS
};

/* For `explain`. A list of them ends with a zeroed one. */
struct note_help {
	const char *code, *help;
};

/* For monitoring systems, which take cumulative counters and do their own subtraction. */
enum series_type { SERIES_GAUGE, SERIES_COUNTER, SERIES_HISTOGRAM };
enum histogram_part { HISTOGRAM_BUCKET, HISTOGRAM_SUM, HISTOGRAM_COUNT };

struct series_family {
	const char *name, *help;
	enum series_type type;
	bool nanoseconds;
};

struct series_label {
	const char *name, *value;
};

struct series_sink {
	void (*begin_family)(struct series_sink *sink, const struct series_family *family);
	void (*add)(struct series_sink *sink, const struct series_label *labels, size_t count,
		    uint64_t value);
	/* For a histogram, in place of `add`. */
	void (*add_part)(struct series_sink *sink, enum histogram_part part,
			 const struct series_label *labels, size_t count, uint64_t value);
};

/* A source keeps its state in the account's attachments. Only the first two are required. */
struct source_analyser {
	/* Allocates its groups. `first` is empty if the account serves only to list the columns. */
	void (*open)(struct account *account, const struct sample *first);
	void (*book)(struct account *account, const struct interval *interval);
	/* Drops the members that ended in the interval, once every source has booked it. */
	void (*retire)(struct account *account);
	void (*book_since_boot)(struct account *account, const struct sample *only);

	void (*add_notes[NR_NOTE_TOPICS])(const struct selection *selection, struct notes *notes);
	const struct note_help *note_helps;
	/* The raw counters of the latest sample. */
	void (*list_series)(const struct selection *selection, struct series_sink *sink);
};

/* Each describes some columns. report/metrics/columns.c has their order. */
typedef void column_lister(const struct account *account, struct column_sink *sink);
column_lister schedstat_list_columns, cpu_time_list_columns, cpu_time_list_parts,
	events_list_columns, trace_list_waits, trace_list_columns, threads_list_columns,
	cgroups_list_columns, interrupts_list_columns, decisions_list_columns;

/* Those whose files have nothing else to export. */
extern const struct source_analyser schedstat_analyser, schedule_analyser;

#endif
