/* Every source, and the booking of a sample by all of them. */
#ifndef REPORT_METRICS_SOURCES_H
#define REPORT_METRICS_SOURCES_H

#include "report/sources/source.h"

extern const struct source_analyser *const source_analysers[]; /* ends with NULL */

/* Keeps the sample, and leaves the one before it in its place. */
int sources_book(struct account *account, struct sample *sample, struct error *err);
/* After the last sample. One snapshot of text alone is then taken as the counts since boot. */
int sources_finish(struct account *account, struct error *err);

#endif
