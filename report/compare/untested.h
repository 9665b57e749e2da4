/* Says why rows that are shown have no verdict, and how many more runs would give them one. */
#ifndef COMPARE_UNTESTED_H
#define COMPARE_UNTESTED_H

#include "report/compare/comparison.h"

/* Sets the comparison's shortage too. */
void comparison_note_untested(struct comparison *comparison);

/* For a table of several comparisons. */
void shortage_merge(struct run_shortage *all, const struct run_shortage *one);
void shortage_add_notes(const struct run_shortage *shortage, bool is_of_bench, struct notes *notes);
bool is_shortage_note(const struct note *note);

#endif
