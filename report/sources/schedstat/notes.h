/* What the reader of a report must know about the counters of /proc/schedstat. */
#ifndef REPORT_SOURCES_SCHEDSTAT_NOTES_H
#define REPORT_SOURCES_SCHEDSTAT_NOTES_H

#include "report/sources/schedstat/book.h"

void schedstat_note_gaps(const struct selection *selection, struct notes *notes);
void schedstat_note_format(const struct selection *selection, struct notes *notes);

extern const struct note_help schedstat_note_helps[];

#endif
