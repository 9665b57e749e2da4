/* Everything read at one moment, and the interface by which readers hand it on. */
#ifndef PARSE_SAMPLE_H
#define PARSE_SAMPLE_H

#include "parse/run.h"
#include "parse/span.h"

struct clocks {
	bool known;
	uint64_t ns[NR_CLOCK_KINDS];
	uint64_t error_ns; /* how far apart the three readings can be */
	uint64_t read_ns;  /* how long /proc/schedstat took to read, just after them */
};

struct sample {
	struct clocks clocks;
	uint64_t file_bytes; /* of a recording, so far; 0 for other input */
	bool is_first;	     /* the one that the recorder began its run with */
	bool is_checkpoint;
	bool lists_all_members; /* every live thread and cgroup, and not only those that changed */
	bool follows_damage;	/* samples just before it may be lost */
	uint32_t lacking_sources;   /* those with a line that could not be read; see bad_lines.h */
	struct attachments sources; /* what each source read; see parse/sources */
	char where[256];	    /* "FILE:LINE" */
};

/* Empties it and keeps the memory. */
void sample_clear(struct sample *sample);
void sample_swap(struct sample *a, struct sample *b);
void sample_free(struct sample *sample);

struct sample_sink {
	/* Gives the run to fill in. Consecutive text inputs get the same run. */
	struct run_info *(*begin)(struct sample_sink *sink, enum input_kind kind, const char *label,
				  struct error *err);
	/* May keep the sample by swapping another in. */
	int (*sample)(struct sample_sink *sink, struct sample *sample, struct error *err);
};

/* What reading any input needs. */
struct reader {
	struct sample_sink *sink;
	struct span_table *spans;
	struct sample *sample;		/* reused for each sample, to save allocating */
	unsigned layout;		/* from --layout, or 0 */
	bool hierarchy_only;		/* text then needs no counters and no header */
	const struct time_range *range; /* NULL for all of each run */
	uint32_t hz;			/* from --hz, for that range; or 0 */
	struct transcript *transcript;	/* optional: gets the lines of a recording */
	int *copy; /* optional: if it is a recording, gets a descriptor to read it again from 0 */
};

#endif
