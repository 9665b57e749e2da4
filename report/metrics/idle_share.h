/* The share of the time that some CPUs were idle, also from an input without /proc/stat. */
#ifndef REPORT_METRICS_IDLE_SHARE_H
#define REPORT_METRICS_IDLE_SHARE_H

#include "report/metrics/scope.h"

/* get_sd_balance_interval(): a busy CPU balances this many times less often than an idle one. */
#define BUSY_FACTOR 16

/* In percent. It is an estimate if it is from run time, and absent where that would mislead. */
struct value idle_pct(const struct scope *cpus);

#endif
