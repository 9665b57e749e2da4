#include "report/metrics/columns.h"

#include <ctype.h>
#include <strings.h>

static const struct {
	enum cpu_field field;
	const char *title;
} short_titles[] = {
	{ CPU_RQ_CPU_TIME, "RAN" },
	{ CPU_RUN_DELAY, "WAITED" },
	{ CPU_PCOUNT, "SLICES" },
	{ CPU_TTWU_COUNT, "WAKE-UPS" },
};

const struct column *columns_get(const struct columns *columns, const char *key)
{
	vec_for_each(column, &columns->all)
		if (streq((*column)->key, key))
			return *column;
	return NULL;
}

static struct column *append(struct columns *columns, struct column proto, const char *key,
			     const char *title)
{
	struct column *column = xmemdup(&proto, 1, sizeof(proto));

	column->key = xstrdup(key);
	column->name = column->key;
	column->title = xstrdup(title);
	column->index = columns->all.len;
	if (!column->per)
		column->per = column->expr->degree == DEGREE_RATIO ? "formula" : "run";
	*vec_add(&columns->all) = column;
	return column;
}

/* Adds the column and, if it is an amount, the same per second. */
static struct column *add(struct columns *columns, struct column proto, const char *key,
			  const char *title)
{
	struct column *column = append(columns, proto, key, title ? title : key), *rate;
	AUTO_FREE char *rate_key = xasprintf("%s_per_s", key);
	AUTO_FREE char *rate_title = xasprintf("%s/s", column->title);

	if (column->expr->degree != DEGREE_AMOUNT)
		return column;
	rate = append(columns,
		      (struct column){
			      COLUMN_RATE,
			      .help = column->help,
			      .per = "second",
			      .unit = column->unit == UNIT_NS ? UNIT_NS : UNIT_NUMBER,
			      .expr = expr_join(&columns->pool, EXPR_DIVIDE, column->expr,
						expr_leaf(&columns->pool, EXPR_SECONDS,
							  (struct counter){ 0 })),
			      .amount = column,
		      },
		      rate_key, rate_title);
	rate->symbol = column->symbol ? xstrdup(column->symbol) : NULL;
	column->rate = rate;
	return column;
}

static void add_field(struct columns *columns, const struct field *field, struct counter counter,
		      bool exists, const char *title)
{
	add(columns,
	    (struct column){ COLUMN_COUNTER, .help = field->help,
			     .unit = field->nanoseconds ? UNIT_NS : UNIT_COUNT,
			     .expr = expr_leaf(&columns->pool, exists ? EXPR_COUNTER : EXPR_ABSENT,
					       counter) },
	    field->name, title);
}

static void add_extra(struct columns *columns, size_t index, struct counter counter)
{
	AUTO_FREE char *qualified = xasprintf("domain_extra%zu", index + 1);
	const char *plain = strchr(qualified, '_') + 1;
	const struct field field = {
		columns_get(columns, plain) ? qualified : plain,
		.help = "A counter that this kernel appends to its lines, beyond those of its "
			"version.",
	};
	const size_t at = columns->all.len;

	add_field(columns, &field, counter, true, NULL);
	columns->all.at[at]->name = strstr(columns->all.at[at]->key, "extra");
}

static void add_fields(struct columns *columns, const struct account *account)
{
	for (size_t i = 0; i < NR_CPU_FIELDS; i++) {
		const char *title = NULL;

		array_for_each(entry, short_titles)
			title = entry->field == i ? entry->title : title;
		add_field(columns, &cpu_fields[i], counter_of_cpu(i), true, title);
	}
	for (size_t i = 0; account && i < account->cpu_extras; i++)
		add_extra(columns, i, counter_of_cpu(NR_CPU_FIELDS + i));
	for (size_t i = 0; i < NR_DOMAIN_FIELDS; i++)
		add_field(columns, &domain_fields[i], counter_of_domain(i),
			  !account || field_in_layout(&domain_fields[i], account->layout), NULL);
	for (size_t i = 0; account && i < account->domain_extras; i++)
		add_extra(columns, i, counter_of_domain(NR_DOMAIN_FIELDS + i));
}

static void add_stat(struct columns *columns, enum stat_counter counter, const char *key,
		     const char *title, const char *help)
{
	add(columns,
	    (struct column){ COLUMN_METRIC, .help = help, .unit = UNIT_NS,
			     .expr = expr_leaf(&columns->pool, EXPR_COUNTER,
					       (struct counter){ OF_CPU, GROUP_STAT, counter }) },
	    key, title);
}

static void add_event(struct columns *columns, const struct event_info *event, size_t index)
{
	struct expr_pool *pool = &columns->pool;
	AUTO_FREE char *coverage_key = xasprintf("%s_coverage_pct", event->name);
	const struct expr *part[NR_EVENT_COUNTERS], *count;

	if (columns_get(columns, event->name))
		return;
	for (size_t i = 0; i < NR_EVENT_COUNTERS; i++)
		part[i] = expr_leaf(pool, EXPR_COUNTER,
				    (struct counter){ event->pmu ? OF_BUS : OF_CPU,
						      (uint16_t)(GROUP_EVENTS + index),
						      (uint16_t)i });
	count = part[EVENT_COUNT];
	if (event->gauge)
		count = expr_join(pool, EXPR_DIVIDE, count, part[EVENT_READINGS]);
	if (event->scale != 1)
		count = expr_join(pool, EXPR_MULTIPLY, count, expr_number(pool, event->scale));
	add(columns,
	    (struct column){
		    COLUMN_EVENT, .symbol = event->unit ? xstrdup(event->unit) : NULL,
		    .help = event->gauge
				    ? "The mean of a gauge's readings."
				    : "An event, scaled up for any time that it had no counter.",
		    .per = event->gauge ? "reading" : NULL,
		    .unit = count->is_sum ? UNIT_COUNT : UNIT_NUMBER, .expr = count },
	    event->name, NULL);
	add(columns,
	    (struct column){ COLUMN_COVERAGE,
			     .help = "Share of the time that the event had a counter.",
			     .per = "time enabled", .unit = UNIT_PERCENT,
			     .expr = expr_join(pool, EXPR_MULTIPLY, expr_number(pool, 100),
					       expr_join(pool, EXPR_DIVIDE, part[EVENT_RUNNING_NS],
							 part[EVENT_ENABLED_NS])) },
	    coverage_key, NULL);
}

static int unknown_column(const struct columns *columns, const char *name, struct error *err)
{
	struct nearest nearest = { name };

	vec_for_each(column, &columns->all)
		if (column_exists(*column))
			nearest_offer(&nearest, (*column)->key);
	return nearest_error(&nearest, "field", err);
}

/* Events have '-', '/' and ',' in their names, so the longest known name wins. */
static const struct column *take_longest(const struct columns *columns, struct substr *rest,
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

static const struct expr *take_name(const void *context, struct substr *rest, struct error *err)
{
	const struct column *column = take_longest(context, rest, expr_name_char);
	AUTO_FREE char *word = NULL;

	if (column)
		return column->expr;
	word = xstrndup(rest->at, strcspn(rest->at, " +*/(),"));
	unknown_column(context, word, err);
	return NULL;
}

static const struct expr *compile(struct columns *columns, const char *formula, struct error *err)
{
	return expr_parse(&columns->pool, formula, &(struct expr_names){ take_name, columns }, err);
}

static void add_metric(struct columns *columns, const struct metric *metric,
		       const struct expr *expr)
{
	if (expr && !columns_get(columns, metric->key))
		add(columns,
		    (struct column){ COLUMN_METRIC, .help = metric->help,
				     .formula = metric->formula, .per = metric->per,
				     .unit = metric->unit, .expr = expr },
		    metric->key, metric->title);
}

static void add_ipc(struct columns *columns, bool for_manual)
{
	static const struct metric ipc = {
		"ipc",
		"IPC",
		UNIT_NUMBER,
		"cycle",
		"instructions / cycles",
		"Instructions per cycle. It needs both events, with the same modifiers."
	};
	static const char *const cycle_names[] = { "cycles", "cpu-cycles" };

	if (for_manual)
		add_metric(columns, &ipc, expr_number(&columns->pool, 0));
	for (size_t i = 0; i < columns->all.len; i++) {
		const struct column *instructions = columns->all.at[i];
		struct substr modifiers = substr_of(instructions->key);

		if (instructions->kind != COLUMN_EVENT || !substr_skip(&modifiers, "instructions"))
			continue;
		array_for_each(name, cycle_names) {
			AUTO_FREE char *key = xasprintf("%s%s", *name, modifiers.at);
			const struct column *cycles = columns_get(columns, key);

			if (cycles && cycles->expr->owners == instructions->expr->owners)
				add_metric(columns, &ipc,
					   expr_join(&columns->pool, EXPR_DIVIDE,
						     instructions->expr, cycles->expr));
		}
	}
}

void columns_init(struct columns *columns, const struct account *account)
{
	struct error unused;

	*columns = (struct columns){ 0 };
	add_fields(columns, account);
	add_stat(columns, STAT_BUSY_NS, "busy_ns", "BUSY-TIME",
		 "Time that the CPUs were not idle, from /proc/stat: user, system, interrupts and "
		 "steal. Where those and idle time come to under 90% of an interval, ticks were "
		 "lost, and the rest counts as busy.");
	add_stat(columns, STAT_IDLE_NS, "idle_ns", "IDLE-TIME",
		 "Time that the CPUs were idle or waiting for I/O, from /proc/stat.");
	for (size_t i = 0; i < nr_metrics; i++)
		add_metric(columns, &metrics[i], compile(columns, metrics[i].formula, &unused));
	for (size_t i = 0; account && i < run_events(account->info)->len; i++)
		add_event(columns, &run_events(account->info)->at[i], i);
	add_ipc(columns, !account);
}

static bool is_metric_name(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((uint8_t)*c) && *c != '_' && *c != '-' && *c != '.')
			return false;
	return isalpha((uint8_t)name[0]) || name[0] == '_';
}

int columns_define(struct columns *columns, const char *definition, struct error *err)
{
	struct substr formula = substr_of(definition);
	AUTO_FREE char *name = substr_dup(substr_trim(substr_cut(&formula, '=')));
	const struct expr *expr;

	if (!formula.len || !is_metric_name(name))
		return error_set(err, "--metric takes NAME=EXPR, where NAME is a word: not '%s'",
				 definition);
	if (columns_get(columns, name) || streq(name, "seconds"))
		return error_set(err, "--metric: there is a field '%s' already", name);
	expr = compile(columns, formula.at, err);
	if (!expr)
		return error_wrap(err, "--metric %s", name);
	add(columns,
	    (struct column){ COLUMN_USER, .help = "Defined with --metric.", .formula = formula.at,
			     .unit = expr->is_sum ? UNIT_COUNT : UNIT_NUMBER, .expr = expr },
	    name, NULL);
	return 0;
}

void columns_free(struct columns *columns)
{
	vec_for_each(column, &columns->all) {
		free((*column)->key);
		free((*column)->title);
		free((*column)->symbol);
		free(*column);
	}
	vec_free(&columns->all);
	expr_pool_free(&columns->pool);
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

static bool is_not_comma(char c)
{
	return c != ',';
}

static const struct column *take_item(const struct columns *columns, struct substr *rest,
				      struct error *err)
{
	const struct column *column = take_longest(columns, rest, is_not_comma);
	AUTO_FREE char *name = substr_dup(substr_trim(substr_cut(rest, ',')));

	return column ? column : columns_find(columns, name, err);
}

int columns_parse_list(const struct columns *columns, const char *text, struct column_list *list,
		       struct error *err)
{
	struct substr rest = substr_of(text);

	do {
		const struct column *column = take_item(columns, &rest, err);

		if (!column)
			return -1;
		*vec_add(list) = column;
	} while (rest.len);
	return 0;
}

int columns_parse_sort(const struct columns *columns, const char *text, struct sort_keys *keys,
		       struct error *err)
{
	struct substr rest = substr_of(text);

	do {
		const bool descending = !substr_skip(&rest, "+") && substr_skip(&rest, "-");
		const struct column *column = take_item(columns, &rest, err);

		if (!column)
			return -1;
		*vec_add(keys) = (struct sort_key){ column, descending };
	} while (rest.len);
	return 0;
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
	return scope->frozen ? scope->frozen[column->index] : expr_value(column->expr, scope);
}

struct value columns_value(const struct columns *columns, const char *key,
			   const struct scope *scope)
{
	return column_value(columns_get(columns, key), scope);
}

struct value *columns_freeze(const struct columns *columns, const struct column_list *wanted,
			     const struct scope *scope)
{
	struct value *values = xcalloc(columns->all.len, sizeof(*values));

	for (size_t i = 0; i < (wanted ? wanted->len : columns->all.len); i++) {
		const struct column *column = wanted ? wanted->at[i] : columns->all.at[i];

		values[column->index] = column_value(column, scope);
	}
	return values;
}
