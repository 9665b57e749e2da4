/* The thread, process or cgroup that a user has opened in the browser. */
#ifndef REPORT_SOURCES_THREADS_SUBJECT_H
#define REPORT_SOURCES_THREADS_SUBJECT_H

#include "parse/sources/threads.h"

enum subject_kind { SUBJECT_THREAD, SUBJECT_PROCESS, SUBJECT_CGROUP };

struct subject {
	enum subject_kind kind;
	uint32_t id;	      /* its tid or pid */
	uint64_t start_ticks; /* of any of its threads */
	/* Ids are used again. Its threads started between these; 0 is no limit. */
	uint64_t from_ticks, until_ticks;
	const char *cgroup; /* its path; those below it are a part of it */
	bool is_bound;	    /* it has threads that were not recorded */
};

bool subject_has(const struct subject *subject, const struct thread_reading *thread);

#endif
