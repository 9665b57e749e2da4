/*
 * A source is one thing that is sampled. This is how its part of a recording is read and written.
 */
#ifndef PARSE_SOURCES_SOURCE_H
#define PARSE_SOURCES_SOURCE_H

#include "parse/recording/latest_lines.h"
#include "parse/recording/limits.h"
#include "parse/recording/meta.h"
#include "parse/sample.h"

/* For `read_line`: the input is refused, where -1 would cost only the line. */
#define LINE_OVER_LIMIT (-2)
/* It costs the line, but is no fault of the file, so any number are allowed. */
#define LINE_HAS_NO_ROOM (-3)
#define line_over_limit(err, most, what)                                             \
	(error_format(err, "a sample has more than the limit of %d %s", most, what), \
	 LINE_OVER_LIMIT)

/* Where a source puts what it reads. */
struct source_input {
	struct run_info *info;
	struct sample *sample;
	struct span_table *spans;
	unsigned layout;  /* from --layout, or 0 */
	bool past_header; /* the run's first sample has begun */
	struct bad_lines *bad;
};

/* Only `name` and `read_line` are required. */
struct source_parser {
	const char *name;      /* the "source" of its data lines */
	bool needs_header;     /* its data means nothing if the run's header is lost */
	bool needs_every_line; /* so a bad one costs the sample */

	/* Sees each JSON line of a run, and takes the keys that are its own. */
	void (*read_keys)(const struct source_input *in, const char *type, struct meta *line);
	void (*begin_data)(const struct source_input *in);
	/* If it fails, what it has left in the sample must be true. */
	int (*read_line)(const struct source_input *in, struct substr line, struct error *err);
	/* For a source that writes only what has changed: keeps what the line says, in place of
	 * reading it. */
	void (*keep_line)(struct latest_lines *latest, struct substr line);
	bool data_replaces; /* such a source's data replaces all that came before */
	/* Called for every sample, with or without data from this source. */
	int (*end_sample)(const struct source_input *in, struct error *err);

	void (*add_run_keys)(const struct run_info *info, struct meta *line);
	void (*put_header_lines)(const struct run_info *info, struct buf *out);
	void (*add_sample_keys)(const struct sample *sample, struct meta *line);
};

/* Those whose files have nothing else to export. */
extern const struct source_parser sysfs_tree_parser, threads_0_1_parser;

#endif
