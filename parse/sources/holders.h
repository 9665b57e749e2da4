/* How a trace divides waiting: among causes, and among the holders that had the CPU meanwhile. */
#ifndef PARSE_SOURCES_HOLDERS_H
#define PARSE_SOURCES_HOLDERS_H

#include "parse/sources/source.h"
#include "parse/sources/trace_codes.h"

#define COMM_SIZE 17
#define NO_HOLDER 0

extern const char *const wait_cause_names[NR_CAUSES];

/* As it was when it left the CPU. */
struct holder {
	/* Each is 0 where several were counted together, and outside the PID namespace. */
	uint32_t pid, tid;
	const char *cgroup; /* NULL if unknown */
	uint8_t policy;	    /* an enum policy */
	int8_t priority;    /* as in struct thread_reading */
	bool in_workload, of_kernel, is_recorder;
	char process[COMM_SIZE], name[COMM_SIZE];
};

/* A part of one thread's waiting in an interval. */
struct traced_part {
	uint64_t ns;
	uint32_t holder; /* its number in the sample, from 1; or NO_HOLDER */
	uint16_t cpu;
	uint8_t cause; /* an enum wait_cause */
};

/* From the text after "holder". Gives its number, or NO_HOLDER if the line is bad. */
uint32_t holder_parse(struct holder *holder, struct substr line, struct span_table *spans);
/* Appends a line of the source "trace". */
void holder_put(struct buf *out, uint32_t number, const struct holder *holder);

bool traced_part_parse(struct traced_part *part, struct substr words);
void traced_part_put(struct buf *out, const struct traced_part *part);

#endif
