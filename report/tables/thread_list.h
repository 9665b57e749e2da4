/* The threads of a window, for the tables of threads and of processes. */
#ifndef REPORT_TABLES_THREAD_LIST_H
#define REPORT_TABLES_THREAD_LIST_H

#include "report/sources/threads/threads.h"
#include "report/tables/table.h"

struct thread_details {
	uint64_t counters[NR_THREAD_COUNTERS];
	struct histogram histogram;
};

/* Kept small, as a long run can have millions. */
struct listed_thread {
	uint64_t counters[THREAD_CAUSES];
	struct thread_details
		*details; /* NULL unless they are needed; else its counters are the ones used */
	const struct span *allowed;
	const char *cgroup;
	uint64_t start_ticks;
	uint32_t name; /* an offset into `names` */
	uint32_t number, first_number, tid, pid;
	uint32_t bounds;
	uint32_t threads; /* in its process; 0 if unknown */
	uint16_t cpu;
	char state; /* 0 if unknown */
	uint8_t policy;
	int8_t priority;
	bool exited, in_workload, is_estimate;
};

struct thread_list {
	VEC(struct listed_thread) all;
	struct buf names;
	bool is_traced, needs_details;
	struct histograms histograms; /* only while it is built */
	bool names_processes;	      /* in place of the threads */
};

/* Makes the table's records. With `names_processes`, each has its process's name. */
struct thread_list *thread_list_open(struct table *table, enum thread_filter filter,
				     bool names_processes);
/* Leaves `from` with nothing to free. */
void listed_thread_add(struct listed_thread *sum, struct listed_thread *from);
/* Puts the most waiting first, and gives the table a row for each. */
void thread_list_finish(struct table *table);

/* For a struct table_kind and a struct row_kind. */
void thread_list_make_row(struct table *table, size_t index, struct row *row);
void thread_list_free(void *data);
void thread_list_put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii);
extern const char *const thread_list_columns[], *const thread_list_traced_columns[];

const struct listed_thread *row_thread(const struct row *row);
void row_get_pid(const struct row *row, struct datum *datum);
void row_get_task_name(const struct row *row, struct datum *datum);
void row_get_cgroup(const struct row *row, struct datum *datum);
void row_get_cgroup_name(const struct row *row, struct datum *datum);
void row_get_exited(const struct row *row, struct datum *datum);
void row_get_in_workload(const struct row *row, struct datum *datum);

#endif
