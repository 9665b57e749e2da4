#include "tui/default_columns.h"

#include "report/tables/rows/domains.h"
#include "report/tables/table_columns.h"

static void move_forward(struct column_list *columns, size_t from, size_t to)
{
	const struct column *column = columns->at[from];

	memmove(columns->at + to + 1, columns->at + to, (from - to) * sizeof(*columns->at));
	columns->at[to] = column;
}

/* With two inputs each column is three wide, and few are on screen. */
static void move_balancer_forward(struct table_view *tv)
{
	static const char *const keys[LEADING_COMPARED_COLUMNS] = { "wait_ns", "attempts", "failed",
								    "pulled" };
	size_t front = 0;

	array_for_each(key, keys) {
		const size_t place =
			column_list_place(&tv->usual, columns_builtin(tv->view->columns, *key));

		if (place < tv->usual.len)
			move_forward(&tv->usual, place, front++);
	}
}

/* Events and metrics were asked for, so they go where the screen is sure to show them. */
static void move_requested_forward(struct column_list *columns)
{
	for (size_t i = LEADING_COLUMNS, front = i; i < columns->len; i++)
		if (columns->at[i]->requested)
			move_forward(columns, i, front++);
}

void list_usual_columns(const struct table_kind *kind, const struct view *view,
			struct column_list *columns)
{
	size_t median;

	table_columns(kind, view, columns);
	/* The tail says more. */
	median = column_list_place(columns, columns_builtin(view->columns, "wait_p50_ns"));
	for (size_t i = median + 1; i < columns->len && !view->fields.len; i++)
		move_forward(columns, i, i - 1);
}

static void list_usual(struct table_view *tv)
{
	list_usual_columns(tv->kind, tv->view, &tv->usual);
	if (tv->view->fields.len)
		return;
	if (tv->kind == &domain_table)
		requested_columns(tv->view, OF_BUS, &tv->usual);
	if (tv->base_view)
		move_balancer_forward(tv);
	move_requested_forward(&tv->usual);
}

void choose_default_columns(struct table_view *tv)
{
	const struct view *view = tv->view;
	const struct column *active =
		view->sort.len ? view->sort.at[0].column : columns_get(view->columns, "wait_ns");

	list_usual(tv);
	if (column_list_place(&tv->usual, active) == tv->usual.len && view->sort.len)
		*vec_add(&tv->usual) = active;
	if (column_list_place(&tv->usual, active) == tv->usual.len)
		active = tv->usual.at[0];
	vec_for_each(column, &tv->usual) {
		const bool was_asked_for = view->fields.len || (*column)->requested;

		*vec_add(was_asked_for || *column == active ? &tv->columns : &tv->unseen) = *column;
	}
	tv->active = column_list_place(&tv->columns, active);
}
