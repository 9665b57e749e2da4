#include "schedstats/options.h"

#include <getopt.h>
#include <inttypes.h>

#include "parse/recording/limits.h"
#include "report/format/formats.h"
#include "report/tables/kinds.h"

#define ON(command) (1U << CMD_##command)
#define VIEWS (ON(REPORT) | ON(DIFF) | ON(BROWSE) | ON(TOP) | ON(EXPORT))
#define READERS (ON(REPORT) | ON(DIFF) | ON(BROWSE) | ON(TOPOLOGY) | ON(EXPORT))
#define RECORDERS (ON(RECORD) | ON(BENCH))
#define TABLES (ON(REPORT) | ON(DIFF))
#define EVERYWHERE UINT32_MAX

#define NOT_AN_OPTION 1
#define FIRST_LONG_ONLY 256
#define HELP_COLUMN 27
#define ANY_TABLE "KIND"

struct option_spec;
typedef int setter(const struct option_spec *spec, void *field, const char *value,
		   struct error *err);

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the table reads. */
struct option_spec {
	const char *name;
	char letter;
	/* NULL for a flag. Choices are "a|b|c", and are numbered from `least`. */
	const char *value;
	unsigned commands;
	setter *set;
	size_t offset;
	const char *help;
	uint64_t least, most;
};

static setter set_flag, set_string, add_string, set_number, set_hz, set_seconds, set_time,
	set_choice, set_cpus, set_names, set_table, set_format, set_decisions, add_versus;

/* clang-format off */
#define AT(field) offsetof(struct options, field)
/* A heading in --help, for the options that follow it. */
#define GROUP(heading) { .help = (heading) }

static const struct option_spec specs[] = {
	GROUP("What to compare"),
	{ "set", 0, "NAME=A,B", ON(BENCH), add_string, AT(sets),
	  "the columns: a feature, tunable or sysctl to vary" },
	{ "param", 0, "NAME=A,B", ON(BENCH), add_string, AT(params),
	  "the rows: values for {NAME} in the command" },
	{ "setup", 0, "CMD", ON(BENCH), set_string, AT(setup),
	  "run this in a shell before each run, with {NAME}" },
	{ "vs", 0, NULL, ON(DIFF), add_versus, 0,
	  "pool the inputs on each side of it" },
	{ "labels", 0, "A,B", ON(DIFF) | ON(BROWSE), set_string, AT(labels),
	  "names for the sides" },

	GROUP("When to record"),
	{ "duration", 'd', "TIME", ON(RECORD), set_seconds, AT(duration_ns),
	  "record for 10, 0.5 or 5m, with no command" },
	{ "interval", 'I', "MS", RECORDERS | ON(TOP), set_number, AT(interval_ms),
	  "between samples (1000; 0: only the two ends)", 0, UINT32_MAX },
	{ "repeat", 'r', "N", RECORDERS, set_number, AT(repeat),
	  "record N runs (of each combination, if several)", 1, MAX_RUNS },
	{ "warmup", 0, "N", RECORDERS, set_number, AT(warmup),
	  "first run the command N times, unrecorded", 0, 1000000 },
	{ "keep", 0, "TIME", ON(RECORD), set_seconds, AT(keep_ns),
	  "keep at least the last TIME, and at most twice that" },
	{ "stop-on", 0, "TEST", ON(RECORD), add_string, AT(stop_on),
	  "stop at a finding's CODE, or at FIELD>VALUE or <" },

	GROUP("What to record"),
	{ "trace", 0, NULL, RECORDERS | ON(TOP), set_flag, AT(trace),
	  "time every wait and migration, with BPF; needs root" },
	{ "decisions", 0, NULL, RECORDERS | ON(TOP), set_decisions, 0,
	  "--trace, and why the balancer and wake-ups chose so" },
	{ "events", 'e', "LIST", RECORDERS | ON(TOP), add_string, AT(events),
	  "count these perf events on every CPU" },
	{ "score", 0, "NAME=REGEX", RECORDERS, add_string, AT(scores),
	  "take a number from the command's output" },
	{ "without-schedstat", 0, NULL, RECORDERS | ON(TOP) | ON(TOPOLOGY), set_flag,
	  AT(without_schedstat), "do not read /proc/schedstat; take the tree from sysfs" },

	GROUP("The workload"),
	{ "pid", 'p', "PID", ON(RECORD) | ON(TOP), set_number, AT(pid),
	  "the workload is this process and its descendants", 1, INT32_MAX },
	{ "pid", 'p', "PID", ON(REPORT) | ON(BROWSE), set_number, AT(query.threads.pid),
	  "the workload is this process and its descendants", 1, INT32_MAX },
	{ "cgroup", 0, "PATH", RECORDERS | ON(TOP) | ON(REPORT) | ON(BROWSE), set_string,
	  AT(query.threads.cgroup), "the workload is this cgroup, or systemd unit" },
	{ "tasks", 0, "all|workload|none", RECORDERS | ON(TOP), set_choice, AT(sampled_tasks),
	  "whose threads to sample (all)", TASKS_ALL },
	{ "tasks", 0, "all|workload", ON(REPORT) | ON(BROWSE), set_choice, AT(query.threads.tasks),
	  "whose threads and processes to list", TASKS_ALL },

	GROUP("What to read"),
	{ "run", 0, "N", READERS, set_number, AT(run),
	  "read run N of a file with several", 1, UINT32_MAX },
	{ "from", 0, "TIME", READERS, set_time, AT(range.from),
	  "start at 90, 5m, -30 (from the end) or 14:03 (UTC)" },
	{ "to", 0, "TIME", READERS, set_time, AT(range.to),
	  "end at such a time" },
	{ "snapshot", 0, "N", ON(REPORT) | ON(TOPOLOGY), set_number, AT(snapshot),
	  "read snapshot N of a text alone", 1, UINT32_MAX },

	GROUP("What to show"),
	{ "by", 0, ANY_TABLE, ON(REPORT), set_table, AT(query.by),
	  "one table, with a row for each of these" },
	{ "by", 0, "level", ON(DIFF), set_table, AT(query.by),
	  "each level's rows too; two snapshots take any table" },
	{ "step", 0, "TIME", ON(REPORT), set_seconds, AT(query.step_ns),
	  "with --by time, a row for each 10, 1m or 1h" },
	{ "all", 0, NULL, TABLES | ON(BENCH), set_flag, AT(query.all),
	  "every counter and every finding" },
	{ "cpus", 'C', "LIST", VIEWS | ON(TOPOLOGY), set_cpus, AT(query.cpus),
	  "only these CPUs, such as 0-3,8" },
	{ "level", 0, "NAME", VIEWS | ON(TOPOLOGY), set_string, AT(query.level),
	  "only this level, such as MC" },
	{ "fields", 0, "A,B", VIEWS | ON(BENCH), set_string, AT(query.fields),
	  "the columns; 'list fields' names them" },
	{ "sort", 0, "A,-B", VIEWS & ~ON(EXPORT), set_string, AT(query.sort),
	  "order the rows; a minus puts the largest first" },
	{ "metric", 0, "NAME=EXPR", VIEWS | RECORDERS, add_string, AT(query.metrics),
	  "define a column from fields, events and 'seconds'" },
	{ "per", 0, "run|second", (VIEWS & ~ON(EXPORT)) | ON(BENCH), set_choice, AT(query.per),
	  "show totals or rates", PER_RUN },
	{ "clock", 0, "wall|monotonic|boottime", ON(REPORT) | ON(BROWSE) | ON(TOP) | RECORDERS,
	  set_choice, AT(query.clock),
	  "the clock that times are shown in (wall, in UTC)", CLOCK_KIND_WALL },

	GROUP("Output"),
	{ "output", 'o', "FILE", RECORDERS | ON(EXPORT), set_string, AT(output),
	  "write to FILE" },
	{ "prometheus", 0, "FILE", ON(RECORD), set_string, AT(prometheus),
	  "every 15 s, write each service's waiting to FILE" },
	{ "append", 'a', NULL, RECORDERS, set_flag, AT(append),
	  "add the runs to the recording in FILE" },
	{ "quiet", 'q', NULL, RECORDERS, set_flag, AT(quiet),
	  "print no progress and no report" },
	{ "format", 0, "perfetto|prometheus|recording", ON(EXPORT), set_choice, AT(export_format),
	  "a timeline, the raw counters, or a copy to send", FORMAT_PERFETTO },
	{ "redact", 0, NULL, ON(EXPORT), set_flag, AT(redact),
	  "in a copy, replace the host, commands and names" },
	{ "json", 0, NULL, TABLES | ON(BENCH) | ON(TOPOLOGY) | ON(LIST), set_format, 0,
	  "print JSON" },
	{ "csv", 0, NULL, TABLES | ON(BENCH), set_format, 0,
	  "print one table as CSV" },
	{ "markdown", 0, NULL, TABLES | ON(BENCH), set_format, 0,
	  "print Markdown, for a pull request" },
	{ "html", 0, NULL, TABLES | ON(BENCH), set_format, 0,
	  "print one HTML page, with charts" },
	{ "fail-on", 0, "FIELD>N%", ON(DIFF) | ON(BENCH), add_string, AT(fail_on),
	  "exit with 3 on such a change, if beyond noise" },
	{ "fail-on", 0, "CODE|any", ON(REPORT), add_string, AT(fail_on),
	  "exit with 3 if there is such a finding" },

	GROUP("For input that does not say"),
	{ "hz", 0, "N", READERS, set_hz, AT(query.hints.hz),
	  "the kernel's HZ", 1, 1000000 },
	{ "names", 0, "A,B", READERS | ON(TOP), set_names, 0,
	  "the levels' names, innermost first" },
	{ "layout", 0, "15|16|17", READERS | ON(TOP) | RECORDERS, set_number, AT(layout),
	  "read the columns as this version has them", OLDEST_VERSION, NEWEST_VERSION },

	GROUP("General"),
	{ "sysroot", 0, "DIR", EVERYWHERE, set_string, AT(sysroot),
	  "find /proc, /sys and /run under DIR" },
	{ "color", 0, "auto|always|never", EVERYWHERE, set_choice, AT(color),
	  "when to use colour", COLOR_AUTO },
	{ "ascii", 0, NULL, EVERYWHERE, set_flag, AT(ascii),
	  "draw with ASCII only" },
	{ "no-pager", 0, NULL, EVERYWHERE, set_flag, AT(no_pager),
	  "do not page long output" },
	{ "no-mouse", 0, NULL, ON(BROWSE) | ON(TOP), set_flag, AT(no_mouse),
	  "leave the mouse to the terminal" },
	{ "help", 'h', NULL, EVERYWHERE, set_flag, AT(help),
	  "print this help" },
	{ "version", 'V', NULL, EVERYWHERE, set_flag, AT(version),
	  "print the version" },
};
/* clang-format on */

static int set_flag(const struct option_spec *spec, void *field, const char *value,
		    struct error *err)
{
	(void)spec, (void)value, (void)err;
	*(bool *)field = true;
	return 0;
}

static int set_string(const struct option_spec *spec, void *field, const char *value,
		      struct error *err)
{
	*(const char **)field = value;
	return *value ? 0 : error_set(err, "--%s needs a value, not an empty one", spec->name);
}

static int add_string(const struct option_spec *spec, void *field, const char *value,
		      struct error *err)
{
	return set_string(spec, vec_add((struct strings *)field), value, err);
}

static int set_number(const struct option_spec *spec, void *field, const char *value,
		      struct error *err)
{
	uint64_t *number = field;

	if (substr_to_u64(substr_of(value), number) && *number >= spec->least &&
	    *number <= spec->most)
		return 0;
	return error_set(err, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			 spec->name, spec->least, spec->most, value);
}

static int set_hz(const struct option_spec *spec, void *field, const char *value, struct error *err)
{
	uint64_t hz = 0;
	const int status = set_number(spec, &hz, value, err);

	*(uint32_t *)field = (uint32_t)hz;
	return status;
}

static int set_seconds(const struct option_spec *spec, void *field, const char *value,
		       struct error *err)
{
	if (duration_parse(value + (*value == '+'), field) && *(uint64_t *)field >= NS_PER_MS)
		return 0;
	return error_set(
		err, "--%s takes seconds, such as 10 or 0.5, or a time such as 5m or 1h, not '%s'",
		spec->name, value);
}

static int set_time(const struct option_spec *spec, void *field, const char *value,
		    struct error *err)
{
	if (time_point_parse(value, field))
		return 0;
	return error_set(err,
			 "--%s takes a time from the start (90, 1.5m), from the end (-30) or in "
			 "UTC (14:03:07.250), not '%s'",
			 spec->name, value);
}

static int set_choice(const struct option_spec *spec, void *field, const char *value,
		      struct error *err)
{
	struct substr rest = substr_of(spec->value);

	for (unsigned choice = (unsigned)spec->least; rest.len; choice++) {
		if (substr_is(substr_cut(&rest, '|'), value)) {
			memcpy(field, &choice, sizeof(choice)); /* the field is some enum */
			return 0;
		}
	}
	return error_set(err, "--%s takes %s, not '%s'", spec->name, spec->value, value);
}

static void put_table_names(struct buf *out)
{
	list_for_each(kind, table_kinds)
		buf_printf(out, "%s%s", kind == table_kinds[0] ? "" : "|", kind->name);
}

static int set_table(const struct option_spec *spec, void *field, const char *value,
		     struct error *err)
{
	AUTO_BUF struct buf names = { 0 };

	list_for_each(kind, table_kinds) {
		if (streq(kind->name, value)) {
			*(const struct table_kind **)field = kind;
			return 0;
		}
	}
	put_table_names(&names);
	return error_set(err, "--%s takes %s, not '%s'", spec->name, buf_str(&names), value);
}

/* The option has the format's name. */
static int set_format(const struct option_spec *spec, void *field, const char *value,
		      struct error *err)
{
	struct options *options = field;

	(void)value;
	if (options->format != formats[0] && !streq(options->format->name, spec->name))
		return error_set(err, "give --%s or --%s, not both", options->format->name,
				 spec->name);
	list_for_each(format, formats)
		if (streq(format->name, spec->name))
			options->format = format;
	options->query.detail = options->format->detail;
	return 0;
}

static int set_decisions(const struct option_spec *spec, void *field, const char *value,
			 struct error *err)
{
	struct options *options = field;

	(void)spec, (void)value, (void)err;
	options->trace = options->decisions = true;
	return 0;
}

static int add_versus(const struct option_spec *spec, void *field, const char *value,
		      struct error *err)
{
	struct options *options = field;

	(void)spec, (void)value, (void)err;
	*vec_add(&options->versus) = options->inputs.len;
	return 0;
}

static int set_cpus(const struct option_spec *spec, void *field, const char *value,
		    struct error *err)
{
	if (cpuset_parse_list(field, substr_of(value), err) < 0)
		return error_wrap(err, "--%s", spec->name);
	return cpuset_empty(field)
		       ? error_set(err, "--%s needs a CPU list such as 0-3,8", spec->name)
		       : 0;
}

static int set_names(const struct option_spec *spec, void *field, const char *value,
		     struct error *err)
{
	struct options *options = field;
	struct level_names *names = &options->query.hints.names;
	char *rest;

	free(options->names);
	rest = options->names = xstrdup(value);
	for (names->len = 0; rest; names->len++) {
		const char *name = strsep(&rest, ",");

		if (names->len == MAX_DOMAINS || !span_is_level_name(substr_of(name)))
			return error_set(err, "--%s takes names such as SMT,MC,PKG, not '%s'",
					 spec->name, value);
		names->at[names->len] = name;
	}
	return 0;
}

static bool is_color(const struct option_spec *spec)
{
	return spec->offset == AT(color);
}

static int code_of(const struct option_spec *spec)
{
	return spec->letter ? spec->letter : FIRST_LONG_ONLY + (int)(spec - specs);
}

/* Of two that share a letter, gives the command's own. */
static const struct option_spec *spec_of(enum command_id command, int code)
{
	const struct option_spec *found = NULL;

	array_for_each(spec, specs)
		if (code_of(spec) == code && (!found || spec->commands >> command & 1))
			found = spec;
	return found;
}

static int refuse(enum command_id command, int code, const char *word, struct error *err)
{
	const struct option_spec *spec = spec_of(command, optopt);
	AUTO_FREE char *name =
		optopt && !spec ? xasprintf("-%c", optopt) : xstrndup(word, strcspn(word, "="));
	struct nearest nearest = { name };

	if (spec && spec->commands >> command & 1)
		return error_set(err, code == ':' ? "--%s needs a value" : "--%s takes no value",
				 spec->name);
	array_for_each(other, specs) {
		AUTO_FREE char *known = other->name ? xasprintf("--%s", other->name) : NULL;

		if (!known)
			continue;
		if (other == spec || streq(known, name))
			return error_set(err, "%s does not belong %s", known,
					 command == CMD_NONE ? "before the command"
							     : "to this command");
		if (other->commands >> command & 1 && name[1] == '-')
			nearest_offer(&nearest, known);
	}
	return nearest_error(&nearest, "option", err);
}

/* A bare --color means always, and its value may also come as the next word. */
static const char *color_value(const struct option_spec *spec, int argc, char **argv)
{
	struct error ignored;
	unsigned choice;

	if (optarg)
		return optarg;
	return optind < argc && set_choice(spec, &choice, argv[optind], &ignored) == 0
		       ? argv[optind++]
		       : "always";
}

int options_parse(struct options *options, enum command_id command, int argc, char **argv,
		  struct error *err)
{
	struct option longs[ARRAY_SIZE(specs) + 1] = { 0 }, *next = longs;
	AUTO_BUF struct buf letters = { 0 };

	/* "+" stops at the first word that is no option: the rest are the command's, or the
	 * workload's. "-" keeps their order. */
	buf_puts(&letters, command == CMD_NONE || RECORDERS >> command & 1 ? "+:"
			   : command == CMD_DIFF			   ? "-:"
									   : ":");
	array_for_each(spec, specs) {
		if (!(spec->commands >> command & 1))
			continue;
		*next++ = (struct option){ spec->name,
					   is_color(spec) ? optional_argument
					   : spec->value  ? required_argument
							  : no_argument,
					   NULL, code_of(spec) };
		if (spec->letter)
			buf_printf(&letters, "%c%s", spec->letter, spec->value ? ":" : "");
	}
	optind = 0;
	for (int code; (code = getopt_long(argc, argv, buf_str(&letters), longs, NULL)) != -1;) {
		const struct option_spec *spec = spec_of(command, code);

		if (code == NOT_AN_OPTION) {
			*vec_add(&options->inputs) = optarg;
			continue;
		}
		if (!spec)
			return refuse(command, code, argv[optind - 1], err);
		if (spec->set(spec, (char *)options + spec->offset,
			      is_color(spec) ? color_value(spec, argc, argv) : optarg, err) < 0)
			return -1;
	}
	while (command == CMD_DIFF && optind < argc)
		*vec_add(&options->inputs) = argv[optind++];
	options->args = options->inputs.len ? options->inputs.at : argv + optind;
	options->nr_args = options->inputs.len + (size_t)(argc - optind);
	if (options->query.threads.pid && options->query.threads.cgroup)
		return error_set(err, "-p and --cgroup each pick the workload: give one");
	return 0;
}

void options_print_help(struct printer *printer, enum command_id command)
{
	const char *heading = NULL;

	array_for_each(spec, specs) {
		size_t start, width;

		if (!spec->name)
			heading = spec->help;
		if (!(spec->commands >> command & 1))
			continue;
		if (heading)
			buf_printf(&printer->buf, "\n%s:\n", heading);
		heading = NULL;
		start = printer->buf.len;
		if (spec->letter)
			buf_printf(&printer->buf, "  -%c, --%s", spec->letter, spec->name);
		else
			buf_printf(&printer->buf, "      --%s", spec->name);
		buf_fill(&printer->buf, ' ', spec->value != NULL);
		if (spec->value && streq(spec->value, ANY_TABLE))
			put_table_names(&printer->buf);
		else if (spec->value)
			buf_puts(&printer->buf, spec->value);
		width = printer->buf.len - start;
		if (width + GRID_GAP > HELP_COLUMN) {
			buf_putc(&printer->buf, '\n');
			width = 0;
		}
		buf_printf(&printer->buf, "%*s%s\n", (int)(HELP_COLUMN - width), "", spec->help);
	}
}

void options_free(struct options *options)
{
	cpuset_free(&options->query.cpus);
	vec_free(&options->query.metrics);
	vec_free(&options->events);
	vec_free(&options->fail_on);
	vec_free(&options->scores);
	vec_free(&options->stop_on);
	vec_free(&options->sets);
	vec_free(&options->params);
	vec_free(&options->versus);
	vec_free(&options->inputs);
	free(options->names);
}
