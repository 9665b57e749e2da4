/* The scheduler's own tunables: what they were, and the change that a refusal calls for. */
#ifndef REPORT_FINDINGS_REMEDIES_TUNABLES_H
#define REPORT_FINDINGS_REMEDIES_TUNABLES_H

#include "parse/sources/decisions.h"
#include "report/accounting/account.h"
#include "report/findings/remedies/remedy.h"

/* From the samples, with --decisions; and else as the run began. */
struct tunable_range read_tunable(const struct account *account, enum balancer_tunable tunable);

/* It has nothing to say of affinity, which is no tunable. */
void advise_on_refusal(struct remedy *remedy, const struct account *account, enum refusal reason);
void advise_on_nr_migrate(struct remedy *remedy, const struct account *account);
/* For wake-ups that passed over an idle CPU of their own cache. */
void advise_on_idle_search(struct remedy *remedy, const struct account *account);

#endif
