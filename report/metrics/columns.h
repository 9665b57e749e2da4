/* The one registry of columns behind every format, --fields, --sort, explain and the browser. */
#ifndef METRICS_COLUMNS_H
#define METRICS_COLUMNS_H

#include "report/metrics/expr.h"

struct column {
	enum column_kind kind;
	char *key; /* never changes between releases: --fields, --sort and CSV use it */
	/* These are as in struct column_spec. */
	char *name, *title;
	const char *help, *formula, *per;
	const struct field *field;
	bool is_extra, requested;

	struct unit unit;
	const struct expr *expr;
	size_t index;			    /* in the registry */
	const struct column *rate, *amount; /* a column and its COLUMN_RATE point at each other */
};

struct columns {
	VEC(struct column *) all;
	VEC(char *) scores; /* the names of the run's, for formulas */
	struct expr_pool pool;
};

struct column_list {
	const struct column **at;
	size_t len, cap;
};

/* For an account that has had a sample. */
void columns_init(struct columns *columns, const struct account *account);
/* For a run that has not begun: with every kernel's counters, and the events in `info`. */
void columns_init_for_run(struct columns *columns, const struct run_info *info);
/* With every column that any run could have, but for events. */
void columns_init_for_manual(struct columns *columns);
void columns_free(struct columns *columns);

/* Gives 1, or 0 if the key is taken, or -1 if the formula is wrong. */
int columns_add(struct columns *columns, const struct column_spec *spec, struct error *err);
/* `definition` is NAME=EXPR, and must outlive the registry. */
int columns_define(struct columns *columns, const char *definition, struct error *err);

/* Gives NULL if there is none. */
const struct column *columns_get(const struct columns *columns, const char *key);
/* True for a key that only a run with --decisions has. */
bool is_decision_column(const char *key);
/* For a key in this program's own code, which must exist. */
const struct column *columns_builtin(const struct columns *columns, const char *key);
/* Takes a key, or a title as the tables show it. The error names the nearest key. */
const struct column *columns_find(const struct columns *columns, const char *name,
				  struct error *err);
/*
 * Takes the longest key off the front of *rest that is not followed by a character which
 * `continues` it. Event names can hold '-', '/' and ','. Gives NULL if there is none.
 */
const struct column *columns_take_longest(const struct columns *columns, struct substr *rest,
					  bool (*continues)(char));

/* False for a counter that this kernel lacks, and for its rate. */
static inline bool column_exists(const struct column *column)
{
	return (column->amount ? column->amount : column)->expr->op != EXPR_ABSENT;
}

/* For a rate, the unit of what it is a rate of. */
static inline const char *column_unit_name(const struct column *column)
{
	return unit_name((column->amount ? column->amount : column)->unit);
}

struct value column_value(const struct column *column, const struct scope *scope);
/* The value of a built-in column. */
struct value columns_value(const struct columns *columns, const char *key,
			   const struct scope *scope);
/* Gives every column's value, by index. The caller frees them. */
struct value *columns_evaluate(const struct columns *columns, const struct scope *scope);

/* Gives the list's length if the column is not in it. */
size_t column_list_place(const struct column_list *list, const struct column *column);

#endif
