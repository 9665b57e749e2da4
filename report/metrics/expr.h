/* Arithmetic on counters. Every column is one of these, a plain counter being the simplest. */
#ifndef METRICS_EXPR_H
#define METRICS_EXPR_H

#include "report/metrics/scope.h"

enum expr_op {
	EXPR_NUMBER,
	EXPR_COUNTER,
	EXPR_ABSENT, /* a counter that this kernel does not have */
	EXPR_SECONDS,
	EXPR_QUANTILE, /* `number`, of the histogram of the waits that `counter` counts */
	EXPR_SCORE,    /* the run's, by its index in `number` */
	EXPR_ADD,
	EXPR_SUBTRACT,
	EXPR_MULTIPLY,
	EXPR_DIVIDE,
	EXPR_MAX,
	EXPR_MIN,
};

/* How a result depends on the length of the run, which decides what a gap does to it. */
enum { DEGREE_RATIO = 0, DEGREE_AMOUNT = 1, DEGREE_MIXED = 1000 };

struct expr {
	enum expr_op op;
	double number;
	struct counter counter;
	const struct expr *left, *right;

	int degree;
	unsigned owners; /* of its counters, or-ed together */
	uint32_t size;	 /* its nodes, which is what evaluating it costs */
	bool timed;	 /* it uses `seconds` */
	bool is_sum;	 /* of counters alone, and so an exact integer */
	bool grows;	 /* it never falls as a counter grows, so lower bounds give a lower bound */
};

/* Owns the nodes, which expressions share. */
struct expr_pool {
	VEC(struct expr *) nodes;
};

const struct expr *expr_number(struct expr_pool *pool, double number);
/* `op` is EXPR_COUNTER, EXPR_ABSENT or EXPR_SECONDS. */
const struct expr *expr_leaf(struct expr_pool *pool, enum expr_op op, struct counter counter);
const struct expr *expr_quantile(struct expr_pool *pool, struct counter counter, double share);
const struct expr *expr_score(struct expr_pool *pool, size_t index);
const struct expr *expr_join(struct expr_pool *pool, enum expr_op op, const struct expr *left,
			     const struct expr *right);
void expr_pool_free(struct expr_pool *pool);

struct value expr_value(const struct expr *expr, const struct scope *scope);

#endif
