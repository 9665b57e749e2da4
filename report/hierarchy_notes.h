/* Notes on a tree of domains that is uneven, or in several parts. */
#ifndef REPORT_HIERARCHY_NOTES_H
#define REPORT_HIERARCHY_NOTES_H

#include "report/tables/view.h"

/*
 * CPUs that lack a level which their neighbours have. With `outermost_only`, just those that lie in
 * other CPUs' domains at a level above all of their own.
 */
void note_missing_levels(const struct view *view, bool outermost_only, struct notes *notes);
void note_unjoined_cpus(const struct view *view, struct notes *notes);

#endif
