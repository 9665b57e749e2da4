/*
 * Takes the host, the command lines and the names of tasks and cgroups out of a recording's lines.
 * Text that it does not know to be harmless is replaced or left out, such as a later release's.
 */
#ifndef PARSE_RECORDING_REDACT_H
#define PARSE_RECORDING_REDACT_H

#include "parse/recording/meta.h"
#include "parse/recording/pseudonyms.h"
#include "parse/run.h"

/* Changes the line in place. Returns false if it is to be left out. */
bool redact_json(struct meta *line, struct pseudonyms *known, const struct run_info *info);
/* Appends what is left of a source's lines. */
void redact_data(struct buf *out, struct pseudonyms *known, const char *source,
		 struct substr lines);

#endif
