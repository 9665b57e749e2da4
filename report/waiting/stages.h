/* The stages of an interval's split, in their order. Each is a file. */
#ifndef REPORT_WAITING_STAGES_H
#define REPORT_WAITING_STAGES_H

#include "report/waiting/quota.h"

/* Beyond so many on one CPU, the smallest are unknown. */
#define MOST_RUNNERS 32

/* Each CPU's waiting, from the best source that the input has. */
void totals_find(struct split *split);
/* Who ran on each CPU, as far as the samples of threads and cgroups show. It logs their runs. */
void runners_find(struct split *split);
/* The one that the thread is a part of on that CPU, or NULL. */
const struct runner *runner_of(const struct split *split, const struct party *thread, uint32_t cpu);
/* Books what a trace measured, and takes it from `amounts`, which has each step's waiting. */
void traced_book(struct split *split, struct quotas *quotas, uint64_t *amounts);
/* Divides the rest: by who ran on that CPU, and with what policy and weight. */
void infer_causes(struct split *split, struct quotas *quotas, uint64_t *amounts);

#endif
