/*
 * The counters of --all: every one, exactly, for the machine and then for each CPU and its domains.
 */
#ifndef REPORT_FORMAT_TEXT_ALL_H
#define REPORT_FORMAT_TEXT_ALL_H

#include "report/format/printer.h"
#include "report/tables/view.h"

void print_all_counters(struct printer *printer, const struct view *view);

#endif
