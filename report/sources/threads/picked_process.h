/* The workload of `report -p`. Each sample is marked as `record -p` would have marked it. */
#ifndef REPORT_SOURCES_THREADS_PICKED_PROCESS_H
#define REPORT_SOURCES_THREADS_PICKED_PROCESS_H

#include "lib/map.h"
#include "parse/sources/threads.h"

/* Start with a zeroed one, and call picked_process_choose(). */
struct picked_process {
	uint32_t pid;		      /* or a tid, until that thread is seen */
	uint64_t start_ticks;	      /* of its leader; 0 until that is seen */
	struct map descendants;	      /* by pid. One stays when it is orphaned, until it exits. */
	bool is_another;	      /* an earlier or a later process has its pid now */
	bool is_recorder, has_others; /* the second: some thread that is not the recorder's */
	bool was_found, knows_ancestors;
};

/* `start_ticks` tells it from earlier processes that had the pid; 0 picks the first. */
void picked_process_choose(struct picked_process *picked, uint32_t pid, uint64_t start_ticks);
void picked_process_mark(struct picked_process *picked, struct run_info *info,
			 struct sample *sample);
/* After the run. Fails if it had neither the process nor a descendant. */
int picked_process_check(const struct picked_process *picked, const struct run_info *info,
			 struct error *err);
void picked_process_add_notes(const struct picked_process *picked, struct notes *notes);
void picked_process_free(struct picked_process *picked);

#endif
