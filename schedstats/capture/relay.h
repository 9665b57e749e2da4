/*
 * A helper process that passes the output of one run on as it comes, and keeps a copy. So the
 * command never waits for a sample, and keeps its output if the recorder is killed. Where ours is a
 * terminal, the command gets one too.
 */
#ifndef CAPTURE_RELAY_H
#define CAPTURE_RELAY_H

#include <sys/types.h>

#include "schedstats/capture/workload.h"

/* A zeroed one has not started. */
struct relay {
	pid_t pid;
	int control, copy;
	int streams[NR_STREAMS]; /* for the command */
	struct substr mapped;
	bool has_ended;
};

struct relayed {
	struct substr output; /* whole lines of both streams, until relay_close() */
	struct error why_cut; /* its text is set if the output's start is missing */
};

/* `streams` are where the output is to go. It replaces them with what the command is to get. */
int relay_start(struct relay *relay, int *streams, struct error *err);
/* Once the command has ended. It gives up when `signals` has one. */
int relay_take(struct relay *relay, int signals, struct relayed *relayed, struct error *err);
/* The helper goes on for as long as a child of the command has the streams. */
void relay_close(struct relay *relay);

#endif
