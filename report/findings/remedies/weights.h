/* For fair tasks that wait behind others: which weight counts between them, and what it must be. */
#ifndef REPORT_FINDINGS_REMEDIES_WEIGHTS_H
#define REPORT_FINDINGS_REMEDIES_WEIGHTS_H

#include "report/findings/waiters.h"

/*
 * Adds the weights to the cause, too. If the first holder is real-time, gives the remedy for that.
 * The victims and the holders must be ranked, and there must be a holder.
 */
void advise_on_holders(struct finding *finding, const struct rule_input *input,
		       const struct waiters *waiters);

#endif
