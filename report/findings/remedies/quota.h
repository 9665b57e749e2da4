/* How large a quota must be, and who spent it. */
#ifndef REPORT_FINDINGS_REMEDIES_QUOTA_H
#define REPORT_FINDINGS_REMEDIES_QUOTA_H

#include "report/findings/waiters.h"

/* The share of a CPU that it would use if nothing held it up. */
double demand_of_thread(const struct selection *selection, uint32_t tid, double slack_ns);

/* `path` is of the cgroup whose quota it was. */
void advise_on_quota(struct finding *finding, const struct rule_input *input,
		     const struct waiters *waiters, const char *path);
/* It concludes the finding, too. */
void advise_on_unseen_quota(struct finding *finding, const struct rule_input *input);

#endif
