#include "report/metrics/expr.h"

#include <math.h>

static const struct expr *keep(struct expr_pool *pool, const struct expr *node)
{
	struct expr *copy = xmemdup(node, 1, sizeof(*node));

	*vec_add(&pool->nodes) = copy;
	return copy;
}

const struct expr *expr_number(struct expr_pool *pool, double number)
{
	return keep(pool, &(struct expr){ EXPR_NUMBER, number, .size = 1, .grows = number >= 0 });
}

const struct expr *expr_leaf(struct expr_pool *pool, enum expr_op op, struct counter counter)
{
	return keep(pool,
		    &(struct expr){ op, .counter = counter, .degree = DEGREE_AMOUNT,
				    .owners = counter.owner, .size = 1, .timed = op == EXPR_SECONDS,
				    .is_sum = op != EXPR_SECONDS, .grows = true });
}

const struct expr *expr_quantile(struct expr_pool *pool, struct counter counter, double share)
{
	return keep(pool,
		    &(struct expr){ EXPR_QUANTILE, share, counter, .degree = DEGREE_RATIO,
				    .owners = counter.owner, .size = 1, .grows = share == 1 });
}

/* Nothing says whether a score is an amount or a rate. */
const struct expr *expr_score(struct expr_pool *pool, size_t index)
{
	return keep(pool,
		    &(struct expr){ EXPR_SCORE, (double)index, .degree = DEGREE_MIXED, .size = 1 });
}

static bool is_zero(const struct expr *expr)
{
	return expr->op == EXPR_NUMBER && expr->number == 0;
}

static int degree_of(enum expr_op op, const struct expr *left, const struct expr *right)
{
	if (left->degree == DEGREE_MIXED || right->degree == DEGREE_MIXED)
		return DEGREE_MIXED;
	if (op == EXPR_MULTIPLY || op == EXPR_DIVIDE)
		return left->degree + (op == EXPR_MULTIPLY ? right->degree : -right->degree);
	if (is_zero(left) || is_zero(right))
		return left->degree + right->degree;
	return left->degree == right->degree ? left->degree : DEGREE_MIXED;
}

const struct expr *expr_join(struct expr_pool *pool, enum expr_op op, const struct expr *left,
			     const struct expr *right)
{
	return keep(pool, &(struct expr){
				  op,
				  .left = left,
				  .right = right,
				  .degree = degree_of(op, left, right),
				  .owners = left->owners | right->owners,
				  .size = left->size + right->size + 1,
				  .timed = left->timed || right->timed,
				  .is_sum = op == EXPR_ADD && left->is_sum && right->is_sum,
				  .grows = left->grows && right->grows && op != EXPR_SUBTRACT &&
					   (op != EXPR_DIVIDE || !right->owners),
			  });
}

void expr_pool_free(struct expr_pool *pool)
{
	vec_for_each(node, &pool->nodes)
		free(*node);
	vec_free(&pool->nodes);
}

struct evaluation {
	const struct scope *scope;
	const struct expr *whole;
	struct counter_sum first; /* of a ratio's first counter */
	bool incomplete, is_estimate;
	bool is_too_low; /* though its counters are whole */
	float missed;
};

static void note_coverage(struct evaluation *e, struct counter counter)
{
	uint64_t enabled, running;

	e->is_estimate |=
		counter.is_estimate ||
		(e->scope->kind == SCOPE_MEMBER
			 ? (counter.owner == OF_CGROUP ? e->scope->member.own_are_estimates
						       : e->scope->member.is_estimate)
			 : counter.is_estimate_for_cpus);
	if (!counter.multiplexed)
		return;
	counter.index++;
	enabled = scope_sum(e->scope, counter).total;
	counter.index++;
	running = scope_sum(e->scope, counter).total;
	if (running < enabled)
		e->missed =
			fmaxf(e->missed, (float)((double)(enabled - running) / (double)enabled));
}

static bool read_sum(struct evaluation *e, const struct expr *expr, uint64_t *total)
{
	struct counter_sum sum;

	if (expr->op == EXPR_ADD)
		return read_sum(e, expr->left, total) && read_sum(e, expr->right, total);
	if (expr->op == EXPR_ABSENT)
		return false;
	sum = scope_sum(e->scope, expr->counter);
	note_coverage(e, expr->counter);
	e->incomplete |= sum.gaps || (e->scope->partial && expr->owners != OF_BUS);
	if (__builtin_add_overflow(*total, sum.total, total)) {
		*total = UINT64_MAX;
		e->incomplete = true;
	}
	return sum.counted;
}

/* A ratio leaves out the intervals with gaps, so all its counters must have the same ones. */
static double read_for_ratio(struct evaluation *e, struct counter counter)
{
	const struct counter_sum sum = scope_sum(e->scope, counter);

	if (!e->first.entries)
		e->first = sum;
	if (!sum.counted || sum.never_exact ||
	    sum.gaps * e->first.entries != e->first.gaps * sum.entries ||
	    sum.gap_time / sum.entries != e->first.gap_time / e->first.entries)
		return NAN;
	note_coverage(e, counter);
	return e->whole->timed ? sum.extrapolated : (double)sum.exact;
}

/* Lost waits leave the maximum a lower bound, and say nothing of any other quantile. */
static struct value read_quantile(struct evaluation *e, const struct expr *expr)
{
	const struct counter_sum sum = scope_sum(e->scope, expr->counter);
	AUTO_HISTOGRAM struct histogram histogram = { 0 };

	e->incomplete |= sum.gaps || e->scope->partial;
	e->is_too_low |= scope_histogram_lacks_quota(e->scope);
	if (sum.counted)
		scope_add_histogram(&histogram, e->scope);
	return histogram.len ? value_count(histogram_quantile(&histogram, expr->number))
			     : (struct value){ 0 };
}

/* A part of the run has none. */
static double read_score(const struct scope *scope, size_t index)
{
	const struct account *account = scope->account;
	const struct score *score = &account->info->scores.at[index];

	return window_cell(scope->window, CELL_INTERVALS) ==
			       account->ledger.cells.at[CELL_INTERVALS]
		       ? run_score(account->info, score)
		       : NAN;
}

/* A member has no sums of its exact intervals alone, so the rate of a lower bound is one too. */
static bool is_rate_of_member(const struct evaluation *e)
{
	return e->scope->kind == SCOPE_MEMBER && e->whole->timed && e->whole->grows;
}

static double read_real(struct evaluation *e, const struct expr *expr)
{
	uint64_t total = 0;
	double a, b;

	if (expr->op == EXPR_NUMBER)
		return expr->number;
	if (expr->op == EXPR_SECONDS) /* a rate would pass for that of all the CPUs */
		return e->scope->partial ? NAN : scope_seconds(e->scope);
	if (expr->op == EXPR_SCORE)
		return read_score(e->scope, (size_t)expr->number);
	if (expr->op == EXPR_QUANTILE)
		return value_number(read_quantile(e, expr));
	if (expr->op == EXPR_COUNTER && e->whole->degree == DEGREE_RATIO && !is_rate_of_member(e))
		return read_for_ratio(e, expr->counter);
	if (expr->op == EXPR_COUNTER || expr->op == EXPR_ABSENT)
		return read_sum(e, expr, &total) ? (double)total : NAN;

	a = read_real(e, expr->left);
	b = isfinite(a) ? read_real(e, expr->right) : NAN;
	if (!isfinite(b))
		return NAN;
	switch (expr->op) {
	case EXPR_ADD:
		return a + b;
	case EXPR_SUBTRACT:
		return a - b;
	case EXPR_MULTIPLY:
		return a * b;
	case EXPR_DIVIDE:
		return b == 0 ? NAN : a / b;
	default:
		return expr->op == EXPR_MAX ? fmax(a, b) : fmin(a, b);
	}
}

struct value expr_value(const struct expr *expr, const struct scope *scope)
{
	struct evaluation e = { scope, expr };
	struct value value = { 0 };

	if (scope->kind == SCOPE_LEVEL && expr->owners && !(expr->owners & OF_DOMAIN))
		return value;
	if (expr->op == EXPR_QUANTILE)
		value = read_quantile(&e, expr);
	else if (!expr->is_sum)
		value = value_real(read_real(&e, expr));
	else if (read_sum(&e, expr, &value.count))
		value.kind = VALUE_COUNT;
	if (value.kind == VALUE_ABSENT || (e.incomplete && !expr->grows) ||
	    (e.is_too_low && !expr->grows && expr->op != EXPR_QUANTILE))
		return (struct value){ 0 };
	value.bound = e.incomplete || e.is_too_low;
	value.is_estimate = e.is_estimate;
	value.missed = e.missed;
	return value;
}
