/* For each interval: who waited for whom, and who ran where. The ledger has only the sums. */
#ifndef REPORT_WAITING_LOG_H
#define REPORT_WAITING_LOG_H

#include "report/accounting/interval_log.h"
#include "report/waiting/party.h"

/* In place of a cause: the holder ran for so long, and there is no victim. */
#define PART_IS_RUN NR_CAUSES
/* Added to a cause: `victim` is a thread's number. The same time is in another part too. */
#define PART_OF_THREAD 0x100

enum part_kind {
	PARTS_WAITED,	  /* they name a victim only if its waiting can matter to a finding */
	PARTS_RAN,	  /* PART_IS_RUN */
	PARTS_OF_THREADS, /* PART_OF_THREAD */
};

struct logged_party {
	struct party party;
	uint64_t ran_ns, wait_ns; /* a victim's, in the interval */
	uint64_t longest_ns;	  /* of its waits, with a trace */
	uint64_t alive_ns, slices;
	float causes[NR_CAUSES]; /* of its waiting */
	bool is_late;		 /* some of that began in an earlier interval */
};

struct logged_part {
	uint64_t ns;
	uint32_t victim, holder; /* parties of the interval, from 1; 0 if unknown */
	float weight_ratio;	 /* the holder's over the victim's, if both are fair; else 0 */
	uint16_t cpu, cause;
};

/* A zeroed one is empty. */
struct wait_log {
	struct interval_log intervals;
	VEC(struct logged_party) parties;
	VEC(struct logged_part) parts;
	struct map without_victim; /* an index of the parts plus one */
};

/* Gives its number. */
uint32_t wait_log_add_party(struct wait_log *log, struct logged_party party);
void wait_log_add_part(struct wait_log *log, struct logged_part part);
/* `number` is that of a struct thread. */
void wait_log_add_thread_part(struct wait_log *log, uint64_t number, struct logged_part part);
/* Call once for each interval of the run. */
void wait_log_end(struct wait_log *log);
void wait_log_free(struct wait_log *log);

/* Valid only during the visit. */
struct wait_part {
	const struct logged_party *victim; /* NULL if it was not sampled, or hardly waited */
	const struct party *holder;	   /* NULL if unknown */
	uint32_t cpu;
	enum wait_cause cause;
	double ns, weight_ratio;
	uint32_t thread; /* for PARTS_OF_THREADS, in place of the victim: its number */
};

typedef void wait_visitor(void *context, const struct wait_part *part);

/* An empty set of CPUs is all of them. */
void wait_log_visit(const struct wait_log *log, const struct window *window,
		    const struct cpuset *cpus, enum part_kind kind, wait_visitor *visit,
		    void *context);

#endif
