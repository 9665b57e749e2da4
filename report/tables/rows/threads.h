/* A row for each thread that ran or waited, the most waiting first. */
#ifndef ROWS_THREADS_H
#define ROWS_THREADS_H

#include "report/tables/table.h"

extern const struct table_kind thread_table;

#endif
