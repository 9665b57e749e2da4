#include "report/format/csv.h"

#include "report/format/value_text.h"
#include "report/report.h"

void csv_text(struct printer *printer, const char *text)
{
	AUTO_BUF struct buf safe = { 0 };
	const char first = text[strspn(text, " ")];
	bool quoted;

	/* A spreadsheet would run these as formulas; the apostrophe makes them text. */
	if (first && strchr("=+-@", first))
		buf_putc(&safe, '\'');
	text_put_safe(&safe, text, false);
	quoted = strpbrk(buf_str(&safe), ",\";");
	buf_fill(&printer->buf, '"', quoted);
	vec_for_each(c, &safe)
		buf_fill(&printer->buf, *c, *c == '"' ? 2 : 1);
	buf_fill(&printer->buf, '"', quoted);
	buf_putc(&printer->buf, ',');
}

void csv_value(struct printer *printer, struct value value)
{
	put_plain_value(&printer->buf, value);
	buf_putc(&printer->buf, ',');
}

void csv_end_row(struct printer *printer)
{
	printer->buf.len--;
	print_newline(printer);
}

static void csv_count(struct printer *printer, uint64_t count)
{
	csv_value(printer, (struct value){ VALUE_COUNT, .count = count });
}

static void csv_cpus(struct printer *printer, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	if (cpus)
		cpuset_put_list(&list, cpus);
	csv_text(printer, buf_str(&list));
}

static void identify_level(struct printer *printer, const struct view *view, const struct row *row)
{
	const struct level *level = &view->account->levels.at[row->scope.level];
	AUTO_CPUSET struct cpuset cpus = { 0 };

	view_level_cpus(view, row->scope.level, &cpus);
	csv_text(printer, level->name);
	csv_text(printer, name_origin_names[level->origin]);
	csv_cpus(printer, &cpus);
}

static void identify_domain(struct printer *printer, const struct view *view, const struct row *row)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	if (row->kind == ROW_DOMAIN)
		csv_text(printer, view->account->levels.at[row->scope.level].name);
	else
		csv_text(printer,
			 row->kind == ROW_BUS ? "bus" : cpu_state_names[row_cpu(row)->state]);
	csv_cpus(printer, row->span ? &row->span->cpus : NULL);
	if (row->kind != ROW_BUS)
		scope_cpuset(&row->scope, &cpus);
	csv_cpus(printer, &cpus);
}

static void identify_cpu(struct printer *printer, const struct view *view, const struct row *row)
{
	(void)view;
	csv_count(printer, row->scope.cpus[0]);
	csv_text(printer, cpu_state_names[row_cpu(row)->state]);
}

static void identify_interval(struct printer *printer, const struct view *view,
			      const struct row *row)
{
	const struct moment *start = &row->interval->start, *end = &row->interval->end;
	const enum clock_kind clock = shown_clock(view);
	const enum value_kind known = view->account->timed ? VALUE_COUNT : VALUE_ABSENT;
	AUTO_BUF struct buf time = { 0 };

	put_full_time(&time, clock, start);
	csv_text(printer, buf_str(&time));
	csv_value(printer, (struct value){ known, .count = start->elapsed });
	csv_value(printer, (struct value){ known, .count = end->elapsed });
	csv_count(printer, start->jiffies);
	csv_count(printer, end->jiffies);
}

static void identify_thread(struct printer *printer, const struct view *view, const struct row *row)
{
	(void)view;
	csv_count(printer, row_thread(row)->tid);
	csv_count(printer, row_thread(row)->pid);
	csv_text(printer, row_thread(row)->name);
	csv_cpus(printer, &row_thread(row)->allowed->cpus);
}

static const struct {
	const char *heads;
	void (*identify)(struct printer *printer, const struct view *view, const struct row *row);
} identities[NR_GROUPINGS] = {
	[BY_LEVEL] = { "level,name_source,cpus,", identify_level },
	[BY_DOMAIN] = { "level,span,cpus,", identify_domain },
	[BY_CPU] = { "cpu,state,", identify_cpu },
	[BY_TIME] = { "time,start_ns,end_ns,start_jiffies,end_jiffies,", identify_interval },
	[BY_THREAD] = { "tid,pid,name,allowed,", identify_thread },
};

static void put_rows(struct printer *printer, const struct view *view, enum grouping by,
		     const struct table *table, const struct column_list *columns)
{
	AUTO_FREE struct value *values = xcalloc(columns->len, sizeof(*values));

	vec_for_each(row, &table->rows) {
		unsigned owners = 0;
		bool bound = false;

		if (row->kind == ROW_OUTSIDE && row_cpu(row)->state == CPU_ABSENT)
			continue;
		for (size_t i = 0; i < columns->len; i++) {
			const struct column *column = columns->at[i];

			values[i] = row->kind == ROW_BUS && !(column->expr->owners & OF_BUS)
					    ? (struct value){ 0 }
					    : column_value(column, &row->scope);
			bound |= values[i].bound;
			owners |= column->expr->owners;
		}
		identities[by].identify(printer, view, row);
		csv_text(printer, !bound && (row->kind == ROW_BUS || row_complete(row, owners))
					  ? "true"
					  : "false");
		for (size_t i = 0; i < columns->len; i++)
			csv_value(printer, values[i]);
		csv_end_row(printer);
	}
}

void print_csv(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	const enum grouping by = view->query->by == BY_DEFAULT ? BY_DOMAIN : view->query->by;
	AUTO_TABLE struct table table = { 0 }, buses = { 0 };
	struct column_list columns = { 0 };

	view_columns(view, by, &columns);
	if (by == BY_DOMAIN)
		table_buses(&buses, view);
	if (buses.rows.len && !view->fields.len)
		view_added_columns(view, OF_BUS, &columns);
	buf_puts(&printer->buf, identities[by].heads);
	csv_text(printer, "complete");
	vec_for_each(column, &columns)
		csv_text(printer, (*column)->key);
	csv_end_row(printer);

	table_by(&table, view, by, &report->analysis->intervals);
	put_rows(printer, view, by, &table, &columns);
	put_rows(printer, view, by, &buses, &columns);
	vec_free(&columns);
}
