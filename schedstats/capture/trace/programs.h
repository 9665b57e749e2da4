/* The table of the trace's BPF programs: where each is attached, and which may be left out. */
#ifndef CAPTURE_TRACE_PROGRAMS_H
#define CAPTURE_TRACE_PROGRAMS_H

#include "parse/sources/decision_codes.h"
#include "schedstats/capture/trace/libbpf.h"

/* When a program is attached. Every task is followed by the time that switches are. */
enum stage { STAGE_TASKS, STAGE_SWITCHES, STAGE_FUNCTIONS, STAGE_PLACEMENTS };

/* For a program whose skipped runs are made up for: see switches.h. */
#define LOST_NOTHING NR_LOSSES

struct program {
	const char *name;
	enum stage stage;
	enum loss loss; /* what a run that the kernel skips costs */
	uint32_t probe; /* the enum probe that it is part of, or 0 */
	/* Its hook, if a kernel may lack that; and the hook's name before Linux 6.10. */
	const char *hook, *old_hook;
};

extern const struct program programs[]; /* ends with a zeroed one */

#define programs_for_each(program) \
	for (const struct program *program = programs; (program)->name; (program)++)

struct bpf_program *program_code(const struct bpf_object *object, const struct program *program);
/* Negative if it was left out. */
int program_fd(const struct bpf_object *object, const struct program *program);
/* Leaves out the programs whose hooks this kernel lacks. Gives those of `probes` that remain. */
uint32_t programs_choose(const struct bpf_object *object, uint32_t probes);
/* Drops each probe that is of no use without one that is missing. */
uint32_t usable_probes(uint32_t probes);

#endif
