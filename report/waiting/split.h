/* The work on one interval, which the files of this folder share. */
#ifndef REPORT_WAITING_SPLIT_H
#define REPORT_WAITING_SPLIT_H

#include "report/sources/threads/book.h"
#include "report/waiting/log.h"

/* What ran on one CPU: a process, a real-time thread, a program, or a cgroup's unsampled tasks. */
struct runner {
	struct party party;
	uint64_t key;
	uint32_t logged; /* its number in the log; 0 until it has one */
	uint32_t threads;
	double ran_ns, runnable_ns;
	double ran_before_ns; /* in the interval before */
	bool is_unknown;      /* then it has no party */
};

struct split_cpu {
	bool is_counted, is_bound;
	bool is_open, is_late;		      /* as in struct thread_step, for any of its threads */
	bool drops_rest;		      /* only what its threads show counts */
	uint64_t miscounted_ns, uncounted_ns; /* of its run_delay, as its threads show */
	uint64_t pinned_ns;   /* the part of miscounted_ns that no other CPU can have booked */
	uint64_t deferred_ns; /* miscounted in the interval before, and not yet booked by the CPU */
	uint64_t wait_ns, slices;
	uint64_t measured[NR_CAUSES]; /* by a trace */
	uint64_t named[NR_CAUSES];    /* the part of that which is of known threads */
	uint64_t inferred[NR_CAUSES];
	uint32_t first_runner, nr_runners;
};

struct split {
	struct account *account;
	const struct interval *interval;
	const struct thread_steps *steps;
	VEC(uint32_t) victims; /* by step: its number in the log; 0 until it has one */
	VEC(struct split_cpu) cpus;
	VEC(struct runner) runners;
	struct map ran_before_us; /* by the key of a runner of the interval before */
	/* By victim and runner, for the threads that are queued at the end of each interval. */
	struct map blamed_us, blamed_before_us;
	struct wait_log log;
};

/* A share of what a thread ran or waited, and the CPU that it is taken to have been on. */
struct stay {
	uint32_t step, cpu;
	uint64_t ns;
};

struct stays {
	struct stay *at;
	size_t len, cap;
};

/*
 * Sampling shows only a thread's last CPU. This puts each step's amount there as far as that CPU
 * has room, and the rest where there is room and the thread may run. `room`, by CPU, is used up.
 * Beyond it, a thread's own CPU takes `slack_ns`; what is left then has no stay.
 */
void split_place(const struct split *split, const uint64_t *amounts, uint64_t *room,
		 uint64_t slack_ns, struct stays *stays);
/* Divides the total in proportion to the weights, exactly. Gives zeros if they are all zero. */
void divide(uint64_t total, const double *weights, size_t count, uint64_t *shares);

/* True if a sample at either end had no time to read them all. */
bool split_lacks_threads(const struct split *split);
bool split_lacks_cgroups(const struct split *split);
struct party split_victim(const struct split *split, const struct thread_step *step);
/* True if the cgroup, or one below it, has a thread of the workload. */
bool cgroup_has_workload(const struct split *split, const char *path);
/* Which of own, real-time, kernel and neighbour it is. */
enum wait_cause cause_behind(const struct party *victim, const struct party *holder);
uint32_t split_log_runner(struct split *split, struct runner *runner);
/* Books a part to the thread in that slot, and to no CPU. */
void split_book_to_thread(struct split *split, uint32_t slot, struct logged_part part);
/* Books a part of a thread's waiting to the thread and to the log. It sets the part's victim. */
void split_book_part(struct split *split, const struct thread_step *step, struct logged_part part);
/* The same, for a part that is from before the thread changed cgroup in that step. */
void split_book_in_old_cgroup(struct split *split, const struct thread_step *step,
			      struct logged_part part);
/* What the CPU's waiting exceeds the parts so far by. */
uint64_t split_cpu_rest(const struct split_cpu *cpu);
void split_free(struct split *split);

#endif
