#include <inttypes.h>

#include "parse/schedstat/snapshot_text.h"
#include "report/accounting/timeline.h"
#include "report/compare/permute.h"
#include "tests/unit/unit.h"

TEST(numbers_of_every_length_are_read_at_every_distance_from_the_end)
{
	struct snapshot snap = { 0 };
	struct span_table spans = { 0 };
	struct snapshot_parser parser = { &snap, &spans };
	struct error err;

	for (uint64_t a = UINT64_MAX; a; a /= 10) {
		for (uint64_t b = UINT64_C(9876543210123456789); b; b /= 10) {
			AUTO_FREE char *text = xasprintf(
				"version 17\ntimestamp 1\ncpu0 0 0 0 0 0 0 7 %" PRIu64 " %" PRIu64,
				a, b);

			assert_int_equal(snapshot_parse(&parser, substr_of(text), &err), 0);
			assert_int_equal(snap.cpu_values.at[CPU_RUN_DELAY], a);
			assert_int_equal(snap.cpu_values.at[CPU_PCOUNT], b);
		}
	}
	snapshot_free(&snap);
}

TEST(p_counts_the_labellings_as_extreme_as_the_true_one)
{
	/* Of the 20 ways to pick three of six, the true one and its mirror separate them fully. */
	static const double apart[] = { 10, 11, 12, 20, 21, 22 },
			    twice[] = { 20, 22, 24, 40, 42, 44 };
	static const double mixed[] = { 10, 21, 12, 20, 11, 13 }, flat[] = { 5, 5, 5, 5, 5, 5 };
	struct measure measures[] = { { apart }, { twice }, { flat } }, alone = { mixed };

	permute_test(measures, ARRAY_SIZE(measures), 3, 3);
	assert_float_equal(measures[0].p, 0.1,
			   1e-6); /* a measure that moves with it costs nothing */
	assert_int_equal(measures[0].direction, 1);
	assert_float_equal(measures[2].p, 1, 1e-6);
	permute_test(&alone, 1, 3, 3);
	assert_true(alone.p > 0.5);
	assert_float_equal(permute_least_p(4, 4), 2.0 / 70, 1e-6);
	assert_float_equal(permute_least_p(3, 5), 1.0 / 56, 1e-6);
}

TEST(many_runs_are_relabelled_at_random)
{
	double values[40];
	struct measure measure = { values };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		values[i] = (double)(i < 20 ? 100 + i : 50 + i);
	permute_test(&measure, 1, 20, 20);
	assert_float_equal(measure.p, 1.0 / 5000, 1e-6);
	assert_int_equal(measure.direction, -1);
}

static void mark_intervals(struct timeline *timeline, uint64_t count)
{
	struct account account = { 0 };

	ledger_init(&account.ledger);
	for (uint64_t i = 0; i <= count; i++) {
		account.ledger.cells.at[CELL_INTERVALS] = i;
		timeline_mark(timeline, &account, false);
	}
	timeline_mark(timeline, &account, true);
	ledger_free(&account.ledger);
}

TEST(history_is_bounded)
{
	struct timeline live = { TIMELINE_FORGET }, recorded = { TIMELINE_COARSEN };

	mark_intervals(&live, 10001);
	assert_int_equal(timeline_segments(&live), 600);
	assert_int_equal(live.marks.at[0].at[CELL_INTERVALS], 10001 - 600);
	mark_intervals(&recorded, 10001);
	assert_int_equal(timeline_segments(&recorded), 10000 / 4 + 1);
	assert_int_equal(recorded.marks.at[0].at[CELL_INTERVALS], 0);
	assert_int_equal(vec_last(&recorded.marks)->at[CELL_INTERVALS], 10001);
	timeline_free(&live);
	timeline_free(&recorded);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_of_every_length_are_read_at_every_distance_from_the_end),
		cmocka_unit_test(p_counts_the_labellings_as_extreme_as_the_true_one),
		cmocka_unit_test(many_runs_are_relabelled_at_random),
		cmocka_unit_test(history_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
