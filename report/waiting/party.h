/* Those who waited, and those whom they waited for. */
#ifndef REPORT_WAITING_PARTY_H
#define REPORT_WAITING_PARTY_H

#include "lib/map.h"
#include "parse/sources/threads.h"
#include "report/sources/interrupts.h"

enum party_kind { PARTY_THREAD, PARTY_PROCESS, PARTY_CGROUP, PARTY_INTERRUPT };

extern const char *const party_kind_names[];

/* As it was at the time. What it points to is the reader's, and lasts as long as the run. */
struct party {
	enum party_kind kind;
	uint32_t tid, pid; /* 0 for several processes of one program */
	uint8_t policy;	   /* these two as in struct thread_reading */
	int8_t priority;
	bool in_workload, of_kernel, is_recorder;
	char name[MAX_THREAD_NAME];
	char process[COMM_SIZE];    /* of a thread */
	const char *cgroup;	    /* its own path, for a cgroup; NULL if unknown */
	const char *description;    /* of an interrupt */
	const struct span *allowed; /* NULL if unknown */
	const char *cpuset;	    /* these two as in struct thread_reading */
	struct autogroup autogroup;
	uint64_t runtime_ns, period_ns; /* a quota, or a deadline thread's; 0 if it has none */
	uint32_t members;		/* of a pool; else 0 */
	double amount; /* the ns that it waited, made others wait or ran; or an interrupt's count */
};

struct parties {
	struct party *at;
	size_t len, cap;
};

/* `chosen` is the path of --cgroup, or NULL. */
struct party party_of_thread(const struct thread_reading *thread, const char *chosen);
/* Without a tid, it gives the process. */
struct party party_of_holder(const struct holder *holder, const char *chosen);
struct party party_of_cgroup(const char *path);
struct party party_of_interrupt(const struct interrupt *interrupt);
/* Gives any other kind as it is. */
struct party process_of_party(struct party thread);
/* The name of a thread's process, or of any other kind itself. */
static inline const char *party_process_name(const struct party *party)
{
	return party->kind == PARTY_THREAD ? party->process : party->name;
}

/* "make/4711", "cc1 (many)", "worker* (8 threads)", "api.service" or "irq 24 (eth0)". */
void party_put(struct buf *out, const struct party *party);
/* The same, with " (fifo 50)" or the like if the policy is not the usual. */
void party_put_with_policy(struct buf *out, const struct party *party);

/* Sums the amounts of equal parties, in bounded memory. A zeroed one is empty. */
struct party_tally {
	struct parties all;
	struct map by_key;
	double total;
	bool is_cut; /* the smallest were dropped */
	bool is_ranked;
};

void party_tally_add(struct party_tally *tally, struct party party, double amount);
/* Puts the largest first. A program with many processes becomes one party, but for its largest. */
void party_tally_rank(struct party_tally *tally);
/* How many of a ranked tally have more than a tenth of the first. */
size_t party_tally_count(const struct party_tally *tally);
/* Ranks it, and appends at most so many of those. Gives how many. */
size_t party_tally_take(struct party_tally *tally, size_t most, struct parties *parties);
/* Fills a zeroed tally, ranked, in which the threads of one program and name are one party. */
void party_tally_pool(struct party_tally *pools, const struct party_tally *tally);
void party_tally_free(struct party_tally *tally);
#define AUTO_TALLY __attribute__((cleanup(party_tally_free)))

#endif
