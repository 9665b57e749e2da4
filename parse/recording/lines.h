/* The JSON lines of a recording that belong to no source, read into what they describe. */
#ifndef PARSE_RECORDING_LINES_H
#define PARSE_RECORDING_LINES_H

#include "parse/recording/meta.h"
#include "parse/sample.h"

/* True if this run line is from release 0.1.0 or 0.2.0. */
bool recording_is_before_0_3(struct meta *line);
void recording_read_run(struct meta *line, struct run_info *info);
void recording_read_clocks(struct meta *line, struct clocks *clocks);
void recording_read_end(struct meta *line, struct run_info *info);
/* The lines that add to a run: its command, settings and notes. Other types are skipped. */
void recording_read_detail(struct meta *line, const char *type, struct run_info *info);

#endif
