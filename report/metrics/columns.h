/* The one registry of columns behind text, CSV, JSON, --fields, --sort, explain and the browser. */
#ifndef METRICS_COLUMNS_H
#define METRICS_COLUMNS_H

#include "report/metrics/builtin.h"
#include "report/metrics/expr.h"

enum column_kind {
	COLUMN_COUNTER, /* a field of /proc/schedstat */
	COLUMN_METRIC,	/* built in */
	COLUMN_EVENT,
	COLUMN_COVERAGE, /* of an event */
	COLUMN_USER,	 /* from --metric */
	COLUMN_RATE,	 /* another column, per second */
};

struct column {
	enum column_kind kind;
	char *key;	  /* stable: --fields, --sort and CSV share it */
	const char *name; /* in JSON; differs from the key only for a domain's extra counters */
	char *title;
	char *symbol; /* the unit of an event that has its own, or NULL */
	const char *help, *formula, *per;
	enum unit unit;
	const struct expr *expr;
	size_t index;
	const struct column *rate, *amount; /* a column and its COLUMN_RATE point at each other */
};

struct columns {
	VEC(struct column *) all;
	struct expr_pool pool;
};

struct column_list {
	const struct column **at;
	size_t len, cap;
};

struct sort_key {
	const struct column *column;
	bool descending;
};

struct sort_keys {
	struct sort_key *at;
	size_t len, cap;
};

/* For the counters and events of an account that has had a sample; with NULL, of any kernel. */
void columns_init(struct columns *columns, const struct account *account);
/* `definition` is NAME=EXPR, and must outlive the registry. */
int columns_define(struct columns *columns, const char *definition, struct error *err);
void columns_free(struct columns *columns);

/* Gives NULL if there is none. */
const struct column *columns_get(const struct columns *columns, const char *key);
/* Takes a key, or a title as the tables show it. The error names the nearest key. */
const struct column *columns_find(const struct columns *columns, const char *name,
				  struct error *err);
/* "a,b": appends to the list. */
int columns_parse_list(const struct columns *columns, const char *text, struct column_list *list,
		       struct error *err);
/* "a,-b", where the minus puts the largest first. */
int columns_parse_sort(const struct columns *columns, const char *text, struct sort_keys *keys,
		       struct error *err);

/* Whether this kernel has the counter. */
static inline bool column_exists(const struct column *column)
{
	return (column->amount ? column->amount : column)->expr->op != EXPR_ABSENT;
}

/* Whether events or --metric brought it. */
static inline bool column_is_added(const struct column *column)
{
	return column->kind == COLUMN_EVENT || column->kind == COLUMN_USER ||
	       streq(column->key, "ipc");
}

struct value column_value(const struct column *column, const struct scope *scope);
/* The value of a built-in column. */
struct value columns_value(const struct columns *columns, const char *key,
			   const struct scope *scope);
/* Gives the values of `wanted`, or of all if it is NULL, for a scope that outlives its window. */
struct value *columns_freeze(const struct columns *columns, const struct column_list *wanted,
			     const struct scope *scope);

/* Gives the list's length if the column is not in it. */
size_t column_list_place(const struct column_list *list, const struct column *column);

#endif
