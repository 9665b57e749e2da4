/* The CPU time that tasks would use if nothing held them up. */
#ifndef REPORT_FINDINGS_DEMAND_H
#define REPORT_FINDINGS_DEMAND_H

#include "lib/map.h"
#include "report/sources/source.h"

/* Of one window. A zeroed one is filled by the first question, in one pass over the threads. */
struct demands {
	VEC(struct demand {
		const char *cgroup; /* NULL for a deadline thread's */
		double cpus;
	}) all;
	struct map by_key;
	bool is_filled;
};

/* In CPUs. The first is of its threads, and those of the cgroups below it. */
double demand_of_cgroup(struct demands *demands, const struct selection *selection,
			const char *path);
double demand_of_deadline_thread(struct demands *demands, const struct selection *selection,
				 uint32_t tid);
void demands_free(struct demands *demands);

#endif
