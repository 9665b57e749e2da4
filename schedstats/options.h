/* The command line: one table of options, which also prints --help. */
#ifndef SCHEDSTATS_OPTIONS_H
#define SCHEDSTATS_OPTIONS_H

#include "parse/arguments/time_range.h"
#include "report/format/format.h"

#define DEFAULT_FILE "schedstats.data"
#define UNSET UINT64_MAX

enum command_id {
	CMD_RECORD,
	CMD_REPORT,
	CMD_DIFF,
	CMD_BENCH,
	CMD_BROWSE,
	CMD_TOP,
	CMD_TOPOLOGY,
	CMD_EXPORT,
	CMD_LIST,
	CMD_EXPLAIN,
	CMD_NONE, /* before the command's name */
};

enum color_mode { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };
enum export_format { FORMAT_UNSET, FORMAT_PERFETTO, FORMAT_PROMETHEUS, FORMAT_RECORDING };

struct options {
	struct query query;
	char **args; /* what is left: inputs, or the command to record */
	size_t nr_args;
	VEC(size_t) versus; /* for each --vs, the inputs before it */
	VEC(char *) inputs; /* the storage of `args`, for diff */

	const char *output, *sysroot, *labels, *setup, *prometheus;
	struct strings events, fail_on, scores, sets, params, stop_on;
	struct time_range range;
	uint64_t interval_ms, duration_ns, keep_ns, repeat, warmup, pid, run, snapshot, layout;
	const struct format *format;
	enum export_format export_format;
	enum color_mode color;
	enum task_set sampled_tasks;
	bool append, without_schedstat, trace, decisions, quiet, redact, ascii, no_pager, no_mouse,
		help, version;
	char *names; /* the storage of query.hints.names */
};

/* Takes the options of a command out of argv, whose first word is not looked at. */
int options_parse(struct options *options, enum command_id command, int argc, char **argv,
		  struct error *err);
void options_print_help(struct printer *printer, enum command_id command);
void options_free(struct options *options);

#endif
