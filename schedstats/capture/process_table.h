/* The processes in /proc, which of them descend from the workload, and their threads. */
#ifndef CAPTURE_PROCESS_TABLE_H
#define CAPTURE_PROCESS_TABLE_H

#include <dirent.h>

#include "lib/map.h"
#include "parse/schedstat/fields.h"
#include "schedstats/capture/process.h"

struct watched_thread {
	uint32_t tid;
	int fd; /* of its schedstat file, or -1 */
	uint64_t values[NR_RUNTIME_FIELDS];
	uint64_t read_in, reported_in; /* the number of a sample, plus one */
	bool has_values;
	bool active;   /* it had run or waited, or was runnable, when it was last read */
	bool runnable; /* then */
	bool gone;
};

struct watched_process {
	struct process_id id; /* its start time is known only if it is in the workload */
	uint64_t inode;
	uint64_t seen_in;   /* the number of a pass over /proc */
	uint64_t listed_in; /* the number of a sample, plus one */
	bool in_workload;
	bool unlisted; /* it may have threads that `threads` lacks */
	VEC(struct watched_thread) threads;
};

/* Start with only `root` set. */
struct process_table {
	const struct sysroot *root;
	struct process_id ancestor; /* of the workload; none until there is one */
	VEC(struct watched_process *) all;
	struct map by_pid; /* an index plus one */
	DIR *dir;
	uint64_t pass;
	struct buf text;
};

void process_table_free(struct process_table *table);

/* A pass goes through /proc once, and may be spread over several samples. */
void process_table_begin_pass(struct process_table *table);
/*
 * Gives the pass's next process, or NULL at its end. If the pid has passed to another process, its
 * old threads are marked as gone.
 */
struct watched_process *process_table_next(struct process_table *table);
/* After a pass: marks the threads of the processes that it did not find as gone. */
void process_table_end_pass(struct process_table *table);
/* Forgets the threads that are marked as gone, and the processes that a whole pass did not find. */
void process_table_sweep(struct process_table *table);

/* Appends the threads that it does not have yet. */
void process_list_threads(const struct process_table *table, struct watched_process *process);

#endif
