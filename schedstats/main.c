#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <unistd.h>

#include "lib/fatal.h"
#include "lib/fd.h"
#include "report/format/formats.h"
#include "schedstats/capture/signals.h"
#include "schedstats/commands.h"
#include "schedstats/heap.h"

#define DEFAULT_INTERVAL_MS 1000
#define MAX_EXAMPLES 3

/* clang-format off */
static const struct command {
	const char *name, *usage;
	int (*run)(const struct options *options);
	const char *summary, *examples[MAX_EXAMPLES];
} commands[CMD_NONE] = {
	[CMD_RECORD] = { "record", "[OPTIONS] [-- CMD...]", cmd_record,
		"sample this machine, around a command or for a time",
		{ "sudo schedstats record -- make -j16",
		  "sudo schedstats record --trace --cgroup api.service -d 30",
		  "sudo schedstats record --trace --keep 1h --stop-on 'wait_max_ns>100ms'" } },
	[CMD_REPORT] = { "report", "[OPTIONS] [INPUT...]", cmd_report,
		"say what happened in a run",
		{ "schedstats report --by thread --sort -wait_ns",
		  "schedstats report --from -5m --by time",
		  "schedstats report --hz 1000 before.txt after.txt" } },
	[CMD_DIFF] = { "diff", "[OPTIONS] [A B [C...] | A... --vs B... | BENCH]", cmd_diff,
		"compare runs with the first; or report on two snapshots",
		{ "schedstats diff old.data new.data",
		  "schedstats diff --fail-on 'wait_ns>5%' old.data new.data" } },
	[CMD_BENCH] = { "bench", "[OPTIONS] -- CMD...", cmd_bench,
		"run a command under several settings, and compare them",
		{ "sudo schedstats bench --set SIS_UTIL=on,off --param g=4,16 \\",
		  "    --score 'time=Time: (\\S+)' -- hackbench -g {g}" } },
	[CMD_BROWSE] = { "browse", "[OPTIONS] [A [B]]", cmd_browse,
		"explore a run, or two, in the terminal",
		{ "schedstats browse old.data new.data" } },
	[CMD_TOP] = { "top", "[OPTIONS]", cmd_top,
		"the same browser, on this machine now",
		{ "sudo schedstats top --trace" } },
	[CMD_TOPOLOGY] = { "topology", "[OPTIONS] [INPUT...]", cmd_topology,
		"show the domain tree, or how several differ",
		{ "schedstats topology",
		  "schedstats topology old.data new.data" } },
	[CMD_EXPORT] = { "export", "--format FORMAT [OPTIONS] [INPUT...]", cmd_export,
		"write a Perfetto trace, Prometheus metrics or a recording",
		{ "schedstats export --format perfetto -o run.pftrace",
		  "schedstats export --format recording --from 1 --redact -o part.data" } },
	[CMD_LIST] = { "list", "[OPTIONS] fields|events|codes [PATTERN]", cmd_list,
		"name the fields, this machine's events, or the codes",
		{ "schedstats list fields 'newidle_*'" } },
	[CMD_EXPLAIN] = { "explain", "[OPTIONS] FIELD|CODE", cmd_explain,
		"say what a field, a finding or a note means",
		{ "schedstats explain noisy-neighbour" } },
};
/* clang-format on */

static int failure_status = EXIT_FAILED;

/* It must not allocate, because that may be what failed. */
_Noreturn static void die(const char *message)
{
	fprintf(stderr, "schedstats: %s\n", message);
	exit(failure_status);
}

static int print_help(const struct options *options, enum command_id id, int fd)
{
	struct output output;
	struct buf *out = &output.printer.buf;

	output_open(&output, options, fd);
	if (options->version) {
		buf_puts(out, PACKAGE_STRING "\n");
		return output_close(&output, EXIT_OK);
	}
	if (id == CMD_NONE) {
		buf_puts(out, "Usage: schedstats COMMAND [OPTIONS]\n\n"
			      "Shows who waited for a CPU, why, and what the load balancer "
			      "did.\n\nCommands:\n");
		array_for_each(command, commands)
			buf_printf(out, "  %-10s%s\n", command->name, command->summary);
	} else {
		buf_printf(out, "Usage: schedstats %s %s\n\n%c%s.\n", commands[id].name,
			   commands[id].usage, commands[id].summary[0] - 'a' + 'A',
			   commands[id].summary + 1);
		buf_printf(out, "\nExample%s:\n", commands[id].examples[1] ? "s" : "");
		array_for_each(example, commands[id].examples)
			if (*example)
				buf_printf(out, "  %s\n", *example);
	}
	options_print_help(&output.printer, id);
	if (id == CMD_NONE || strstr(commands[id].usage, "INPUT") ||
	    strstr(commands[id].usage, "[A "))
		buf_puts(out, "\nAn input is a recording (" DEFAULT_FILE
			      "), /proc/schedstat text, or the\n"
			      "perf.data of 'perf sched stats record'; - is standard input.\n");
	if (id == CMD_NONE)
		buf_puts(out, "Start with 'sudo schedstats record -- CMD'. See 'schedstats "
			      "COMMAND --help' too.\n");
	return output_close(&output, fd == STDOUT_FILENO ? EXIT_OK : EXIT_USAGE);
}

static int find_command(const char *name, enum command_id *id, struct error *err)
{
	struct nearest nearest = { name };

	for (*id = 0; *id < CMD_NONE; (*id)++) {
		if (streq(commands[*id].name, name))
			return 0;
		nearest_offer(&nearest, commands[*id].name);
	}
	return nearest_error(&nearest, "command", err);
}

static int run(struct options *options, int argc, char **argv)
{
	enum command_id id = CMD_NONE;
	struct error err;

	if (options_parse(options, CMD_NONE, argc, argv, &err) < 0)
		return fail(EXIT_USAGE, &err);
	if (options->nr_args && streq(options->args[0], "help")) {
		options->help = true;
		options->args++;
		options->nr_args--;
	}
	if (!options->nr_args)
		return print_help(options, id,
				  options->help || options->version ? STDOUT_FILENO
								    : STDERR_FILENO);
	if (find_command(options->args[0], &id, &err) < 0)
		return fail(EXIT_USAGE, &err);

	/* Every other status of `record` is the workload's. */
	if (id == CMD_RECORD)
		failure_status = EXIT_RECORDER;
	if (options_parse(options, id, (int)options->nr_args, options->args, &err) < 0)
		return fail(id == CMD_RECORD ? EXIT_RECORDER : EXIT_USAGE, &err);
	if (options->help || options->version)
		return print_help(options, id, STDOUT_FILENO);
	if (id == CMD_REPORT || id == CMD_DIFF)
		heap_use_huge_pages();
	return commands[id].run(options);
}

/* With a standard stream closed, a file that we open would take its place and get our messages. */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

/*
 * Only that part of the locale, so that numbers are the same everywhere. Any set but UTF-8 gets
 * ASCII, which spares the static program the host's conversion modules.
 */
static void choose_character_set(void)
{
	if (setlocale(LC_CTYPE, "") && !streq(nl_langinfo(CODESET), "UTF-8"))
		setlocale(LC_CTYPE, "C");
}

int main(int argc, char **argv)
{
	struct options options = { .interval_ms = DEFAULT_INTERVAL_MS,
				   .warmup = UNSET,
				   .format = formats[0] };
	int status;

	heap_keep_freed_memory();
	fill_closed_streams();
	signals_remember();
	fatal_set_handler(die);
	choose_character_set();
	status = run(&options, argc, argv);
	options_free(&options);
	return status;
}
