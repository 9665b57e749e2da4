#include "report/metrics/columns.h"

#include <strings.h>

#include "lib/fatal.h"
#include "report/metrics/builtin.h"
#include "report/metrics/expr_parse.h"
#include "report/metrics/sources.h"
#include "report/waiting/waiting.h"

const struct column *columns_get(const struct columns *columns, const char *key)
{
	vec_for_each(column, &columns->all)
		if ((*column)->key[0] == key[0] && streq((*column)->key, key))
			return *column;
	return NULL;
}

const struct column *columns_builtin(const struct columns *columns, const char *key)
{
	const struct column *column = columns_get(columns, key);

	if (!column)
		fatal(xasprintf("internal error: there is no built-in column '%s'", key));
	return column;
}

struct key_search {
	struct column_sink sink;
	struct substr name;
	bool is_found;
};

static bool match_key(struct column_sink *sink, const struct column_spec *spec)
{
	struct key_search *search = (struct key_search *)sink;
	struct substr rest = search->name;

	search->is_found |=
		substr_skip(&rest, spec->key) && (!rest.len || substr_is(rest, "_per_s"));
	return true;
}

bool is_decision_column(const char *key)
{
	struct key_search search = { { match_key }, substr_of(key) };

	decisions_list_columns(&(const struct account){ 0 }, &search.sink);
	return search.is_found;
}

static int unknown_column(const struct columns *columns, const char *name, struct error *err)
{
	struct nearest nearest = { name };

	if (is_decision_column(name))
		return error_set(
			err, "the field '%s' needs a run that is recorded with --decisions", name);
	vec_for_each(column, &columns->all)
		if (column_exists(*column))
			nearest_offer(&nearest, (*column)->key);
	vec_for_each(score, &columns->scores)
		nearest_offer(&nearest, *score);
	return nearest_error(&nearest, "field", err);
}

const struct column *columns_find(const struct columns *columns, const char *name,
				  struct error *err)
{
	const struct column *found = columns_get(columns, name);

	vec_for_each(column, &columns->all)
		if (!found && !strcasecmp((*column)->title, name))
			found = *column;
	if (!found)
		unknown_column(columns, name, err);
	return found;
}

const struct column *columns_take_longest(const struct columns *columns, struct substr *rest,
					  bool (*continues)(char))
{
	const struct column *best = NULL;
	size_t best_len = 0;

	vec_for_each(column, &columns->all) {
		const char *key = (*column)->key;
		const size_t len = key[0] == rest->at[0] ? strlen(key) : 0;

		if (len > best_len && substr_starts(*rest, key) &&
		    (len == rest->len || !continues(rest->at[len]))) {
			best = *column;
			best_len = len;
		}
	}
	*rest = substr_from(*rest, best_len);
	return best;
}

/* A score wins over a field of the same name, which a later release may have added. */
static const struct expr *take_name(void *context, struct substr *rest, struct error *err)
{
	struct columns *columns = context;
	const struct substr text = *rest;
	const struct column *column = columns_take_longest(columns, rest, expr_name_char);
	const struct expr *score = NULL;
	AUTO_FREE char *word = NULL;

	vec_for_each(name, &columns->scores) {
		struct substr after = text;

		if (substr_skip(&after, *name) && after.len <= rest->len &&
		    (!after.len || !expr_name_char(after.at[0]))) {
			score = expr_score(&columns->pool, (size_t)(name - columns->scores.at));
			*rest = after;
		}
	}
	if (score)
		return score;
	if (column)
		return column->expr;
	word = xstrndup(rest->at, strcspn(rest->at, " +*/(),"));
	unknown_column(columns, word, err);
	return NULL;
}

static const struct expr *compile(struct columns *columns, const struct column_spec *spec,
				  struct error *err)
{
	struct expr_pool *pool = &columns->pool;
	const struct expr *expr;

	if (spec->absent)
		return expr_leaf(pool, EXPR_ABSENT,
				 spec->counter.owner ? spec->counter
						     : (struct counter){ OF_DOMAIN });
	if (spec->quantile > 0)
		return expr_quantile(pool, spec->counter, spec->quantile);
	if (spec->numerator) {
		const struct column *above = columns_get(columns, spec->numerator);
		const struct column *below = columns_get(columns, spec->denominator);

		/* Only the manual lists such a column without its parts, and shows no values. */
		return above && below ? expr_join(pool, EXPR_DIVIDE, above->expr, below->expr)
				      : expr_number(pool, 0);
	}
	if (spec->formula && !spec->counter.owner)
		return expr_parse(pool, spec->formula, &(struct expr_names){ take_name, columns },
				  err);
	expr = expr_leaf(pool, EXPR_COUNTER, spec->counter);
	if (spec->divisor.group)
		expr = expr_join(pool, EXPR_DIVIDE, expr,
				 expr_leaf(pool, EXPR_COUNTER, spec->divisor));
	if (spec->is_rate)
		expr = expr_join(pool, EXPR_DIVIDE, expr,
				 expr_leaf(pool, EXPR_SECONDS, (struct counter){ 0 }));
	return spec->factor ? expr_join(pool, EXPR_MULTIPLY, expr, expr_number(pool, *spec->factor))
			    : expr;
}

static struct column *append(struct columns *columns, const struct column_spec *spec,
			     const struct expr *expr)
{
	struct column *column = xcalloc(1, sizeof(*column));
	const char *usual_per = expr->degree == DEGREE_RATIO ? "formula" : "run";

	*column = (struct column){
		.kind = spec->kind,
		.key = xstrdup(spec->key),
		.name = xstrdup(spec->name ? spec->name : spec->key),
		.title = xstrdup(spec->title ? spec->title : spec->key),
		.help = spec->help,
		.formula = spec->formula,
		.per = spec->per ? spec->per : usual_per,
		.field = spec->field,
		.is_extra = spec->is_extra,
		.requested = spec->requested,
		.unit = { spec->unit, spec->symbol ? xstrdup(spec->symbol) : NULL },
		.expr = expr,
		.index = columns->all.len,
	};
	*vec_add(&columns->all) = column;
	return column;
}

static void append_rate(struct columns *columns, struct column *amount)
{
	AUTO_FREE char *key = xasprintf("%s_per_s", amount->key),
		       *title = xasprintf("%s/s", amount->title);
	const struct expr *seconds = expr_leaf(&columns->pool, EXPR_SECONDS, (struct counter){ 0 });
	const struct column_spec spec = {
		.key = key,
		.title = title,
		.unit = amount->unit.kind == UNIT_NS ? UNIT_NS : UNIT_NUMBER,
		.per = "second",
		.help = amount->help,
		.kind = COLUMN_RATE,
		.symbol = amount->unit.symbol,
	};
	struct column *rate = append(columns, &spec,
				     expr_join(&columns->pool, EXPR_DIVIDE, amount->expr, seconds));

	rate->amount = amount;
	amount->rate = rate;
}

static void column_free(struct column *column)
{
	free(column->key);
	free(column->name);
	free(column->title);
	free((char *)column->unit.symbol);
	free(column);
}

int columns_add(struct columns *columns, const struct column_spec *spec, struct error *err)
{
	const struct expr *expr;
	struct column *column;

	if (columns_get(columns, spec->key))
		return 0;
	expr = compile(columns, spec, err);
	if (!expr)
		return -1;
	column = append(columns, spec, expr);
	if (spec->kind == COLUMN_USER)
		column->unit.kind = expr->is_sum ? UNIT_COUNT : UNIT_NUMBER;
	if (expr->degree == DEGREE_AMOUNT && !(spec->quantile > 0))
		append_rate(columns, column);
	return 1;
}

struct registrar {
	struct column_sink sink;
	struct columns *columns;
};

/* For one that has the name of a field. */
static void rename_event(struct column *event)
{
	char *key = xasprintf("event_%s", event->key);

	free(event->key);
	event->key = key;
	if (event->rate)
		rename_event((struct column *)event->rate);
}

static bool add_builtin(struct column_sink *sink, const struct column_spec *spec)
{
	struct columns *columns = ((struct registrar *)sink)->columns;
	struct column *taken = (struct column *)columns_get(columns, spec->key);
	struct error err;
	int added;

	if (taken && taken->kind == COLUMN_EVENT && !spec->requested)
		rename_event(taken);
	added = columns_add(columns, spec, &err);

	if (added < 0) {
		error_prepend(&err, "internal error in the formula of %s", spec->key);
		fatal(err.text);
	}
	return added;
}

static void add_all(struct columns *columns, const struct account *account, bool for_manual)
{
	static column_lister *const listers[] = { schedstat_list_columns,  cpu_time_list_columns,
						  builtin_list_columns,	   events_list_columns,
						  cpu_time_list_parts,	   trace_list_waits,
						  waiting_list_columns,	   trace_list_columns,
						  threads_list_columns,	   cgroups_list_columns,
						  interrupts_list_columns, waiting_list_causes,
						  decisions_list_columns };
	struct registrar registrar = { { add_builtin, for_manual }, columns };

	*columns = (struct columns){ 0 };
	vec_for_each(score, &account->info->scores)
		*vec_add(&columns->scores) = xstrdup(score->name);
	array_for_each(list, listers)
		(*list)(account, &registrar.sink);
}

void columns_init(struct columns *columns, const struct account *account)
{
	add_all(columns, account, false);
}

static void add_all_unsampled(struct columns *columns, const struct run_info *info, bool for_manual)
{
	struct account account;

	account_init(&account, info, &(const struct hints){ 0 });
	list_for_each(source, source_analysers)
		source->open(&account, &(const struct sample){ 0 });
	add_all(columns, &account, for_manual);
	account_free(&account);
}

void columns_init_for_run(struct columns *columns, const struct run_info *info)
{
	add_all_unsampled(columns, info, false);
}

void columns_init_for_manual(struct columns *columns)
{
	add_all_unsampled(columns, &(const struct run_info){ 0 }, true);
}

int columns_define(struct columns *columns, const char *definition, struct error *err)
{
	struct substr formula = substr_of(definition);
	AUTO_FREE char *name = substr_dup(substr_trim(substr_cut(&formula, '=')));
	const struct column_spec spec = { name, .formula = formula.at,
					  .help = "Defined with --metric.", .kind = COLUMN_USER,
					  .requested = true };
	int added;

	if (!formula.len || !substr_is_name(substr_of(name)))
		return error_set(err, "--metric takes NAME=EXPR, where NAME is a word: not '%s'",
				 definition);
	vec_for_each(score, &columns->scores)
		if (streq(*score, name))
			return error_set(err, "--metric: there is a score '%s' already", name);
	added = streq(name, "seconds") ? 0 : columns_add(columns, &spec, err);
	if (!added)
		return error_set(err, "--metric: there is a field '%s' already", name);
	return added < 0 ? error_wrap(err, "--metric %s", name) : 0;
}

void columns_free(struct columns *columns)
{
	vec_for_each(column, &columns->all)
		column_free(*column);
	vec_free(&columns->all);
	vec_for_each(name, &columns->scores)
		free(*name);
	vec_free(&columns->scores);
	expr_pool_free(&columns->pool);
}

size_t column_list_place(const struct column_list *list, const struct column *column)
{
	size_t place = 0;

	while (place < list->len && list->at[place] != column)
		place++;
	return place;
}

struct value column_value(const struct column *column, const struct scope *scope)
{
	return scope->stored ? scope->stored[column->index] : expr_value(column->expr, scope);
}

struct value columns_value(const struct columns *columns, const char *key,
			   const struct scope *scope)
{
	return column_value(columns_builtin(columns, key), scope);
}

struct value *columns_evaluate(const struct columns *columns, const struct scope *scope)
{
	struct value *values = xcalloc(columns->all.len, sizeof(*values));

	vec_for_each(column, &columns->all)
		values[(*column)->index] = column_value(*column, scope);
	return values;
}
