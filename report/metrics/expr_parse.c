#include "report/metrics/expr_parse.h"

#include <ctype.h>

#define MAX_DEPTH 32
#define MAX_SIZE 500

struct parser {
	struct expr_pool *pool;
	const struct expr_names *names;
	struct substr rest; /* runs to the end of a string */
	unsigned depth;
	struct error *err;
};

static const struct expr *parse_sum(struct parser *p);

bool expr_name_char(char c)
{
	return isalnum((uint8_t)c) || c == '_' || c == '.' || c == ':';
}

static bool take(struct parser *p, const char *token)
{
	p->rest = substr_trim(p->rest);
	return substr_skip(&p->rest, token);
}

static const struct expr *expected(struct parser *p, const char *what)
{
	if (p->rest.len)
		error_format(p->err, "expected %s at '%.*s'", what, SUBSTR_ARG(p->rest));
	else
		error_format(p->err, "expected %s at the end", what);
	return NULL;
}

static const struct expr *join(struct parser *p, enum expr_op op, const struct expr *left,
			       const struct expr *right)
{
	if (!left || !right)
		return NULL;
	if (left->size + right->size < MAX_SIZE)
		return expr_join(p->pool, op, left, right);
	error_format(p->err, "the formula has more than the limit of %d terms", MAX_SIZE);
	return NULL;
}

static const struct expr *parse_until(struct parser *p, const char *closing, const char *quoted)
{
	const struct expr *inner = parse_sum(p);

	return !inner || take(p, closing) ? inner : expected(p, quoted);
}

static const struct expr *parse_call(struct parser *p, enum expr_op op)
{
	const struct expr *left = parse_until(p, ",", "','");

	return left ? join(p, op, left, parse_until(p, ")", "')'")) : NULL;
}

static const struct expr *parse_operand(struct parser *p)
{
	struct substr after = p->rest;
	char *end;

	if (!p->rest.len || strchr("+*/),", p->rest.at[0]))
		return expected(p, "a name or a number");
	if (substr_skip(&after, "seconds") && !expr_name_char(after.at[0])) {
		p->rest = after;
		return expr_leaf(p->pool, EXPR_SECONDS, (struct counter){ 0 });
	}
	if (is_digit(p->rest.at[0]) || p->rest.at[0] == '.') {
		const double number = strtod(p->rest.at, &end);

		if (end > p->rest.at && !expr_name_char(*end)) {
			p->rest = substr_from(p->rest, (size_t)(end - p->rest.at));
			return expr_number(p->pool, number);
		}
	}
	return p->names->take(p->names->context, &p->rest, p->err);
}

static const struct expr *parse_factor(struct parser *p)
{
	const struct expr *factor;

	if (++p->depth > MAX_DEPTH) {
		error_format(p->err, "the formula nests deeper than the limit of %d", MAX_DEPTH);
		return NULL;
	}
	if (take(p, "("))
		factor = parse_until(p, ")", "')'");
	else if (take(p, "-"))
		factor = join(p, EXPR_SUBTRACT, expr_number(p->pool, 0), parse_factor(p));
	else if (take(p, "max("))
		factor = parse_call(p, EXPR_MAX);
	else if (take(p, "min("))
		factor = parse_call(p, EXPR_MIN);
	else
		factor = parse_operand(p);
	p->depth--;
	return factor;
}

static const struct expr *parse_product(struct parser *p)
{
	const struct expr *product = parse_factor(p);

	for (bool times; product && ((times = take(p, "*")) || take(p, "/"));)
		product = join(p, times ? EXPR_MULTIPLY : EXPR_DIVIDE, product, parse_factor(p));
	return product;
}

static const struct expr *parse_sum(struct parser *p)
{
	const struct expr *sum = parse_product(p);

	for (bool plus; sum && ((plus = take(p, "+")) || take(p, "-"));)
		sum = join(p, plus ? EXPR_ADD : EXPR_SUBTRACT, sum, parse_product(p));
	return sum;
}

const struct expr *expr_parse(struct expr_pool *pool, const char *formula,
			      const struct expr_names *names, struct error *err)
{
	struct parser parser = { pool, names, substr_of(formula), 0, err };
	const struct expr *expr = parse_sum(&parser);

	return expr && parser.rest.len ? expected(&parser, "one of + - * /") : expr;
}
