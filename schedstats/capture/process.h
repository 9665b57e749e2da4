/* The files of a process under /proc. */
#ifndef CAPTURE_PROCESS_H
#define CAPTURE_PROCESS_H

#include "schedstats/capture/sysroot.h"

/* Fields of a stat file, numbered as proc(5) numbers them. */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_NICE = 19,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
	STAT_CPU = 39,
	STAT_RT_PRIORITY = 40,
	STAT_POLICY = 41,
	NR_STAT_FIELDS
};

/* Of STAT_FLAGS. */
#define PF_KTHREAD 0x00200000

struct process_stat {
	struct substr name;
	char state;
	int64_t fields[NR_STAT_FIELDS];
};

/* Returns false if `text` is NULL, or is no stat file. The name points into the text. */
bool process_stat_parse(struct process_stat *stat, const char *text);
/* What follows a heading such as "\nState:". Empty if `status` is NULL or lacks it. */
struct substr process_status_field(const char *status, const char *heading);

/* A pid is used again, so it takes the start time too to name a process. */
struct process_id {
	uint32_t pid; /* 0 for none */
	uint64_t start_ticks;
};

/* For a process that may be a zombie. */
struct process_id process_id_of(const struct sysroot *root, uint32_t pid);
/* Gives the process that a thread or process id belongs to, or none if it has ended. */
struct process_id process_of(const struct sysroot *root, uint32_t id);
bool process_is_alive(const struct sysroot *root, struct process_id process);

/* False if the /proc is of another PID namespace than ours, or is a tree of plain files. */
bool proc_has_our_pids(const struct sysroot *root);
/* The number that /proc has for a process of our namespace; 0 if it has none. */
uint32_t proc_pid_of(const struct sysroot *root, uint32_t pid);
/* Says, as a sentence does, why some tasks cannot be seen; or gives NULL. */
const char *proc_what_hides_tasks(const struct sysroot *root, bool is_traced);

#endif
