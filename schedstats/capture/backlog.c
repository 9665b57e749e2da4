#include "schedstats/capture/backlog.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "lib/clock.h"

/*
 * O_NONBLOCK would also change the descriptor for whoever shares it. A pipe that polls as writable
 * takes PIPE_BUF bytes without blocking.
 */
int backlog_send(struct backlog *backlog, int fd)
{
	struct buf *bytes = &backlog->bytes;

	while (backlog_len(backlog) && poll(&(struct pollfd){ fd, POLLOUT }, 1, 0) > 0) {
		const ssize_t put =
			write(fd, bytes->at + backlog->sent, MIN(backlog_len(backlog), PIPE_BUF));

		if (put < 0 && errno != EINTR && errno != EAGAIN)
			return -1;
		backlog->sent += (size_t)MAX(put, 0);
	}
	if (backlog->sent > bytes->len / 2) {
		memmove(bytes->at, bytes->at + backlog->sent, backlog_len(backlog));
		bytes->len -= backlog->sent;
		backlog->sent = 0;
	}
	return 0;
}

int backlog_drain(struct backlog *backlog, int fd, int stop, uint64_t patience_ns)
{
	struct pollfd fds[] = { { fd, POLLOUT }, { stop, POLLIN } };

	while (backlog_len(backlog) &&
	       poll(fds, ARRAY_SIZE(fds), (int)(patience_ns / NS_PER_MS)) > 0 && !fds[1].revents)
		if (backlog_send(backlog, fd) < 0)
			return -1;
	return 0;
}
