#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <unistd.h>

#include "lib/fatal.h"
#include "lib/fd.h"
#include "report/format/formats.h"
#include "schedstats/capture/signals.h"
#include "schedstats/commands.h"

#define DEFAULT_INTERVAL_MS 1000

static const struct command {
	const char *name, *usage, *summary;
	int (*run)(const struct options *options);
} commands[CMD_NONE] = {
	[CMD_RECORD] = { "record", "[OPTIONS] [-- CMD...]",
			 "sample this machine, around a command or for a time", cmd_record },
	[CMD_REPORT] = { "report", "[OPTIONS] [INPUT...]", "say what happened in a run",
			 cmd_report },
	[CMD_DIFF] = { "diff", "[OPTIONS] [A B [C...] | A... --vs B... | BENCH]",
		       "compare runs with the first; or report on two snapshots", cmd_diff },
	[CMD_BENCH] = { "bench", "[OPTIONS] -- CMD...",
			"run a command under several settings, and compare them", cmd_bench },
	[CMD_BROWSE] = { "browse", "[OPTIONS] [A [B]]", "explore a run, or two, in the terminal",
			 cmd_browse },
	[CMD_TOP] = { "top", "[OPTIONS]", "the same browser, on this machine now", cmd_top },
	[CMD_TOPOLOGY] = { "topology", "[OPTIONS] [INPUT...]",
			   "show the domain tree, or how several differ", cmd_topology },
	[CMD_EXPORT] = { "export", "--format FORMAT [OPTIONS] [INPUT...]",
			 "write a Perfetto trace or Prometheus metrics", cmd_export },
	[CMD_LIST] = { "list", "[OPTIONS] fields|events|codes [PATTERN]",
		       "name the fields, this machine's events, or the codes", cmd_list },
	[CMD_EXPLAIN] = { "explain", "[OPTIONS] FIELD|CODE",
			  "say what a field, a finding or a note means", cmd_explain },
};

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
			      "Shows what the Linux load balancer did, from "
			      "/proc/schedstat.\n\nCommands:\n");
		array_for_each(command, commands)
			buf_printf(out, "  %-10s%s\n", command->name, command->summary);
	} else {
		buf_printf(out, "Usage: schedstats %s %s\n\n%c%s.\n", commands[id].name,
			   commands[id].usage, commands[id].summary[0] - 'a' + 'A',
			   commands[id].summary + 1);
	}
	buf_puts(out, "\nOptions:\n");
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
	return commands[id].run(options);
}

/* With a standard stream closed, a file that we open would take its place and get our messages. */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

/* glibc would map and unmap each large array as it grows, and each time its pages fault again. */
static void keep_freed_memory(void)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

int main(int argc, char **argv)
{
	struct options options = { .interval_ms = DEFAULT_INTERVAL_MS,
				   .warmup = UNSET,
				   .format = formats[0] };
	int status;

	keep_freed_memory();
	fill_closed_streams();
	signals_remember();
	fatal_set_handler(die);
	setlocale(LC_CTYPE, ""); /* and nothing else: numbers are the same everywhere */
	status = run(&options, argc, argv);
	options_free(&options);
	return status;
}
