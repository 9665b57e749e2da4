/*
 * Attaches the programs that time the balancer. Attaching to a function, and detaching, wait for
 * every CPU to schedule, and so block for as long as a real-time task holds one. A helper process
 * does both.
 */
#ifndef CAPTURE_TRACE_BALANCE_PROBE_H
#define CAPTURE_TRACE_BALANCE_PROBE_H

#include <sys/types.h>

#include "lib/error.h"

#define NR_BALANCE_PROGRAMS 2

/* A zeroed one is not attached. */
struct balance_probe {
	pid_t helper;
	int socket;
};

/* `programs` are descriptors, attached in order. The error is a reason, to go in a sentence. */
int balance_probe_attach(struct balance_probe *probe, const int *programs, struct error *err);
void balance_probe_detach(struct balance_probe *probe);

#endif
