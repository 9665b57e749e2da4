/* A trace's waits, of the workload's threads alone. */
#ifndef REPORT_SOURCES_THREADS_WORKLOAD_WAITS_H
#define REPORT_SOURCES_THREADS_WORKLOAD_WAITS_H

#include "report/sources/trace/trace.h"

/* These add nothing if there is no trace or no workload. */
/* The first returns true if a quota held the workload, and the histogram leaves that time out. */
bool workload_add_histogram(struct histogram *sum, const struct selection *selection);
/* If the selection has a subject, they are the subject's. */
void workload_list_worst(struct long_waits *waits, const struct selection *selection, size_t most);

#endif
