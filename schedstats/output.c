#include "schedstats/output.h"

#include <errno.h>
#include <langinfo.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/fd.h"

/* With no pager of that name, the output must still appear. */
#define DEFAULT_PAGER "command -v less >/dev/null && exec less; exec cat"

static bool is_screen(int fd)
{
	const char *term = getenv("TERM");

	return isatty(fd) && term && !streq(term, "dumb");
}

bool use_color(const struct options *options, int fd)
{
	const char *refusal = getenv("NO_COLOR");

	if (options->color != COLOR_AUTO)
		return options->color == COLOR_ALWAYS;
	return is_screen(fd) && !(refusal && *refusal);
}

bool use_ascii(const struct options *options)
{
	return options->ascii || !streq(nl_langinfo(CODESET), "UTF-8");
}

static void start_pager(struct output *output)
{
	const char *pager = getenv("PAGER");

	if (pager && (!*pager || streq(pager, "cat")))
		return;
	setenv("LESS", "FRX", false);
	/* NOLINTNEXTLINE(cert-env33-c): $PAGER is a shell command, by convention. */
	output->pager = popen(pager ? pager : DEFAULT_PAGER, "we");
	if (output->pager) {
		output->fd = fileno(output->pager);
		signal(SIGINT,
		       SIG_IGN); /* Ctrl-C is for the pager, and we must wait for it to exit */
	}
}

static void drain(struct printer *printer)
{
	struct output *output = (struct output *)printer;

	if (output->screen_lines && printer_lines(printer) >= output->screen_lines)
		start_pager(output);
	output->screen_lines = 0;
	if (!output->error && fd_write_all(output->fd, printer->buf.at, printer->buf.len) < 0)
		output->error = errno;
	printer->buf.len = 0;
}

void output_open(struct output *output, const struct options *options, int fd)
{
	struct winsize size;

	*output = (struct output){
		.printer = { .color = !options->format->is_for_files && use_color(options, fd),
			     .ascii =
				     options->format->is_for_files && !options->format->for_programs
					     ? options->ascii
					     : use_ascii(options),
			     .drain = drain },
		.fd = fd,
	};
	if (fd == STDOUT_FILENO && !options->no_pager && !options->format->is_for_files &&
	    is_screen(fd) && ioctl(fd, TIOCGWINSZ, &size) == 0)
		output->screen_lines = size.ws_row;
}

int output_close(struct output *output, int status)
{
	int pager_status = 0;

	drain(&output->printer);
	printer_free(&output->printer);
	if (output->pager)
		pager_status = pclose(output->pager);
	if (WIFEXITED(pager_status) && WEXITSTATUS(pager_status) >= 126) {
		complain("cannot run $PAGER; --no-pager does without it");
		return EXIT_FAILED;
	}
	if (!output->error || output->error == EPIPE)
		return status;
	complain("standard output: %s", strerror(output->error));
	return EXIT_FAILED;
}

void complain(const char *format, ...)
{
	AUTO_BUF struct buf message = { 0 }, line = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	buf_puts(&line, "schedstats: ");
	text_put_safe(&line, buf_str(&message), false);
	buf_putc(&line, '\n');
	fd_write_all(STDERR_FILENO, line.at, line.len);
}

int fail(int status, const struct error *err)
{
	complain("%s", err->text);
	return status;
}
