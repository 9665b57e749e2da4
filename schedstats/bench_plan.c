#include "schedstats/bench_plan.h"

#include "lib/shell.h"
#include "report/compare/verdicts.h"

#define MOST_COMBINATIONS 1000

static const struct variable *find_variable(const struct axis *axis, struct substr name)
{
	vec_for_each(variable, &axis->variables)
		if (substr_is(name, variable->name))
			return variable;
	return NULL;
}

static int split_values(struct variable *variable, const char *text, struct error *err)
{
	AUTO_BUF struct buf value = { 0 };

	do {
		for (; *text && *text != ','; text++) {
			text += text[0] == '\\' && text[1] == ',';
			buf_putc(&value, *text);
		}
		vec_for_each(earlier, &variable->values)
			if (streq(*earlier, buf_str(&value)))
				return error_set(err, "%s has the value '%s' twice", variable->name,
						 *earlier);
		*vec_add(&variable->values) = buf_take(&value);
	} while (*text++);
	return 0;
}

static int add_variable(struct bench_plan *plan, struct axis *axis, const char *definition,
			struct error *err)
{
	struct substr values = substr_of(definition);
	const struct substr name = substr_cut(&values, '=');
	struct variable *variable;

	if (!name.len || !values.len || strcspn(definition, "{} ") < name.len)
		return error_set(err, "it takes NAME=A,B, not '%s'", definition);
	if (find_variable(&plan->columns, name) || find_variable(&plan->rows, name))
		return error_set(err, "%.*s is given twice", SUBSTR_ARG(name));
	variable = vec_add(&axis->variables);
	*variable = (struct variable){ substr_dup(name), .tunable = NOT_A_TUNABLE };
	if (split_values(variable, values.at, err) < 0)
		return -1;
	if (variable->values.len * plan->columns.len * plan->rows.len > MOST_COMBINATIONS)
		return error_set(err, "that makes more than %d combinations", MOST_COMBINATIONS);
	plan->has_plain_values &= !strpbrk(definition, " \t\n\r");
	axis->len *= (uint32_t)variable->values.len;
	return 0;
}

static bool is_used(const struct variable *variable, const struct options *options)
{
	AUTO_FREE char *mark = xasprintf("{%s}", variable->name);
	bool used = options->setup && strstr(options->setup, mark);

	for (size_t i = 0; i < options->nr_args; i++)
		used |= strstr(options->args[i], mark) != NULL;
	return used;
}

static int refuse_set(const char *name, struct error *err)
{
	const struct error why = *err;

	return error_set(err, "--set: %s%s Anything else needs {%s} in --setup.", why.text,
			 substr_ends(substr_of(why.text), "?") ? "" : ".", name);
}

int bench_plan_make(struct bench_plan *plan, const struct options *options,
		    struct tunables *tunables, struct error *err)
{
	*plan = (struct bench_plan){ .columns.len = 1, .rows.len = 1, .has_plain_values = true };
	vec_for_each(definition, &options->sets) {
		struct variable *variable;

		if (add_variable(plan, &plan->columns, *definition, err) < 0)
			return error_wrap(err, "--set");
		variable = vec_last(&plan->columns.variables);
		variable->tunable = tunables_add(tunables, variable->name, err);
		if (variable->tunable == NOT_A_TUNABLE && !is_used(variable, options))
			return refuse_set(variable->name, err);
	}
	vec_for_each(definition, &options->params) {
		if (add_variable(plan, &plan->rows, *definition, err) < 0)
			return error_wrap(err, "--param");
		if (!is_used(vec_last(&plan->rows.variables), options))
			return error_set(err, "--param %s: the command has no {%s}", *definition,
					 vec_last(&plan->rows.variables)->name);
	}
	if (plan->rows.len * (plan->columns.len - 1) > MOST_TESTED_PAIRS)
		return error_set(
			err, "a table with more than %d changes cannot be tested: use fewer values",
			MOST_TESTED_PAIRS);
	return 0;
}

static void axis_free(struct axis *axis)
{
	vec_for_each(variable, &axis->variables) {
		free(variable->name);
		names_free(&variable->values);
	}
	vec_free(&axis->variables);
}

void bench_plan_free(struct bench_plan *plan)
{
	axis_free(&plan->columns);
	axis_free(&plan->rows);
}

/* The last variable changes fastest. */
const char *axis_value(const struct axis *axis, uint32_t place, const struct variable *variable)
{
	for (const struct variable *later = vec_last(&axis->variables); later > variable; later--)
		place /= (uint32_t)later->values.len;
	return variable->values.at[place % variable->values.len];
}

char *axis_label(const struct axis *axis, uint32_t place)
{
	struct buf label = { 0 };

	vec_for_each(variable, &axis->variables)
		buf_printf(&label, "%s%s=%s", label.len ? " " : "", variable->name,
			   axis_value(axis, place, variable));
	return buf_take(&label);
}

static const char *value_of(const struct bench_plan *plan, struct combination combination,
			    struct substr name)
{
	const struct variable *set = find_variable(&plan->columns, name),
			      *param = find_variable(&plan->rows, name);

	if (set)
		return axis_value(&plan->columns, combination.column, set);
	return param ? axis_value(&plan->rows, combination.row, param) : NULL;
}

char *bench_plan_fill(const struct bench_plan *plan, struct combination combination,
		      const char *text, bool for_shell)
{
	struct buf out = { 0 };

	while (*text) {
		const char *end = *text == '{' ? strchr(text, '}') : NULL;
		const char *value =
			end ? value_of(plan, combination,
				       (struct substr){ text + 1, (size_t)(end - text - 1) })
			    : NULL;

		if (!value) {
			buf_putc(&out, *text++);
			continue;
		}
		(for_shell ? shell_put_word : buf_puts)(&out, value);
		text = end + 1;
	}
	return buf_take(&out);
}
