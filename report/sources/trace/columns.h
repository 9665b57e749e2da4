/* The columns of a trace. In a run that has none, they are absent. */
#ifndef REPORT_SOURCES_TRACE_COLUMNS_H
#define REPORT_SOURCES_TRACE_COLUMNS_H

#include "report/sources/source.h"

void trace_list_columns(const struct account *account, struct column_sink *sink);

#endif
