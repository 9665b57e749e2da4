/* Books what a trace counted for the CPUs and the domains. */
#ifndef REPORT_SOURCES_TRACE_BOOK_H
#define REPORT_SOURCES_TRACE_BOOK_H

#include "report/accounting/account.h"

void trace_open(struct account *account, const struct sample *first);
int trace_book(struct account *account, const struct interval *interval, struct error *err);

#endif
