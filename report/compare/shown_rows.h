/* Which of a comparison's rows its table shows, and in what order. */
#ifndef COMPARE_SHOWN_ROWS_H
#define COMPARE_SHOWN_ROWS_H

#include "report/compare/comparison.h"

/* Marks the headline rows too. */
int comparison_choose_rows(struct comparison *comparison, struct error *err);
/* Unless it is shown already, it goes last in its section. */
void comparison_show_row(struct comparison *comparison, const struct compared_row *row);
/* True for a row of the table of `bench` that has no score and no --fields. */
bool comparison_is_headed_by_time(const struct comparison *comparison);

#endif
