#include "schedstats/capture/scorer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "lib/fd.h"
#include "schedstats/capture/helper.h"

#define READ_SIZE 65536
#define LONGEST_LINE ((size_t)1 << 20)
/* More than a pipe holds. A child that the command left behind could write for ever. */
#define READS_AT_THE_END 32
#define PATIENCE_AFTER_SIGNAL_NS NS_PER_SECOND

struct channel {
	int from, to;
	struct buf line;
	enum { IN_TEXT, AFTER_ESCAPE, IN_CONTROL_SEQUENCE } place;
};

struct relay {
	const struct scorer *scorer;
	struct channel channels[NR_STREAMS];
	struct score_reading readings[MAX_SCORES];
};

static void end_line(struct relay *relay, struct channel *channel)
{
	for (size_t i = 0; channel->line.len && i < relay->scorer->patterns.len; i++)
		score_pattern_apply(&relay->scorer->patterns.at[i], buf_str(&channel->line),
				    &relay->readings[i]);
	channel->line.len = 0;
	channel->place = IN_TEXT;
}

/* Colours are no part of a line. */
static void take_byte(struct relay *relay, struct channel *channel, char c)
{
	if (c == '\n' || c == '\r' || !c)
		end_line(relay, channel);
	else if (c == '\033')
		channel->place = AFTER_ESCAPE;
	else if (channel->place == AFTER_ESCAPE)
		channel->place = c == '[' ? IN_CONTROL_SEQUENCE : IN_TEXT;
	else if (channel->place == IN_CONTROL_SEQUENCE)
		channel->place = c >= '@' ? IN_TEXT : IN_CONTROL_SEQUENCE;
	else if (channel->line.len < LONGEST_LINE)
		buf_putc(&channel->line, c);
	else /* Cutting it could cut a number. */
		channel->line.at[0] = '\0';
}

/* Our output may have been left non-blocking by another process. */
static bool pass_on(int to, const char *bytes, size_t len)
{
	while (len) {
		const ssize_t written = write(to, bytes, len);

		if (written < 0 &&
		    (errno != EAGAIN || poll(&(struct pollfd){ to, POLLOUT }, 1, -1) < 0))
			return false;
		bytes += MAX(written, 0);
		len -= (size_t)MAX(written, 0);
	}
	return true;
}

/* Returns false if there was nothing to read. If our reader has gone, so has the command's. */
static bool pump(struct relay *relay, struct channel *channel)
{
	static char bytes[READ_SIZE];
	const ssize_t got = channel->from < 0 ? 0 : read(channel->from, bytes, sizeof(bytes));

	for (ssize_t i = 0; i < got; i++)
		take_byte(relay, channel, bytes[i]);
	if (got > 0 ? !pass_on(channel->to, bytes, (size_t)got) : !got || errno != EAGAIN)
		fd_close(&channel->from);
	return got > 0;
}

static void answer(struct relay *relay, int *control)
{
	char request;

	if (read(*control, &request, 1) != 1) {
		fd_close(control);
		return;
	}
	array_for_each(channel, relay->channels) {
		for (int i = 0; i < READS_AT_THE_END && pump(relay, channel); i++)
			continue;
		end_line(relay, channel);
	}
	fd_write_all(*control, relay->readings, sizeof(relay->readings));
	memset(relay->readings, 0, sizeof(relay->readings));
}

_Noreturn static void run_relay(struct relay *relay, int control)
{
	struct channel *out = &relay->channels[0], *errors = &relay->channels[1];
	const int kept[] = { out->from, out->to, errors->from, errors->to, control };

	helper_begin("score-relay", kept, ARRAY_SIZE(kept));
	while (control >= 0 || out->from >= 0 || errors->from >= 0) {
		struct pollfd inputs[] = { { out->from, POLLIN },
					   { errors->from, POLLIN },
					   { control, POLLIN } };

		if (poll(inputs, ARRAY_SIZE(inputs), -1) < 0)
			continue;
		for (size_t i = 0; i < NR_STREAMS; i++)
			if (inputs[i].revents)
				pump(relay, &relay->channels[i]);
		if (inputs[NR_STREAMS].revents)
			answer(relay, &control);
	}
	_exit(0);
}

/* It changes no byte: the real terminal will do that. Gives the command's end, or -1. */
static int open_terminal(struct channel *channel)
{
	struct termios modes;
	struct winsize size;
	int own = -1;

	channel->from = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (channel->from >= 0 && unlockpt(channel->from) == 0 &&
	    tcgetattr(channel->to, &modes) == 0)
		own = ioctl(channel->from, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (own < 0) {
		fd_close(&channel->from);
		return -1;
	}
	modes.c_oflag &= ~(tcflag_t)OPOST;
	tcsetattr(own, TCSANOW, &modes);
	if (ioctl(channel->to, TIOCGWINSZ, &size) == 0)
		ioctl(own, TIOCSWINSZ, &size);
	return own;
}

/* Gives the command's end, or -1. */
static int open_channel(struct channel *channel)
{
	int ends[2] = { -1, isatty(channel->to) ? open_terminal(channel) : -1 };

	if (ends[1] < 0 && pipe2(ends, O_CLOEXEC) == 0)
		channel->from = ends[0];
	if (ends[1] >= 0)
		fcntl(channel->from, F_SETFL, O_NONBLOCK);
	return ends[1];
}

static bool is_same_file(int one, int other)
{
	struct stat a, b;

	return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

int scorer_start(struct scorer *scorer, int *streams, struct error *err)
{
	struct relay relay = { scorer, { { -1, streams[0] }, { -1, streams[1] } } };
	int sockets[2] = { -1, -1 };

	if (!scorer->patterns.len)
		return 0;
	scorer->streams[0] = open_channel(&relay.channels[0]);
	/* Two streams to one place must keep their order. */
	scorer->streams[1] = is_same_file(streams[0], streams[1])
				     ? fcntl(scorer->streams[0], F_DUPFD_CLOEXEC, 0)
				     : open_channel(&relay.channels[1]);
	scorer->relay = -1;
	if (scorer->streams[0] >= 0 && scorer->streams[1] >= 0 &&
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0)
		scorer->relay = fork();
	if (!scorer->relay)
		run_relay(&relay, sockets[1]);
	scorer->control = sockets[0];
	fd_close(&sockets[1]);
	array_for_each(channel, relay.channels)
		fd_close(&channel->from);
	memcpy(streams, scorer->streams, sizeof(scorer->streams));
	return scorer->relay < 0 ? error_errno(err, "--score cannot read the command's output") : 0;
}

int scorer_add(struct scorer *scorer, const char *definition, struct error *err)
{
	struct score_pattern pattern;

	if (scorer->patterns.len == MAX_SCORES)
		return error_set(err, "there can be at most %d scores", MAX_SCORES);
	if (score_pattern_compile(&pattern, definition, err) < 0)
		return -1;
	*vec_add(&scorer->patterns) = pattern;
	vec_for_each(other, &scorer->patterns)
		if (other != vec_last(&scorer->patterns) && streq(other->name, pattern.name))
			return error_set(err, "--score %s is given twice", pattern.name);
	return 0;
}

void scorer_list(const struct scorer *scorer, struct scores *scores)
{
	vec_for_each(pattern, &scorer->patterns)
		vec_add(scores)->name = xstrdup(pattern->name);
}

/* The relay answers late only if our own reader has stalled. */
static bool ask_relay(const struct scorer *scorer, struct score_reading *readings, int signals)
{
	struct pollfd inputs[] = { { scorer->control, POLLIN }, { signals, POLLIN } };
	const size_t size = MAX_SCORES * sizeof(*readings);

	if (send(scorer->control, "?", 1, MSG_NOSIGNAL) != 1)
		return false;
	while (poll(inputs, ARRAY_SIZE(inputs), -1) < 0 && errno == EINTR)
		continue;
	return poll_until(inputs, monotonic_ns() + PATIENCE_AFTER_SIGNAL_NS, NULL) > 0 &&
	       read(scorer->control, readings, size) == (ssize_t)size;
}

int scorer_take(struct scorer *scorer, struct scores *scores, int signals, struct error *err)
{
	struct score_reading readings[MAX_SCORES];
	int status = 0;

	if (scorer->patterns.len && !ask_relay(scorer, readings, signals))
		return error_set(err, "--score: the command's output was not read to its end");
	for (size_t i = scorer->patterns.len; i--;) {
		const struct score_pattern *pattern = &scorer->patterns.at[i];

		scores->at[i].found = readings[i].state == SCORE_FOUND;
		scores->at[i].value = readings[i].value;
		if (readings[i].state == SCORE_UNMATCHED)
			status = error_set(err, "--score %s: no line of the output matched '%s'",
					   pattern->name, pattern->text);
		else if (readings[i].state == SCORE_UNCLEAR)
			status = error_set(err,
					   "--score %s: '%s' is not one clear number; put ( ) "
					   "around the whole of it",
					   pattern->name, readings[i].text);
	}
	return status;
}

/* The relay ends by itself, once every process has closed the streams. */
void scorer_close(struct scorer *scorer)
{
	vec_for_each(pattern, &scorer->patterns)
		score_pattern_free(pattern);
	vec_free(&scorer->patterns);
	if (!scorer->relay)
		return;
	fd_close(&scorer->control);
	array_for_each(stream, scorer->streams)
		fd_close(stream);
	scorer->relay = 0;
}
