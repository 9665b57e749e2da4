/*
 * Attaches the programs that probe the scheduler's functions. Attaching to a function, and
 * detaching, wait for every CPU to schedule, and so block for as long as a real-time task holds
 * one. A helper process does both.
 */
#ifndef CAPTURE_TRACE_FUNCTION_PROBES_H
#define CAPTURE_TRACE_FUNCTION_PROBES_H

#include <stdint.h>
#include <sys/types.h>

#include "lib/error.h"

struct bpf_object;

/* A zeroed one is not attached. */
struct function_probes {
	pid_t helper;
	int socket;
};

/*
 * Gives those of `probes` that are then attached; each is an enum probe. For any other, `why_not`
 * has a reason to go in a sentence.
 */
uint32_t function_probes_attach(struct function_probes *held, const struct bpf_object *object,
				uint32_t probes, struct error *why_not);
void function_probes_detach(struct function_probes *held);

#endif
