/* The scheduler's own tunables: what they were, and the change that a refusal calls for. */
#ifndef REPORT_FINDINGS_REMEDIES_TUNABLES_H
#define REPORT_FINDINGS_REMEDIES_TUNABLES_H

#include "parse/run.h"
#include "parse/sources/decision_codes.h"
#include "report/findings/remedies/remedy.h"

/* `name` is that of its file in debugfs. Gives false if it was not recorded. */
bool read_tunable(const struct run_info *info, const char *name, uint64_t *value);

/* It has nothing to say of affinity, which is no tunable. */
void advise_on_refusal(struct remedy *remedy, const struct run_info *info, enum refusal reason);
void advise_on_nr_migrate(struct remedy *remedy, const struct run_info *info);
/* For wake-ups that passed over an idle CPU of their own cache. */
void advise_on_idle_search(struct remedy *remedy, const struct run_info *info);

#endif
