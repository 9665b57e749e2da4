#include "report/format/text/manual.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "report/findings/rule.h"
#include "report/format/json/writer.h"
#include "report/format/value_text.h"
#include "report/metrics/run_values.h"
#include "report/notes.h"

bool pattern_matches(const char *pattern, const char *name)
{
	if (pattern && strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return !pattern || strcasestr(name, pattern);
}

static const char *owner_name(const struct column *column)
{
	const unsigned owners = column->expr->owners;

	return owners & OF_DOMAIN      ? "domain"
	       : owners & OF_CGROUP    ? "cgroup"
	       : owners & OF_INTERRUPT ? "interrupt"
				       : "cpu";
}

static struct cell_text versions_text(const struct column *column)
{
	const struct field *field = column->field;
	struct cell_text cell = { "" };

	if (field)
		snprintf(cell.text, sizeof(cell.text),
			 field->since == field->until ? "%u" : "%u-%u", field->since, field->until);
	return cell;
}

static struct substr first_sentence(const char *help)
{
	const char *stop = strstr(help, ". ");

	return (struct substr){ help, stop ? (size_t)(stop + 1 - help) : strlen(help) };
}

static void add_code(struct grid *grid, const char *pattern, const char *code, const char *kind,
		     const char *help)
{
	if (!pattern_matches(pattern, code))
		return;
	grid_add_left(grid, TEXT_PLAIN, substr_of(code));
	grid_add_left(grid, TEXT_PLAIN, substr_of(kind));
	grid_add_left(grid, TEXT_PLAIN, first_sentence(help));
	grid_end_row(grid);
}

void print_codes(struct printer *printer, const char *pattern)
{
	AUTO_GRID struct grid grid = { 0 };
	struct note_helps notes = { 0 };

	notes_list_helps(&notes);
	add_code(&grid, NULL, "CODE", "OF", "MEANING");
	list_for_each(rule, rules)
		add_code(&grid, pattern, rule->code, "finding", rule->summary);
	vec_for_each(note, &notes)
		add_code(&grid, pattern, note->code, "note", note->help);
	vec_free(&notes);
	grid_print(printer, &grid, 0);
}

void print_fields(struct printer *printer, const char *pattern)
{
	static const char *const heads[] = { "FIELD", "OF", "UNIT", "VERSIONS", "MEANING" };
	AUTO_GRID struct grid grid = { 0 };
	struct columns columns;

	columns_init_for_manual(&columns);
	array_for_each(head, heads)
		grid_add_left(&grid, TEXT_BOLD, substr_of(*head));
	grid_end_row(&grid);
	vec_for_each(entry, &columns.all) {
		const struct column *column = *entry;

		if (column->kind == COLUMN_RATE || !pattern_matches(pattern, column->key))
			continue;
		grid_add(&grid, TEXT_PLAIN, substr_of(column->key));
		grid_add(&grid, TEXT_PLAIN, substr_of(owner_name(column)));
		grid_add(&grid, TEXT_PLAIN, substr_of(column_unit_name(column)));
		grid_add(&grid, TEXT_PLAIN,
			 substr_of(column->field		    ? versions_text(column).text
				   : column->kind == COLUMN_COUNTER ? "any"
								    : "derived"));
		grid_add(&grid, TEXT_PLAIN, first_sentence(column->help));
		grid_end_row(&grid);
	}
	grid_print(printer, &grid, 0);
	columns_free(&columns);
}

void print_fields_json(struct printer *printer, const char *pattern)
{
	struct columns columns;
	struct json json;

	columns_init_for_manual(&columns);
	json_begin(&json, printer, "fields");
	json_array(&json, "fields");
	vec_for_each(entry, &columns.all) {
		const struct column *column = *entry;

		if (column->kind == COLUMN_RATE || !pattern_matches(pattern, column->key))
			continue;
		json_object(&json, NULL);
		json_string(&json, "name", column->key);
		json_string(&json, "of", owner_name(column));
		json_string(&json, "unit", column_unit_name(column));
		json_string(&json, "versions", column->field ? versions_text(column).text : NULL);
		json_string(&json, "formula", column->formula);
		json_string(&json, "help", column->help);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
	columns_free(&columns);
}

static void print_title(struct printer *printer, const char *name, const char *what)
{
	print_styled(printer, TEXT_BOLD, substr_of(name));
	buf_printf(&printer->buf, ": %s\n\n", what);
}

static void explain_column(struct printer *printer, const struct column *column)
{
	const struct field *field = column->field;
	AUTO_BUF struct buf text = { 0 };

	buf_printf(&text, "a %s of each %s", column->kind == COLUMN_COUNTER ? "counter" : "metric",
		   streq(owner_name(column), "cpu") ? "CPU" : owner_name(column));
	if (!streq(column->title, column->key))
		buf_printf(&text, ", shown as %s", column->title);
	print_title(printer, column->key, buf_str(&text));
	print_wrapped(printer, TEXT_PLAIN, "", column->help);
	print_newline(printer);
	print_wrapped(printer, TEXT_BOLD, "Unit      ", column_unit_name(column));
	if (column->amount)
		buf_printf(&printer->buf, "Formula   %s / seconds\n", column->amount->key);
	if (column->formula)
		print_wrapped(printer, TEXT_BOLD, "Formula   ", column->formula);
	if (!field)
		return;
	text.len = 0;
	buf_printf(&text, "%s; %u bits; counts %s", versions_text(column).text, field->bits,
		   field->bits == 64 ? "always" : "only while kernel.sched_schedstats is 1");
	print_wrapped(printer, TEXT_BOLD, "Versions  ", buf_str(&text));
}

static bool explain_code(struct printer *printer, struct nearest *nearest)
{
	struct note_helps notes = { 0 };
	const char *help = NULL;

	list_for_each(rule, rules) {
		AUTO_BUF struct buf test = { 0 };

		nearest_offer(nearest, rule->code);
		if (!streq(rule->code, nearest->wanted))
			continue;
		rule->explain(&test);
		print_title(printer, rule->code, "a finding");
		print_wrapped(printer, TEXT_PLAIN, "", rule->summary);
		print_newline(printer);
		print_wrapped(printer, TEXT_BOLD, "Rule          ", buf_str(&test));
		print_newline(printer);
		print_wrapped(printer, TEXT_BOLD, "False alarms  ", rule->false_alarms);
		return true;
	}
	notes_list_helps(&notes);
	vec_for_each(note, &notes) {
		nearest_offer(nearest, note->code);
		help = streq(note->code, nearest->wanted) ? note->help : help;
	}
	vec_free(&notes);
	if (help) {
		print_title(printer, nearest->wanted, "a note");
		print_wrapped(printer, TEXT_PLAIN, "", help);
	}
	return help;
}

/* An outcome, a reason or a wake-up's choice or target, as --by decision names it. */
static const struct column *find_decision(const struct columns *columns, const char *word)
{
	static const char *const prefixes[] = { "outcome", "refused", "wakeups_onto", "wakeups_to",
						"wakeups" };

	array_for_each(prefix, prefixes) {
		AUTO_FREE char *key = xasprintf("%s_%s", *prefix, word);

		for (char *c = key; *c; c++)
			*c = (char)(*c == '-' ? '_' : tolower((unsigned char)*c));
		if (columns_get(columns, key))
			return columns_get(columns, key);
	}
	return NULL;
}

int print_explanation(struct printer *printer, const char *name, struct error *err)
{
	struct nearest nearest = { name };
	const struct column *column;
	struct columns columns;
	bool known;

	if (explain_code(printer, &nearest))
		return 0;
	if (run_value_help(name)) {
		print_title(printer, name, "a value of the whole run, in diff and bench");
		print_wrapped(printer, TEXT_PLAIN, "", run_value_help(name));
		return 0;
	}
	columns_init_for_manual(&columns);
	column = columns_find(&columns, name, err);
	column = column ? column : find_decision(&columns, name);
	known = column;
	if (column)
		explain_column(printer, column);
	vec_for_each(other, &columns.all)
		nearest_offer(&nearest, (*other)->key);
	columns_free(&columns);
	return known ? 0 : nearest_error(&nearest, "field or code", err);
}
