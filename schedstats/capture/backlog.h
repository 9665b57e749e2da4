/*
 * Output that a pipe's reader has not taken yet. Keeping it means that the reader never stops us.
 */
#ifndef CAPTURE_BACKLOG_H
#define CAPTURE_BACKLOG_H

#include "lib/buf.h"

/* A zeroed one is empty. */
struct backlog {
	struct buf bytes;
	size_t sent;
};

static inline size_t backlog_len(const struct backlog *backlog)
{
	return backlog->bytes.len - backlog->sent;
}

/* These give -1 and leave errno if a write fails. */

/* Writes what the descriptor takes without blocking. */
int backlog_send(struct backlog *backlog, int fd);
/*
 * Sends until nothing is left, the reader takes nothing for `patience_ns`, or `stop` is readable.
 */
int backlog_drain(struct backlog *backlog, int fd, int stop, uint64_t patience_ns);

#endif
