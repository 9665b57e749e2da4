/* Books the readings of threads. */
#ifndef REPORT_SOURCES_THREADS_BOOK_H
#define REPORT_SOURCES_THREADS_BOOK_H

#include "report/accounting/account.h"

void threads_open(struct account *account, const struct sample *first);
void threads_book(struct account *account, const struct interval *interval);

#endif
