/* Rows of any table as JSON objects. */
#ifndef REPORT_FORMAT_JSON_ROWS_H
#define REPORT_FORMAT_JSON_ROWS_H

#include "report/format/json/writer.h"
#include "report/tables/table.h"

/* Writes an array of the rows that are of the table's own kind. */
void json_table(struct json *json, struct table *table);
/* Writes "complete", "counters" and "metrics", and for CPUs any "events", into the open object. */
void json_values(struct json *json, const struct view *view, const struct scope *scope,
		 enum counter_owner owner);
void json_moment(struct json *json, const char *key, const struct view *view,
		 const struct moment *moment);
void json_duration(struct json *json, const char *key, const struct view *view,
		   struct moment duration);

#endif
