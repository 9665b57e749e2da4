#include "schedstats/capture/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/score/reading.h"
#include "schedstats/capture/helper.h"

#define READ_SIZE 65536
#define LONGEST_LINE_MIB 4
/* The copy has at least so much of the output's end, and at most twice that. */
#define KEPT_MIB 512
/* More than a pipe holds. A child that the command left behind could write for ever. */
#define READS_AT_THE_END 32
#define PATIENCE_AFTER_SIGNAL_NS NS_PER_SECOND

struct channel {
	int from, to;
	struct buf unwritten; /* the start of a line */
	bool skips_line;
};

struct reply {
	off_t start, end; /* of the part of the copy that has no gap */
	struct error why_cut;
	int write_error; /* an errno, if the output could not be passed on */
	bool is_last;	 /* the helper ends now */
};

struct helper {
	struct channel channels[NR_STREAMS];
	int control, copy;
	struct reply reply;
	off_t next_start; /* a line starts there, so the copy can be cut there when it grows */
};

static void drop_before(struct helper *helper, off_t start)
{
	fallocate(helper->copy, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
	helper->reply.start = start;
	helper->next_start = helper->reply.end; /* so the next cut leaves KEPT_MIB */
}

static void write_lines(struct helper *helper, struct buf *lines)
{
	struct reply *reply = &helper->reply;
	const bool failed = fd_write_all(helper->copy, lines->at, lines->len) < 0;

	if (failed)
		error_format_errno(&reply->why_cut, "its copy in %s", temporary_dir());
	reply->end = lseek(helper->copy, 0, SEEK_CUR);
	lines->len = 0;
	if (failed) {
		drop_before(helper, reply->end);
	} else if (reply->end - helper->next_start >= (off_t)KEPT_MIB << 20) {
		if (helper->next_start)
			error_format(&reply->why_cut, "only the last %d MiB are kept", KEPT_MIB);
		drop_before(helper, helper->next_start);
	}
}

/* Only whole lines are written, so that the two streams do not cut each other's. */
static void keep(struct helper *helper, struct channel *channel, struct substr bytes)
{
	size_t lines;

	for (; channel->skips_line && bytes.len; bytes = substr_from(bytes, 1))
		channel->skips_line = !ends_line(bytes.at[0]);
	for (lines = bytes.len; lines && !ends_line(bytes.at[lines - 1]);)
		lines--;
	buf_add(&channel->unwritten, bytes.at, lines);
	if (lines)
		write_lines(helper, &channel->unwritten);
	buf_add(&channel->unwritten, bytes.at + lines, bytes.len - lines);
	if (channel->unwritten.len <= (size_t)LONGEST_LINE_MIB << 20)
		return;
	/* It may have the last match, so no earlier line can stand in for it. */
	error_format(&helper->reply.why_cut, "a line is longer than the limit of %d MiB",
		     LONGEST_LINE_MIB);
	drop_before(helper, helper->reply.end);
	channel->unwritten.len = 0;
	channel->skips_line = true;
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
static bool pump(struct helper *helper, struct channel *channel)
{
	static char bytes[READ_SIZE];
	const ssize_t got = channel->from < 0 ? 0 : read(channel->from, bytes, sizeof(bytes));
	bool has_ended = !got || (got < 0 && errno != EAGAIN);

	if (got > 0 && !pass_on(channel->to, bytes, (size_t)got)) {
		helper->reply.write_error = errno;
		has_ended = true;
	}
	/* A pipeline must not wait for us because a child still has the other stream. */
	if (has_ended) {
		fd_close(&channel->from);
		fd_close(&channel->to);
	}
	if (got > 0 && helper->copy >= 0)
		keep(helper, channel, (struct substr){ bytes, (size_t)got });
	return got > 0;
}

/* The recorder asks by shutting down its end, which its death does too. */
static void answer(struct helper *helper)
{
	helper->reply.is_last = true;
	for (size_t stream = NR_STREAMS; stream--;) {
		struct channel *channel = &helper->channels[stream];

		for (int i = 0; i < READS_AT_THE_END && pump(helper, channel); i++)
			continue;
		if (channel->unwritten.len)
			keep(helper, channel, substr_of("\n"));
		helper->reply.is_last &= channel->from < 0;
	}
	fd_write_all(helper->control, &helper->reply, sizeof(helper->reply));
	fd_close(&helper->control);
	fd_close(&helper->copy);
}

_Noreturn static void run_helper(struct helper *helper)
{
	const struct channel *out = &helper->channels[0], *errors = &helper->channels[1];
	const int kept[] = { out->from,	 out->to,	  errors->from,
			     errors->to, helper->control, helper->copy };

	helper_begin("score-relay", kept, ARRAY_SIZE(kept));
	fd_write_all(helper->control, "+", 1);
	while (helper->control >= 0 || out->from >= 0 || errors->from >= 0) {
		struct pollfd inputs[] = { { out->from, POLLIN },
					   { errors->from, POLLIN },
					   { helper->control, POLLIN } };

		if (poll(inputs, ARRAY_SIZE(inputs), -1) < 0)
			continue;
		/* Errors go first, as a program mostly flushes its output when it exits. */
		for (size_t i = NR_STREAMS; i--;)
			if (inputs[i].revents)
				pump(helper, &helper->channels[i]);
		if (inputs[NR_STREAMS].revents)
			answer(helper);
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

int relay_start(struct relay *relay, int *streams, struct error *err)
{
	struct helper helper = { { { -1, streams[0] }, { -1, streams[1] } } };
	int sockets[2] = { -1, -1 };
	char ready;

	helper.copy = fd_temporary();
	if (helper.copy < 0)
		return error_errno(err, "cannot keep the command's output in %s (TMPDIR)",
				   temporary_dir());
	*relay = (struct relay){ -1, .copy = helper.copy };
	relay->streams[0] = open_channel(&helper.channels[0]);
	/* Two streams to one place must keep their order. */
	relay->streams[1] = is_same_file(streams[0], streams[1])
				    ? fcntl(relay->streams[0], F_DUPFD_CLOEXEC, 0)
				    : open_channel(&helper.channels[1]);
	if (helper.channels[1].from < 0)
		helper.channels[1].to = -1;
	if (relay->streams[0] >= 0 && relay->streams[1] >= 0 &&
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0)
		relay->pid = fork();
	relay->control = sockets[0];
	helper.control = sockets[1];
	if (!relay->pid)
		run_helper(&helper);
	fd_close(&helper.control);
	array_for_each(channel, helper.channels)
		fd_close(&channel->from);
	memcpy(streams, relay->streams, sizeof(relay->streams));
	/* Its start must not be a part of the run. */
	if (relay->pid < 0 || read(relay->control, &ready, 1) != 1)
		return error_errno(err, "cannot read the command's output");
	return 0;
}

/* The helper answers late only if our own reader has stalled. */
static bool ask(const struct relay *relay, struct reply *reply, int signals)
{
	struct pollfd inputs[] = { { relay->control, POLLIN }, { signals, POLLIN } };

	shutdown(relay->control, SHUT_WR);
	while (poll(inputs, ARRAY_SIZE(inputs), -1) < 0 && errno == EINTR)
		continue;
	return poll_until(inputs, monotonic_ns() + PATIENCE_AFTER_SIGNAL_NS, NULL) > 0 &&
	       read(relay->control, reply, sizeof(*reply)) == (ssize_t)sizeof(*reply);
}

int relay_take(struct relay *relay, int signals, struct relayed *relayed, struct error *err)
{
	struct reply reply;
	off_t page;
	void *at;

	array_for_each(stream, relay->streams)
		fd_close(stream);
	if (!ask(relay, &reply, signals))
		return error_set(err, "the command's output was not read to its end");
	relay->has_ended = reply.is_last;
	errno = reply.write_error;
	if (errno)
		return error_errno(
			err, "the command's output could not be passed on, so its end is lost");
	*relayed = (struct relayed){ substr_of(""), reply.why_cut };
	if (reply.start == reply.end)
		return 0;
	page = reply.start - reply.start % sysconf(_SC_PAGESIZE);
	at = mmap(NULL, (size_t)(reply.end - page), PROT_READ, MAP_SHARED, relay->copy, page);
	if (at == MAP_FAILED)
		return error_errno(err, "the copy of the command's output");
	relay->mapped = (struct substr){ at, (size_t)(reply.end - page) };
	relayed->output = substr_from(relay->mapped, (size_t)(reply.start - page));
	return 0;
}

void relay_close(struct relay *relay)
{
	if (!relay->pid)
		return;
	if (relay->mapped.len)
		munmap((void *)relay->mapped.at, relay->mapped.len);
	array_for_each(stream, relay->streams)
		fd_close(stream);
	fd_close(&relay->control);
	fd_close(&relay->copy);
	if (relay->has_ended)
		waitpid(relay->pid, NULL, 0);
	*relay = (struct relay){ 0 };
}
