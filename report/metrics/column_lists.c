#include "report/metrics/column_lists.h"

static bool is_not_comma(char c)
{
	return c != ',';
}

static const struct column *take_item(const struct columns *columns, struct substr *rest,
				      struct error *err)
{
	const struct column *column = columns_take_longest(columns, rest, is_not_comma);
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

void columns_append_builtin(const struct columns *columns, const char *const *keys,
			    struct column_list *list)
{
	list_for_each(key, keys)
		*vec_add(list) = columns_builtin(columns, key);
}
