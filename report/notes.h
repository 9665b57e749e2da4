/* The notes of a report: what its reader must know to read the numbers rightly. */
#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "report/tables/view.h"

/* Appends those that hold for the view, the gravest first. */
void notes_gather(struct notes *notes, const struct view *view);

struct note_help {
	const char *code, *help;
};

extern const struct note_help note_helps[];
extern const size_t nr_note_helps;

#endif
