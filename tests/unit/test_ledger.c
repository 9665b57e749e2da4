/* Sums over windows, against sums that the test keeps by itself. */
#include <math.h>

#include "report/accounting/member_pool.h"
#include "tests/unit/unit.h"

enum { CPUS = 5, WIDTH = 3, INTERVALS = 12, LENGTH = 100 };

static struct ledger ledger;
static struct cells marks[INTERVALS + 1];
static unsigned short seed[3];

static int set_up(void **state)
{
	(void)state;
	ledger_init(&ledger);
	memset(seed, 0, sizeof(seed));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	array_for_each(mark, marks)
		vec_free(mark);
	ledger_free(&ledger);
	return 0;
}

static uint64_t below(uint64_t limit)
{
	return (uint64_t)nrand48(seed) % limit;
}

static void begin_interval(void)
{
	cells_copy(&marks[ledger.cells.at[CELL_INTERVALS]], &ledger.cells);
	ledger.cells.at[CELL_INTERVALS]++;
	ledger.cells.at[CELL_ELAPSED] += LENGTH;
}

static struct window window_of(size_t from, size_t to)
{
	cells_copy(&marks[ledger.cells.at[CELL_INTERVALS]], &ledger.cells);
	return (struct window){ &ledger, &marks[from], &marks[to] };
}

static struct counter_sum sum_of(struct window window, uint32_t group, const uint32_t *cpus,
				 size_t count)
{
	struct counter_sum sum = { 0 };

	window_sum(&window, group, 1, cpus, count, &sum);
	return sum;
}

TEST(the_fast_path_equals_the_slow_one_in_every_window)
{
	static const uint32_t cpus[] = { 0, 2, 4, 77 }; /* the last has no entry */
	const uint32_t group = ledger_add_group(&ledger, WIDTH);
	uint64_t booked[INTERVALS + 1] = { 0 };

	for (size_t i = 1; i <= INTERVALS; i++) {
		begin_interval();
		booked[i] = booked[i - 1];
		for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
			const uint64_t gain = below(1000);

			ledger_book_exact(&ledger, group, cpu)[1] += gain;
			booked[i] += cpu % 2 ? 0 : gain;
		}
	}
	for (size_t from = 0; from < INTERVALS; from++) {
		for (size_t to = from + 1; to <= INTERVALS; to++) {
			const struct window window = window_of(from, to);
			struct counter_sum sums[2];

			for (int slow = 0; slow < 2; slow++) {
				ledger.groups.at[group].irregular = slow;
				assert_int_equal(
					window_is_gapless(&window, &ledger.groups.at[group]),
					!slow);
				sums[slow] = sum_of(window, group, cpus, ARRAY_SIZE(cpus));
			}
			array_for_each(sum, sums) {
				assert_int_equal(sum->total, booked[to] - booked[from]);
				assert_int_equal(sum->exact, sum->total);
				assert_true(sum->extrapolated == (double)sum->total);
				assert_int_equal(sum->counted, 3 * (to - from));
				assert_int_equal(sum->entries, 3);
				assert_int_equal(sum->gaps + sum->gap_time + sum->never_exact, 0);
			}
		}
	}
}

TEST(a_gap_or_a_late_or_missing_entry_leaves_the_fast_path)
{
	const uint32_t gap = ledger_add_group(&ledger, WIDTH),
		       late = ledger_add_group(&ledger, WIDTH);
	const uint32_t missing = ledger_add_group(&ledger, WIDTH);
	struct window window;

	begin_interval();
	ledger_book_gap(&ledger, gap, 0, LENGTH);
	ledger_book_exact(&ledger, missing, 0);
	begin_interval();
	ledger_book_exact(&ledger, gap, 0);
	ledger_book_exact(&ledger, late, 0);
	window = window_of(0, 2);
	for (uint32_t group = gap; group <= missing; group++)
		assert_false(window_is_gapless(&window, &ledger.groups.at[group]));
}

TEST(bounds_are_kept_apart_from_exact_counts)
{
	const uint32_t group = ledger_add_group(&ledger, WIDTH), cpu = 0;
	struct counter_sum sum;

	begin_interval();
	ledger_book_exact(&ledger, group, cpu)[1] += 30;
	begin_interval();
	ledger_book_bound(&ledger, group, cpu, LENGTH)[1] += 7;
	begin_interval();
	ledger_book_gap(&ledger, group, cpu, LENGTH);

	sum = sum_of(window_of(0, 3), group, &cpu, 1);
	assert_int_equal(sum.total, 37);
	assert_int_equal(sum.exact, 30);
	assert_true(fabs(sum.extrapolated - 90) < 1e-9);
	assert_int_equal(sum.gaps, 2);
	assert_false(sum.never_exact);
	assert_true(sum_of(window_of(1, 3), group, &cpu, 1).never_exact);
	assert_int_equal(sum_of(window_of(0, 1), group, &cpu, 1).gaps, 0);
}

TEST(a_sum_past_64_bits_is_a_bound)
{
	static const uint32_t cpus[] = { 0, 1 };
	const uint32_t group = ledger_add_group(&ledger, WIDTH);
	struct counter_sum sum;

	begin_interval();
	array_for_each(cpu, cpus)
		ledger_book_exact(&ledger, group, *cpu)[1] += UINT64_MAX - 1;
	sum = sum_of(window_of(0, 1), group, cpus, ARRAY_SIZE(cpus));
	assert_int_equal(sum.total, UINT64_MAX);
	assert_true(sum.gaps && sum.never_exact);
}

enum { BIRTHS = 40, MEMBERS = INTERVALS * BIRTHS };

struct visited {
	uint64_t gain[MEMBERS];
	bool has_gap[MEMBERS];
};

static void visit(void *context, const struct member *member)
{
	const size_t number = *(const size_t *)member->identity;
	struct visited *visited = context;

	assert_int_equal(member->number, number + 1);
	assert_int_equal(visited->gain[number], 0);
	visited->gain[number] = member->counters[1];
	visited->has_gap[number] = member->has_gap;
}

TEST(members_that_share_a_slot_keep_their_own_counts)
{
	static uint64_t gains[MEMBERS][INTERVALS];
	size_t retired_in[MEMBERS];
	uint32_t slots[MEMBERS];
	struct member_pool pool;

	member_pool_init(&pool, &ledger, WIDTH, sizeof(size_t));
	for (size_t i = 0; i < INTERVALS; i++) {
		begin_interval();
		for (size_t m = 0; m < (i + 1) * BIRTHS; m++) {
			if (m >= i * BIRTHS) {
				slots[m] = member_pool_add(&pool, &ledger);
				*(size_t *)member_pool_identity(&pool, slots[m]) = m;
				retired_in[m] = i + 1 + below(3);
			}
			if (i == retired_in[m]) {
				ledger_book_gap(&ledger, pool.group, slots[m], 0);
				member_pool_retire(&pool, &ledger, slots[m]);
			} else if (i < retired_in[m] && below(4)) {
				gains[m][i] = 1 + below(1000);
				ledger_book_exact(&ledger, pool.group, slots[m])[1] += gains[m][i];
			}
		}
	}
	assert_true(ledger.groups.at[pool.group].nr_entries <= 3 * (uint64_t)BIRTHS);

	for (size_t from = 0; from < INTERVALS; from++) {
		for (size_t to = from + 1; to <= INTERVALS; to++) {
			const struct window window = window_of(from, to);
			struct visited visited = { 0 };

			member_pool_visit(&pool, &window, MEMBERS_BOOKED, visit, &visited);
			for (size_t m = 0; m < MEMBERS; m++) {
				uint64_t expected = 0;

				for (size_t i = from; i < to; i++)
					expected += gains[m][i];
				assert_int_equal(visited.gain[m], expected);
				assert_int_equal(visited.has_gap[m],
						 expected && retired_in[m] < to);
			}
		}
	}
	member_pool_free(&pool);
}

#define LEDGER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		LEDGER_TEST(the_fast_path_equals_the_slow_one_in_every_window),
		LEDGER_TEST(a_gap_or_a_late_or_missing_entry_leaves_the_fast_path),
		LEDGER_TEST(bounds_are_kept_apart_from_exact_counts),
		LEDGER_TEST(a_sum_past_64_bits_is_a_bound),
		LEDGER_TEST(members_that_share_a_slot_keep_their_own_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
