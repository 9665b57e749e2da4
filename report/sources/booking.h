/* The parts of account_add(): each books one kind of counter for the account's interval. */
#ifndef REPORT_SOURCES_BOOKING_H
#define REPORT_SOURCES_BOOKING_H

#include "report/accounting/account.h"

/* `old` is the shape at the interval's start, and `unlisted` the CPUs that either end left out. */
void book_schedstat(struct account *account, const struct hierarchy *old,
		    const struct cpuset *unlisted);
void book_since_boot(struct account *account);
void book_busy_time(struct account *account);
void book_events(struct account *account);
/* Also for the first sample, which only sets where each thread starts from. */
void book_threads(struct account *account, const struct sample *sample);

#endif
