#include "report/tables/row.h"

#include <math.h>

void datum_free(struct datum *datum)
{
	buf_free(&datum->text);
	cpuset_free(&datum->cpus);
}

void datum_set_text(struct datum *datum, const char *text)
{
	if (!text)
		return;
	datum->kind = DATUM_TEXT;
	buf_puts(&datum->text, text);
}

void datum_set_number(struct datum *datum, bool known, uint64_t number)
{
	datum->kind = known ? DATUM_NUMBER : DATUM_NULL;
	datum->number = number;
}

void datum_set_real(struct datum *datum, double real)
{
	datum->kind = isnan(real) ? DATUM_NULL : DATUM_REAL;
	datum->real = real;
}

void datum_set_flag(struct datum *datum, bool flag)
{
	datum->kind = DATUM_FLAG;
	datum->number = flag;
}

void datum_set_span(struct datum *datum, const struct span *span)
{
	if (!span)
		return;
	datum->kind = DATUM_CPUS;
	cpuset_copy(&datum->cpus, &span->cpus);
}

void identity_get(const struct identity_column *column, const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_NULL;
	datum->text.len = 0;
	datum->real = NAN;
	column->get(row, datum);
	buf_str(&datum->text);
}

const char *identity_title(const struct identity_column *column, const struct view *view)
{
	return column->title_for ? column->title_for(view) : column->title;
}

void datum_put(struct buf *out, const struct datum *datum, size_t list_width, bool ascii)
{
	if (datum->kind == DATUM_TEXT)
		text_put_safe(out, datum->text.at, ascii);
	else if (datum->kind == DATUM_NUMBER)
		buf_put_u64(out, datum->number);
	else if (datum->kind == DATUM_REAL)
		buf_printf(out, "%.4g", datum->real);
	else if (datum->kind == DATUM_CPUS)
		cpuset_put_short(out, &datum->cpus, list_width);
}

void row_put_long_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	AUTO_DATUM struct datum datum = { 0 };

	row_put_label(out, row, list_width, ascii);
	identity_for_each(column, row->kind) {
		if (!column->in_label)
			continue;
		identity_get(column, row, &datum);
		buf_puts(out, column->in_label);
		datum_put(out, &datum, list_width, ascii);
	}
}

struct value row_value(const struct row *row, const struct column *column)
{
	if (row->kind->owner == OF_BUS && !(column->expr->owners & OF_BUS))
		return (struct value){ 0 };
	return column_value(column, &row->scope);
}

bool row_complete(const struct row *row, unsigned owners)
{
	return row->kind->owner == OF_BUS ||
	       scope_complete(&row->scope, row->scope.kind == SCOPE_LEVEL ? OF_DOMAIN : owners);
}

bool scope_has_column(const struct scope *scope, const struct column *column,
		      enum counter_owner owner)
{
	const unsigned uses = column->expr->owners;

	if (!column_exists(column))
		return false;
	if (scope->kind == SCOPE_MEMBER)
		return uses & owner & OF_MEMBERS ||
		       (column->expr->op == EXPR_QUANTILE && scope->member.histogram) ||
		       column_value(column, scope).kind != VALUE_ABSENT;
	if (column->kind == COLUMN_USER)
		return owner == OF_CPU || uses & owner;
	return owner == OF_DOMAIN ? uses & OF_DOMAIN : uses == owner;
}

void row_get_level(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row->scope.account->levels.at[row->scope.level].name);
}

void row_get_span(const struct row *row, struct datum *datum)
{
	datum_set_span(datum, row->span);
}

void row_get_cpus(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_CPUS;
	scope_cpuset(&row->scope, &datum->cpus);
}

void row_get_parent(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row->parent_id != NO_ROW, row->parent_id);
}
