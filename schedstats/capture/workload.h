/* The recorded command, run as if we were not there: same streams, terminal, signals and limits. */
#ifndef CAPTURE_WORKLOAD_H
#define CAPTURE_WORKLOAD_H

#include <sys/resource.h>

#include "parse/run.h"
#include "schedstats/capture/signals.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

#define NR_STREAMS 2

/* What a command gets in place of our own. */
struct inheritance {
	struct rlimit files;	 /* the limit on descriptors, which we may have raised */
	int streams[NR_STREAMS]; /* its standard output and error */
};

struct workload {
	pid_t pid;
	uint64_t start_ns;
	struct outcome outcome;
};

/*
 * If the command cannot be run, the outcome has
 * the status that a shell would give; if the failure is ours, it has none.
 */
int workload_start(struct workload *workload, char *const *argv,
		   const struct inheritance *inheritance, struct error *err);
/* Leaves an ended one unreaped, so that its times can still be read from /proc. */
bool workload_has_ended(struct workload *workload);
void workload_reap(struct workload *workload);
/* Passes on a signal that was sent to us, unless the workload has had it too. */
void workload_forward(const struct workload *workload, const struct signalfd_siginfo *signal);

#endif
