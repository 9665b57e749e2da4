/* One table as RFC 4180 CSV. */
#include "report/format/format.h"
#include "report/format/value_text.h"
#include "report/tables/order.h"
#include "report/tables/rows/domains.h"
#include "report/tables/table.h"
#include "report/tables/table_columns.h"

static bool starts_formula(const char *text)
{
	const char first = text[strspn(text, " \"")];

	return first && strchr("=+-@", first);
}

/*
 * Each field is followed by a comma, which the end of the row takes back.
 *
 * An apostrophe keeps a spreadsheet from running text as a formula. Where it splits at semicolons,
 * our quotes lie within its cells and mean nothing, so a cell can start after any semicolon.
 */
static void csv_text(struct printer *printer, const char *text)
{
	AUTO_BUF struct buf safe = { 0 };
	bool quoted;

	text_put_safe(&safe, text, false);
	quoted = strpbrk(buf_str(&safe), ",\";");
	buf_fill(&printer->buf, '"', quoted);
	vec_for_each(c, &safe) {
		buf_fill(&printer->buf, '\'', (c == safe.at || c[-1] == ';') && starts_formula(c));
		buf_fill(&printer->buf, *c, *c == '"' ? 2 : 1);
	}
	buf_fill(&printer->buf, '"', quoted);
	buf_putc(&printer->buf, ',');
}

static void csv_value(struct printer *printer, struct value value)
{
	put_plain_value(&printer->buf, value);
	buf_putc(&printer->buf, ',');
}

static void csv_end_row(struct printer *printer)
{
	printer->buf.len--;
	print_newline(printer);
}

static void csv_bool(struct printer *printer, bool truth)
{
	csv_text(printer, truth ? "true" : "false");
}

/* A row of another kind than the table's has some of the same keys. The rest are left empty. */
static void put_identity(struct printer *printer, const struct row *row, const char *key,
			 struct datum *datum)
{
	AUTO_BUF struct buf list = { 0 };

	datum->kind = DATUM_NULL;
	identity_for_each(column, row->kind)
		if (column->flat_key && streq(column->flat_key, key))
			identity_get(column, row, datum);
	if (datum->kind == DATUM_CPUS)
		cpuset_put_list(&list, &datum->cpus);
	if (datum->kind == DATUM_NUMBER)
		csv_value(printer, value_count(datum->number));
	else if (datum->kind == DATUM_REAL)
		csv_value(printer, value_real(datum->real));
	else if (datum->kind == DATUM_FLAG)
		csv_bool(printer, datum->number);
	else
		csv_text(printer, datum->kind == DATUM_TEXT ? datum->text.at : buf_str(&list));
}

/* Puts the heads if `row` is NULL. */
static void put_identities(struct printer *printer, const struct row_kind *kind,
			   const struct row *row, bool follows_values, struct datum *datum)
{
	identity_for_each(column, kind) {
		if (!column->flat_key || column->follows_values != follows_values)
			continue;
		if (row)
			put_identity(printer, row, column->flat_key, datum);
		else
			csv_text(printer, column->flat_key);
	}
}

static void put_rows(struct printer *printer, struct table *table,
		     const struct row_kind *heading_kind, const struct column_list *columns)
{
	AUTO_FREE struct value *values = xcalloc(columns->len, sizeof(*values));
	AUTO_DATUM struct datum datum = { 0 };

	for (size_t index = 0; index < table_len(table); index++) {
		const struct row *row = table_row(table, index);
		unsigned owners = 0;
		bool bound = false;

		if (!row->kind->identity)
			continue;
		for (size_t i = 0; i < columns->len; i++) {
			values[i] = row_value(row, columns->at[i]);
			bound |= values[i].bound;
			owners |= columns->at[i]->expr->owners;
		}
		put_identities(printer, heading_kind, row, false, &datum);
		csv_bool(printer, !bound && row_complete(row, owners));
		for (size_t i = 0; i < columns->len; i++)
			csv_value(printer, values[i]);
		put_identities(printer, heading_kind, row, true, &datum);
		csv_end_row(printer);
	}
}

static void print_report(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	const struct table_kind *kind = view->query->by ? view->query->by : &domain_table;
	AUTO_TABLE struct table table = { 0 }, buses = { 0 };
	struct column_list columns = { 0 };

	table_build_sorted(&table, kind, view);
	table_columns(kind, view, &columns);
	if (kind == &domain_table)
		table_build(&buses, &bus_table, view);
	if (table_len(&buses) && !view->fields.len)
		requested_columns(view, OF_BUS, &columns);

	put_identities(printer, kind->rows, NULL, false, NULL);
	csv_text(printer, "complete");
	vec_for_each(column, &columns)
		csv_text(printer, (*column)->key);
	put_identities(printer, kind->rows, NULL, true, NULL);
	csv_end_row(printer);
	put_rows(printer, &table, kind->rows, &columns);
	put_rows(printer, &buses, kind->rows, &columns);
	vec_free(&columns);
}

static void put_side_heads(struct printer *printer, const char *label, bool is_base)
{
	static const char *const suffixes[] = { "", " spread", " change_pct", " verdict" };

	for (size_t i = 0; i < (is_base ? 2 : ARRAY_SIZE(suffixes)); i++) {
		AUTO_FREE char *head = xasprintf("%s%s", label, suffixes[i]);

		csv_text(printer, head);
	}
}

/* They come after all the sides' other columns. */
static void put_interval_heads(struct printer *printer, const char *label)
{
	AUTO_FREE char *low = xasprintf("%s low_pct", label),
		       *high = xasprintf("%s high_pct", label);

	csv_text(printer, low);
	csv_text(printer, high);
}

/* A place that has no side is left empty, and so are all changes if that is the first. */
static void put_compared_row(struct printer *printer, const struct comparison *comparison,
			     const struct compared_row *row, size_t places)
{
	AUTO_FREE struct change_interval *intervals = xcalloc(places, sizeof(*intervals));

	csv_text(printer, comparison->sections.at[row->section].name);
	csv_text(printer, row->field.key);
	csv_text(printer, row->field.unit_name);
	csv_text(printer, row->field.per);
	csv_bool(printer, compared_row_complete(comparison, row));
	for (size_t place = 0, side = 0; place < places; place++) {
		const bool has_side =
			side < comparison->sides.len && comparison->sides.at[side].place == place;
		const struct side_result result =
			has_side ? row->results[side++] : (struct side_result){ 0 };
		const bool has_change = has_side && !comparison->sides.at[0].place;

		csv_value(printer, result.median);
		csv_value(printer, result.spread);
		if (!place)
			continue;
		csv_value(printer, has_change ? result.change.pct : (struct value){ 0 });
		csv_text(printer, has_change ? verdict_names[result.verdict] : "");
		if (has_change)
			intervals[place] = result.interval;
	}
	for (size_t place = 1; place < places; place++) {
		csv_value(printer, intervals[place].low);
		csv_value(printer, intervals[place].high);
	}
	csv_end_row(printer);
}

static void print_diff(struct printer *printer, const struct comparison *comparison)
{
	buf_puts(&printer->buf, "scope,name,unit,per,complete,");
	vec_for_each(side, &comparison->sides)
		put_side_heads(printer, side->label, !side->place);
	for (size_t i = 1; i < comparison->sides.len; i++)
		put_interval_heads(printer, comparison->sides.at[i].label);
	csv_end_row(printer);
	vec_for_each(row, &comparison->shown)
		put_compared_row(printer, comparison, *row, comparison->sides.len);
}

static void print_bench(struct printer *printer, const struct bench_table *table)
{
	buf_puts(&printer->buf, "row,scope,name,unit,per,complete,");
	vec_for_each(column, &table->layout.columns)
		put_side_heads(printer, *column->text ? column->text : "median",
			       column == table->layout.columns.at);
	for (size_t i = 1; i < table->layout.columns.len; i++)
		put_interval_heads(printer, table->layout.columns.at[i].text);
	csv_end_row(printer);
	vec_for_each(row, &table->rows) {
		vec_for_each(shown, &row->comparison.shown) {
			csv_text(printer, row->label->text);
			put_compared_row(printer, &row->comparison, *shown,
					 table->layout.columns.len);
		}
	}
}

const struct format csv_format = {
	.name = "csv",
	.detail = DETAIL_ALL_COLUMNS,
	.for_programs = true,
	.is_for_files = true,
	.lacks_notes = true,
	.print_report = print_report,
	.print_diff = print_diff,
	.print_bench = print_bench,
};
