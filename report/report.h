/* A run's report, in each of its forms. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/analysis.h"
#include "report/format/printer.h"

struct report {
	const struct analysis *analysis;
	const struct view *view;
	struct notes notes;
	struct findings findings;
};

/* For the view of a whole run. */
void report_open(struct report *report, const struct analysis *analysis, const struct view *view);
void report_close(struct report *report);

/* Prints it in the form that the view's query asks for. */
void report_print(struct printer *printer, const struct report *report);

/* The default report: at most 80 columns and 60 lines. */
void print_summary(struct printer *printer, const struct report *report);
void print_by(struct printer *printer, const struct report *report, enum grouping by);
void print_all(struct printer *printer, const struct report *report);
void print_json(struct printer *printer, const struct report *report);
void print_csv(struct printer *printer, const struct report *report);

void print_topology(struct printer *printer, const struct report *report);
void print_topology_json(struct printer *printer, const struct report *report);

#endif
