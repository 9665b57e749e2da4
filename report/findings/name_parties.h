/* Names a finding's victims and culprits, in its evidence and in its lists. */
#ifndef REPORT_FINDINGS_NAME_PARTIES_H
#define REPORT_FINDINGS_NAME_PARTIES_H

#include "report/findings/cpu_group.h"
#include "report/sources/interrupts.h"

/* Appends "a/1, b/2 and 3 more" for the list's last `count`. */
void put_parties(struct buf *out, const struct parties *parties, size_t count, size_t more);

/*
 * Names the threads that waited most on the group's CPUs as victims, unless together they did under
 * a tenth of its waiting. Gives the share of the CPUs in `elsewhere` that their affinity bars,
 * weighted by their waiting. `elsewhere` may be NULL.
 */
double finding_name_waiters(struct finding *finding, const struct rule_input *input,
			    const struct cpu_group *group, const struct cpuset *elsewhere);
/*
 * Names the processes that ran most on the group's CPUs, and adds them to `parties`; unless
 * together they did under a quarter of its work. Culprits that are named as victims already are not
 * named again.
 */
void finding_name_runners(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *group, struct parties *parties);
/* The same, without a word in the evidence. Gives how many it added. */
size_t list_runners(const struct rule_input *input, const struct cpu_group *group,
		    struct parties *parties);
/* Both, for a queue: the runners are its culprits. */
double finding_name_queue(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *group, const struct cpuset *elsewhere);

/* With a trace: describes the longest wait on the finding's CPUs. Who ran instead are culprits. */
void finding_name_longest_wait(struct finding *finding, const struct rule_input *input);
/* For tasks that are in each other's way, or their own: adds the victims to the culprits. */
void finding_blame_victims(struct finding *finding);

/* True if most of the work on `cpus` was by tasks that may use none of `elsewhere`. */
bool runners_are_barred(const struct rule_input *input, const struct cpuset *cpus,
			const struct cpuset *elsewhere);
struct party party_of_ran_instead(const struct rule_input *input, const struct ran_instead *other);
struct party party_of_interrupt(const struct interrupt *interrupt);

#endif
