/* What a thread's line says of its process, read at most once for each process in a sample. */
#ifndef CAPTURE_PROCESS_DETAILS_H
#define CAPTURE_PROCESS_DETAILS_H

#include "lib/map.h"
#include "parse/sources/threads.h"
#include "schedstats/capture/sysroot.h"

/* A zeroed one is ready for process_details_forget(). */
struct process_details {
	const struct sysroot *root;
	struct map parents; /* by pid; the parent's plus one */
	struct pids ancestors;
	struct buf text, cpuset;
	bool has_autogroups;	/* they are enabled */
	uint32_t autogroup_pid; /* whose `autogroup` is */
	struct autogroup autogroup;
};

/* Call before each sample: a process gets another parent when its own exits. */
void process_details_forget(struct process_details *details, const struct sysroot *root);
void process_details_free(struct process_details *details);

/* Saves a read of /proc, which may no longer have the process. */
void process_details_set_parent(struct process_details *details, uint32_t pid, uint32_t parent);
/* From its parent up. Valid until the next call. */
const struct pids *process_ancestors(struct process_details *details, uint32_t pid);
struct autogroup process_autogroup(struct process_details *details, uint32_t pid);
/* For version 1, where it need not have the path of its cgroup. NULL for the root. */
const char *thread_cpuset(struct process_details *details, const struct thread_reading *thread);

#endif
