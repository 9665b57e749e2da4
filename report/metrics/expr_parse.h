/* Formulas, as --metric and the built-in metrics write them. */
#ifndef METRICS_EXPR_PARSE_H
#define METRICS_EXPR_PARSE_H

#include "report/metrics/expr.h"

/* The names that a formula may use. */
struct expr_names {
	/* Takes the longest name off the front of *rest, or gives NULL and says why not. */
	const struct expr *(*take)(void *context, struct substr *rest, struct error *err);
	void *context;
};

/* Numbers, names, + - * /, parentheses, min(a,b), max(a,b) and `seconds`. NULL on an error. */
const struct expr *expr_parse(struct expr_pool *pool, const char *formula,
			      const struct expr_names *names, struct error *err);
/* True if the character can continue a name, so that a shorter name must not end before it. */
bool expr_name_char(char c);

#endif
