/* Books the differences between snapshots of /proc/schedstat. */
#ifndef REPORT_SOURCES_SCHEDSTAT_BOOK_H
#define REPORT_SOURCES_SCHEDSTAT_BOOK_H

#include "report/sources/schedstat/state.h"

void schedstat_open(struct account *account, const struct sample *first);
int schedstat_book(struct account *account, const struct interval *interval, struct error *err);
void schedstat_book_since_boot(struct account *account, const struct sample *only);

#endif
