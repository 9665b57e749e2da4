/*
 * JSON written as it is made. cJSON would need the whole tree in memory, and holds numbers
 * as doubles, which a 64-bit counter does not survive.
 */
#ifndef REPORT_FORMAT_JSON_WRITER_H
#define REPORT_FORMAT_JSON_WRITER_H

#include "report/format/printer.h"
#include "report/metrics/scope.h"

#define JSON_SCHEMA 1

struct json {
	struct printer *printer;
	struct buf closers; /* of what is open */
	bool follows;	    /* the next item needs a comma */
};

/* `key` is NULL within an array. */
void json_begin(struct json *json, struct printer *printer, const char *kind);
void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
/* Closes the innermost object or array; closing the outermost ends the output. */
void json_end(struct json *json);

void json_string(struct json *json, const char *key, const char *text);	       /* NULL: null */
void json_cpus(struct json *json, const char *key, const struct cpuset *cpus); /* NULL: null */
void json_value(struct json *json, const char *key, struct value value);
void json_count(struct json *json, const char *key, uint64_t count);
void json_count_if(struct json *json, const char *key, bool known, uint64_t count);
void json_bool(struct json *json, const char *key, bool truth);
void json_notes(struct json *json, const struct notes *notes);

#endif
