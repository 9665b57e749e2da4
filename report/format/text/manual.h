/* `list fields` and `explain`: the tables of fields, rules and notes, in words. */
#ifndef REPORT_FORMAT_TEXT_MANUAL_H
#define REPORT_FORMAT_TEXT_MANUAL_H

#include "report/format/printer.h"
#include "report/metrics/columns.h"

/* True if the name matches a pattern: a glob if it has a wildcard, and else any part. NULL: all. */
bool pattern_matches(const char *pattern, const char *name);

void print_fields(struct printer *printer, const char *pattern);
void print_fields_json(struct printer *printer, const char *pattern);
/* The codes of findings and notes. */
void print_codes(struct printer *printer, const char *pattern);
/* For a field, a finding's code or a note's code. The error names the nearest. */
int print_explanation(struct printer *printer, const char *name, struct error *err);

#endif
