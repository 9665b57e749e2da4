/* A row for each interrupt and softirq that came on the selected CPUs, the most frequent first. */
#ifndef REPORT_TABLES_ROWS_INTERRUPTS_H
#define REPORT_TABLES_ROWS_INTERRUPTS_H

#include "report/tables/table.h"

extern const struct table_kind interrupt_table;

#endif
