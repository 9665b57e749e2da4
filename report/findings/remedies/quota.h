/* How large a quota must be, and who spent it. */
#ifndef REPORT_FINDINGS_REMEDIES_QUOTA_H
#define REPORT_FINDINGS_REMEDIES_QUOTA_H

#include "report/findings/waiters.h"

/* `path` is of the cgroup whose quota it was. */
void advise_on_quota(struct finding *finding, const struct rule_input *input,
		     const struct waiters *waiters, const char *path);
/* It concludes the finding, too. */
void advise_on_unseen_quota(struct finding *finding, const struct rule_input *input);

#endif
