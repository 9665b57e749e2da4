/* The phrases that findings share. Those that name victims or culprits also list them. */
#ifndef REPORT_FINDINGS_EVIDENCE_H
#define REPORT_FINDINGS_EVIDENCE_H

#include "report/findings/cpu_group.h"
#include "report/findings/waiters.h"

/* For a rule's explanation: when any waiting is worth a finding, and when a CPU has a queue. */
void explain_limits(struct buf *out);
/* The part of the first that does not depend on the thread. */
void explain_totals(struct buf *out);
void explain_queue(struct buf *out);
/* "a/1, b/2 and 3 more", for the list's last `count`. */
void put_parties(struct buf *out, const struct parties *parties, size_t count, size_t more);

/* Starts an observation with "CPUs 0-3" and the text. */
void finding_begin(struct finding *finding, const struct cpu_group *group, double stake_ns,
		   const char *format, ...) PRINTF(4);
/* Appends those that ran most, if the sampled did a quarter of the work. Gives how many. */
size_t list_runners(const struct rule_input *input, const struct cpu_group *group,
		    struct parties *parties);
/* The same, and " Running most: c/3." */
void name_runners(struct finding *finding, const struct rule_input *input,
		  const struct cpu_group *group, struct parties *parties);
/* For tasks that are in each other's way, or their own: adds the victims to the culprits. */
void blame_victims(struct finding *finding);
/* Names the tasks that ran on `busy`, and concludes whether their affinity kept them off `idle`. */
void conclude_on_affinity(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *busy, const struct cpu_group *idle,
			  const char *look);
/* The `advise` of a rule that concludes so. */
void advise_on_affinity(const struct rule_input *input, struct finding *finding);

/* "CPUs 0-3`before` kept tasks waiting for 2 s (1.5 at a time)`after`. Waiting most: ..." */
void put_queue(struct finding *finding, struct waiters *waiters, const struct view *view,
	       const char *before, const char *after);
/* The same, with " while CPUs 4-7 idled" before `after`. */
void put_queue_beside_idle(struct finding *finding, struct waiters *waiters,
			   const struct view *view, const char *after);
/* " waited 2 s`behind` on CPU 1 (longest 5 ms). Waiting most: ..." */
void put_waited(struct finding *finding, struct waiters *waiters, const char *behind);
/* "a/1 (fifo 5) waited 2 s on CPU 1, and b/2 and 3 more another 1 s." */
void put_worst_victim(struct finding *finding, struct waiters *waiters);
/* " Running most: c/3.", unless the holders are the victims too. */
void put_holders(struct finding *finding, struct waiters *waiters);
/* Appends "a/1 (fifo 5) for 70%, b/2 for 30% of that time" to the cause. There must be a holder. */
void put_holders_with_shares(struct finding *finding, struct waiters *waiters);

#endif
