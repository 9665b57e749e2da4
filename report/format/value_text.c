#include "report/format/value_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "lib/human.h"

#define SYMBOL_WIDTH 12
#define SIGNIFICANT_DIGITS 15

static struct human number_text(const struct column *column, struct value value,
				enum precision precision)
{
	const double number = value_number(value);
	const bool whole =
		value.kind == VALUE_COUNT || (column->unit.kind == UNIT_COUNT && number >= 0 &&
					      number < 0x1p63 && number == floor(number));

	if (column->unit.kind == UNIT_NS && (precision != PRECISION_EXACT || !whole))
		return human_time(number);
	if (column->unit.kind == UNIT_PERCENT)
		return human_percent(number);
	if (!whole || (precision == PRECISION_SHORT && number >= 1e6))
		return human_real(number);
	return human_count(value.kind == VALUE_COUNT ? value.count : (uint64_t)number);
}

struct cell_text value_text(const struct column *column, struct value value,
			    enum precision precision)
{
	struct cell_text cell;
	char *end = cell.text;

	if (value.kind == VALUE_ABSENT)
		return (struct cell_text){ "-" };
	end = stpcpy(end, value.bound ? ">=" : "");
	end = stpcpy(end, number_text(column, value, precision).text);
	if (column->unit.symbol) {
		AUTO_BUF struct buf symbol = { 0 };

		text_put_safe(&symbol, column->unit.symbol, true);
		text_shorten(&symbol, 0, SYMBOL_WIDTH);
		end = stpcpy(stpcpy(end, " "), buf_str(&symbol));
	}
	if (value.missed > 0)
		sprintf(end, " (%.8s)", human_percent(100 * (1 - (double)value.missed)).text);
	return cell;
}

struct cell_text change_text(const struct figure *figure)
{
	const double change = value_number(figure->change_pct);
	struct cell_text cell = { "" };

	if (figure->is_new)
		strcpy(cell.text, "new");
	else if (change == 0)
		strcpy(cell.text, "0%");
	else if (change >= 99850)
		strcpy(cell.text, ">x999");
	else if (change >= 900)
		snprintf(cell.text, sizeof(cell.text), "x%s", human_real(change / 100 + 1).text);
	else if (!isnan(change))
		snprintf(cell.text, sizeof(cell.text), "%+.*f%%",
			 fabs(change) < 9.95 || (change < -99 && change > -100),
			 change > -100 ? fmax(change, -99.9) : change);
	return cell;
}

void put_plain_value(struct buf *out, struct value value)
{
	const double size = fabs(value_number(value));

	if (value.kind == VALUE_COUNT) {
		buf_put_u64(out, value.count);
	} else if (size == floor(size) && size < 0x1p63) {
		buf_fill(out, '-', value.real < 0);
		buf_put_u64(out, (uint64_t)size);
	} else if (value.kind == VALUE_REAL) {
		const int decimals = SIGNIFICANT_DIGITS - 1 - (int)floor(log10(size));

		buf_printf(out, "%.*f", MAX(decimals, 1), value.real);
		while (*vec_last(out) == '0' && out->at[out->len - 2] != '.')
			out->len--;
	}
}

void put_column_title(struct buf *out, const struct column *column, bool ascii, size_t width)
{
	const size_t start = out->len;

	text_put_safe(out, column->title, ascii);
	text_shorten(out, start, width);
}

void put_level_name(struct buf *out, const struct level *level)
{
	buf_puts(out, level->name);
	buf_puts(out, level_mark(level));
}

static void put_trunks(struct buf *out, const struct table *table, const struct row *row,
		       bool ascii)
{
	if (!row->depth)
		return;
	put_trunks(out, table, &table->rows.at[row->parent], ascii);
	buf_puts(out, row->last ? "   " : ascii ? "|  " : "│  ");
}

void put_tree_prefix(struct buf *out, const struct table *table, const struct row *row, bool ascii)
{
	static const char *const branches[2][2] = { { "├─ ", "└─ " }, { "|- ", "`- " } };

	if (!row->depth)
		return;
	put_trunks(out, table, &table->rows.at[row->parent], ascii);
	buf_puts(out, branches[ascii][row->last]);
}

void put_cpu_state(struct buf *out, const struct hierarchy_cpu *cpu)
{
	static const char *const states[] = { [CPU_UNKNOWN] = "",
					      [CPU_BALANCED] = "",
					      [CPU_NO_DOMAINS] = "no domains",
					      [CPU_OFFLINE] = "offline",
					      [CPU_ABSENT] = "offline or absent" };

	buf_puts(out, states[cpu->state]);
	if (cpu->reason)
		buf_printf(out, ": %s", cpu->reason);
}

static void put_domain_label(struct buf *out, const struct row *row, const struct cpuset *cpus,
			     size_t list_width)
{
	put_level_name(out, &row->scope.account->levels.at[row->scope.level]);
	buf_putc(out, ' ');
	cpuset_put_short(out, cpus, list_width);
	if (row->scope.nr_cpus == row->span->count)
		return;
	buf_puts(out, " (spans ");
	cpuset_put_short(out, &row->span->cpus, list_width);
	buf_putc(out, ')');
}

void put_row_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	if (row->kind == ROW_DOMAIN || row->kind == ROW_OUTSIDE)
		scope_cpuset(&row->scope, &cpus);
	switch (row->kind) {
	case ROW_TOTAL:
		buf_puts(out, "total");
		break;
	case ROW_LEVEL:
		put_level_name(out, &row->scope.account->levels.at[row->scope.level]);
		break;
	case ROW_DOMAIN:
		put_domain_label(out, row, &cpus, list_width);
		break;
	case ROW_OUTSIDE:
		cpuset_put_short(out, &cpus, list_width);
		buf_putc(out, ' ');
		put_cpu_state(out, row_cpu(row));
		break;
	case ROW_CPU:
		buf_puts(out, "cpu");
		buf_put_u64(out, row->scope.cpus[0]);
		break;
	case ROW_INTERVAL:
		put_offset(out, row->scope.account, &row->interval->start);
		break;
	case ROW_THREAD:
		text_put_safe(out, row_thread(row)->name, ascii);
		break;
	case ROW_BUS:
		buf_puts(out, row->span ? "package " : "machine");
		if (row->span)
			cpuset_put_short(out, &row->span->cpus, list_width);
	}
}

void put_run_heading(struct buf *out, const struct view *view)
{
	const struct account *account = view->account;
	const size_t online = (size_t)cpuset_count(&account->hierarchy.listed);

	put_run_length(out, view);
	buf_printf(out, ", schedstat %u, ", schedstat_state(account)->version);
	if (!cpuset_empty(&view->query->cpus)) {
		const struct scope total = view_total(view);
		AUTO_CPUSET struct cpuset cpus = { 0 };

		scope_cpuset(&total, &cpus);
		cpuset_put_phrase(out, &cpus);
		buf_printf(out, " of %zu", online);
	} else {
		buf_printf(out, "%zu CPU%s", online, plural(online));
	}
	if (account->info->kernel)
		buf_printf(out, ", Linux %s", account->info->kernel);
}
