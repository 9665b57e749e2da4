/* What to do about a finding. We print it, and never run it. */
#ifndef REPORT_FINDINGS_REMEDIES_REMEDY_H
#define REPORT_FINDINGS_REMEDIES_REMEDY_H

#include "lib/text.h"

/* A zeroed one is empty. */
struct remedy {
	struct buf advice;
	VEC(char *) commands; /* lines for root's shell, in order; printable ASCII */
	bool is_of_weights;
};

/* Appends a sentence, unless it has that one. */
void remedy_advise(struct remedy *remedy, const char *format, ...) PRINTF(2);
/* The same for a command. */
void remedy_add_command(struct remedy *remedy, const char *format, ...) PRINTF(2);
void remedy_drop_commands(struct remedy *remedy);
/* Replaces the first. */
void remedy_copy(struct remedy *remedy, const struct remedy *from);
void remedy_free(struct remedy *remedy);

#endif
