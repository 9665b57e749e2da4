/* The JSON lines of a recording, read into the structures that they describe. */
#ifndef PARSE_RECORDING_META_H
#define PARSE_RECORDING_META_H

#include <cJSON.h>

#include "parse/sample.h"

/* A parsed line. Reading a value of the wrong kind sets `bad` to its key. */
struct meta {
	const cJSON *json;
	const char *bad;
};

/* A key that is not there gives NULL or 0. */
const char *meta_string(struct meta *meta, const char *key);
uint64_t meta_number(struct meta *meta, const char *key, uint64_t most);

void meta_read_run(struct meta *meta, struct run_info *info);
void meta_read_sample(struct meta *meta, struct sample *sample);
void meta_read_end(struct meta *meta, struct run_info *info);
/* Lines that add to a run: its command, settings, events and notes. Others are skipped. */
void meta_read_detail(struct meta *meta, const char *type, struct run_info *info);

#endif
