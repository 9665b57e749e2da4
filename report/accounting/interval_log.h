/*
 * A record for each interval, for what cannot be a sum in the ledger: a maximum, a list, or counts
 * too many to copy with every mark. A window's value comes from reading its records again.
 */
#ifndef REPORT_ACCOUNTING_INTERVAL_LOG_H
#define REPORT_ACCOUNTING_INTERVAL_LOG_H

#include "lib/spool.h"
#include "report/accounting/window.h"

/* A zeroed one is empty. */
struct interval_log {
	struct spool spool;
	struct buf record; /* append the present interval's here, in multiples of 8 bytes */
};

/* Call once for each interval of the run. */
void interval_log_end(struct interval_log *log);
/* No later window may begin before the mark. */
void interval_log_forget(struct interval_log *log, const struct cells *mark);
void interval_log_free(struct interval_log *log);
/* Gives the window's records in order. */
void interval_log_visit(const struct interval_log *log, const struct window *window,
			void (*visit)(void *context, struct substr record, bool is_last),
			void *context);

#endif
