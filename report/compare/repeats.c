#include "report/compare/repeats.h"

struct value repeats_median(const struct repeats *repeats, const struct row *row, const char *key,
			    struct value own)
{
	AUTO_FREE struct value *values = xcalloc(repeats->len + 1, sizeof(*values));
	size_t present = own.kind != VALUE_ABSENT;

	values[0] = own;
	vec_for_each(repeat, repeats) {
		const struct row *same = repeat->pairing.base_by_id.at[row->id];
		const struct column *column = columns_get(repeat->view->columns, key);

		values[present] = same && column ? row_value(same, column) : (struct value){ 0 };
		present += values[present].kind != VALUE_ABSENT;
	}
	return present ? values_median(values, present) : own;
}

void repeats_free(struct repeats *repeats)
{
	vec_for_each(repeat, repeats) {
		table_free(&repeat->table);
		vec_free(&repeat->pairing.base_by_id);
	}
	vec_free(repeats);
}
