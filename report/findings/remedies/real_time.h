/* No weight counts against a real-time task, or for one. */
#ifndef REPORT_FINDINGS_REMEDIES_REAL_TIME_H
#define REPORT_FINDINGS_REMEDIES_REAL_TIME_H

#include "report/findings/waiters.h"

/* The victims and the holders must be ranked. */
void advise_on_real_time_holder(struct finding *finding, const struct rule_input *input,
				const struct waiters *waiters);
/* Names the setting that stops real-time threads, and gives its remedy. */
void conclude_on_real_time_budget(struct finding *finding, const struct rule_input *input);
void advise_on_deadline_runtime(struct finding *finding, const struct rule_input *input,
				const struct party *thread);

#endif
