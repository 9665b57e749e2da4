/* Which of a report's notes change how a number in a document is read. */
#ifndef REPORT_SHOWN_NOTES_H
#define REPORT_SHOWN_NOTES_H

#include "report/report.h"
#include "report/tables/document.h"

/* Adds the block of notes, after the others. With --all, it has every note. */
void document_add_notes(struct document *document, const struct report *report);
/* True if it bears on nothing but BUSY. */
bool note_is_about_busy(const struct note *note);

#endif
