/* Lists of columns as the user types them, for --fields and --sort. */
#ifndef METRICS_COLUMN_LISTS_H
#define METRICS_COLUMN_LISTS_H

#include "report/metrics/columns.h"

struct sort_key {
	const struct column *column;
	bool descending;
};

struct sort_keys {
	struct sort_key *at;
	size_t len, cap;
};

/* "a,b": appends to the list. */
int columns_parse_list(const struct columns *columns, const char *text, struct column_list *list,
		       struct error *err);
/* "a,-b", where the minus puts the largest first. */
int columns_parse_sort(const struct columns *columns, const char *text, struct sort_keys *keys,
		       struct error *err);
/* Appends built-in columns, from a list of keys that ends with NULL. */
void columns_append_builtin(const struct columns *columns, const char *const *keys,
			    struct column_list *list);

#endif
