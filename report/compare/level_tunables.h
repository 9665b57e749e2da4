/* The domains' tunables and flags as settings of a run, under names such as MC/imbalance_pct. */
#ifndef COMPARE_LEVEL_TUNABLES_H
#define COMPARE_LEVEL_TUNABLES_H

#include "report/accounting/account.h"

/* Adds the run's settings to `copy`: those that it recorded, and then those of its levels. */
void copy_settings(struct run_info *copy, const struct account *account);

#endif
