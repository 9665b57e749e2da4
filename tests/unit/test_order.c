/* The order of a table's rows, and which are left when it is folded. */
#include "report/metrics/sources.h"
#include "report/tables/order.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"
#include "tests/unit/snapshots.h"
#include "tests/unit/unit.h"

/* CPU 6 is isolated, and CPU 7 goes offline and so has no counts. */
#define TREE "03/3f 03/3f 0c/3f 0c/3f 30/3f 30/3f -"
static const uint64_t waited[] = { 5, 1, 9, 9, 2, 8, 100 }, slices[] = { 1, 1, 1, 2, 1, 1, 1 };

static const struct run_info info = { INPUT_TEXT };
static struct span_table spans;
static struct account account;
static struct columns columns;

static int set_up(void **state)
{
	static const struct hints hints;
	struct sample sample = { 0 };
	struct error err;

	(void)state;
	account_init(&account, &info, &hints);
	make_sample(&sample, &spans, 1000, TREE " -");
	assert_int_equal(sources_book(&account, &sample, &err), 0);
	make_sample(&sample, &spans, 2000, TREE);
	for (uint32_t cpu = 0; cpu < ARRAY_SIZE(waited); cpu++) {
		*cpu_counter(&sample, cpu, CPU_RUN_DELAY) = waited[cpu];
		*cpu_counter(&sample, cpu, CPU_PCOUNT) = slices[cpu];
	}
	assert_int_equal(sources_book(&account, &sample, &err), 0);
	columns_init(&columns, &account);
	sample_free(&sample);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	columns_free(&columns);
	account_free(&account);
	span_table_free(&spans);
	return 0;
}

/* `most_rows` is 0 for a table that is not folded. */
static void assert_rows(const struct table_kind *kind, const char *sort, size_t most_rows,
			const char *expected)
{
	const struct query query = { .sort = sort };
	AUTO_VIEW struct view view = { 0 };
	AUTO_TABLE struct table table = { 0 };
	AUTO_BUF struct buf labels = { 0 };
	AUTO_FREE bool *shown = NULL;
	struct error err;

	assert_int_equal(
		view_open(&view, &account, &columns, &query, account_window(&account), &err), 0);
	table_build_sorted(&table, kind, &view);
	shown = table_fold(&table, most_rows ? most_rows : SIZE_MAX);
	for (size_t i = 0; i < table_len(&table); i++) {
		if (!shown[i])
			continue;
		buf_puts(&labels, labels.len ? ", " : "");
		table_put_tree_prefix(&labels, &table, table_row(&table, i), true);
		row_put_label(&labels, table_row(&table, i), SIZE_MAX, true);
	}
	assert_string_equal(buf_str(&labels), expected);
}

TEST(absent_values_go_last_in_either_direction)
{
	assert_rows(&cpu_table, "run_delay", 0, "cpu1, cpu4, cpu0, cpu5, cpu2, cpu3, cpu6, cpu7");
	assert_rows(&cpu_table, "-run_delay", 0, "cpu6, cpu2, cpu3, cpu5, cpu0, cpu4, cpu1, cpu7");
}

TEST(ties_fall_to_the_next_key)
{
	assert_rows(&cpu_table, "-run_delay,-pcount", 0,
		    "cpu6, cpu3, cpu2, cpu5, cpu0, cpu4, cpu1, cpu7");
}

TEST(only_siblings_of_one_kind_change_places)
{
	assert_rows(&domain_table, NULL, 0,
		    "MC? 0-5, |- SMT? 0-1, |- SMT? 2-3, `- SMT? 4-5, 6 no domains, 7 offline");
	assert_rows(&domain_table, "-run_delay", 0,
		    "MC? 0-5, |- SMT? 2-3, |- SMT? 4-5, `- SMT? 0-1, 6 no domains, 7 offline");
}

TEST(folding_keeps_the_outer_rows_and_then_the_most_waiting)
{
	assert_rows(&domain_table, NULL, 5,
		    "MC? 0-5, |- SMT? 2-3, `- SMT? 4-5, 6 no domains, 7 offline");
}

TEST(counts_compare_exactly_past_the_precision_of_a_double)
{
	assert_int_equal(value_compare(value_count(UINT64_MAX), value_count(UINT64_MAX - 1)), 1);
	assert_int_equal(value_compare(value_count(2), value_real(2.5)), -1);
	assert_int_equal(value_compare((struct value){ 0 }, value_real(-1e300)), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(absent_values_go_last_in_either_direction),
		cmocka_unit_test(ties_fall_to_the_next_key),
		cmocka_unit_test(only_siblings_of_one_kind_change_places),
		cmocka_unit_test(folding_keeps_the_outer_rows_and_then_the_most_waiting),
		cmocka_unit_test(counts_compare_exactly_past_the_precision_of_a_double),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
