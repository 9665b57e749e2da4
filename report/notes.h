/*
 * The notes of a report: why a number is a bound or is absent, and whatever else changes how to
 * read it.
 */
#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "report/tables/view.h"

/* Appends those that hold for the view, the most serious first. */
void notes_gather(struct notes *notes, const struct view *view);

struct note_helps {
	struct note_help *at;
	size_t len, cap;
};

/* Appends the explanation of every note's code. */
void notes_list_helps(struct note_helps *helps);

#endif
