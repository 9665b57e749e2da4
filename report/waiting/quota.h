/* Whose quota held a task, and without a trace, for how long. */
#ifndef REPORT_WAITING_QUOTA_H
#define REPORT_WAITING_QUOTA_H

#include "report/waiting/split.h"

/* A zeroed one is ready for an interval. */
struct quotas {
	struct map logged;  /* by a cgroup's path: its party's number in the log */
	struct map longest; /* by cgroup and CPU: the most that one of its threads waited, in us */
	struct map waited;  /* by cgroup: the sum of those */
};

/* Call it for every stay of waiting that a quota may have caused, before those below. */
void quota_add_stay(const struct split *split, struct quotas *quotas, const struct stay *stay);
/* The part of the stay that a quota held the thread for. */
uint64_t quota_part(const struct split *split, const struct quotas *quotas,
		    const struct stay *stay);
/* The most that it can have been. */
uint64_t quota_most(const struct split *split, const struct thread_step *step);
/* True if the sample had no time to read a cgroup above the thread that was being throttled. */
bool quota_is_unread(const struct split *split, const struct thread_step *step);
/* Books the part to the quotas above the thread: from the innermost, each for what it throttled. */
void quota_book(struct split *split, struct quotas *quotas, const struct thread_step *step,
		struct logged_part part);
/* Gives the throttling that no sampled thread took to the waiting left on the CPUs. */
void quota_infer_unsampled(struct split *split, struct quotas *quotas);
void quotas_free(struct quotas *quotas);
#define AUTO_QUOTAS __attribute__((cleanup(quotas_free)))

#endif
