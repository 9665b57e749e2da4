/* What a gap in the counts does to each shape of formula. */
#include <math.h>

#include "lib/fatal.h"
#include "report/metrics/columns.h"
#include "tests/unit/unit.h"

/*
 * One CPU, and two intervals of a second each.
 *   a, b   exact:                     10 and 30, 4 and 4
 *   p, q   a lower bound in the second: 6 and >=5, 3 and >=100
 *   r      a lower bound in both:      >=1 and >=1
 *   none   never booked;   lacking   not in this kernel
 */
static struct account account;
static struct columns columns;

static void add_counter(const char *key, uint32_t group, uint8_t index, bool absent)
{
	const struct column_spec spec = { key, .counter = { OF_CPU, (uint16_t)group, index },
					  .absent = absent };
	struct error err;

	assert_int_equal(columns_add(&columns, &spec, &err), 1);
}

static void book(uint64_t *sums, uint64_t first, uint64_t second)
{
	sums[0] += first;
	sums[1] += second;
}

static int set_up(void **state)
{
	struct ledger *ledger = &account.ledger;
	uint32_t exact, partly, never;

	(void)state;
	account_init(&account, NULL, NULL);
	account.timed = true;
	exact = ledger_add_group(ledger, 2);
	partly = ledger_add_group(ledger, 2);
	never = ledger_add_group(ledger, 2);
	cells_copy(&account.start, &ledger->cells);

	ledger->cells.at[CELL_INTERVALS] = 1;
	book(ledger_book_exact(ledger, exact, 0), 10, 4);
	book(ledger_book_exact(ledger, partly, 0), 6, 3);
	book(ledger_book_bound(ledger, never, 0, NS_PER_SECOND), 1, 0);
	ledger->cells.at[CELL_INTERVALS] = 2;
	book(ledger_book_exact(ledger, exact, 0), 30, 4);
	book(ledger_book_bound(ledger, partly, 0, NS_PER_SECOND), 5, 100);
	book(ledger_book_bound(ledger, never, 0, NS_PER_SECOND), 1, 0);
	ledger->cells.at[CELL_ELAPSED] = 2 * NS_PER_SECOND;

	add_counter("a", exact, 0, false);
	add_counter("b", exact, 1, false);
	add_counter("p", partly, 0, false);
	add_counter("q", partly, 1, false);
	add_counter("r", never, 0, false);
	add_counter("none", ledger_add_group(ledger, 1), 0, false);
	add_counter("lacking", exact, 0, true);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	columns_free(&columns);
	account_free(&account);
	return 0;
}

struct example {
	const char *formula;
	double value; /* NAN: absent */
	bool bound;
};

static void check(const struct example *example, bool partial)
{
	static unsigned count;
	static const uint32_t cpu = 0;
	const struct window window = account_window(&account);
	const struct scope scope = { SCOPE_CPUS, partial, &account, &window, &cpu, 1, ALL_LEVELS };
	AUTO_FREE char *key = xasprintf("metric%u", count++);
	struct value value;
	struct error err;

	assert_int_equal(columns_add(&columns,
				     &(struct column_spec){ key, .formula = example->formula },
				     &err),
			 1);
	value = columns_value(&columns, key, &scope);
	if (value.bound != example->bound ||
	    (isnan(example->value) ? value.kind != VALUE_ABSENT
				   : value_number(value) != example->value))
		fail_msg("%s is %s%g", example->formula, value.bound ? ">=" : "",
			 value_number(value));
}

TEST(a_formula_is_exact_or_a_lower_bound_or_absent)
{
	/* clang-format off */
	static const struct example examples[] = {
		{ "a + b", 48 }, { "a - b", 32 }, { "a / b", 5 }, { "a / seconds", 20 },
		{ "max(a, b) + min(a, b) * 2", 56 }, { "-a", -40 }, { "a / (b - b)", NAN },
		/* A formula that grows with its counters gives a bound. */
		{ "p", 11, true }, { "a + p", 51, true }, { "2 * p", 22, true },
		{ "p / 2", 5.5, true }, { "max(a, q)", 103, true }, { "min(a, p)", 11, true },
		{ "p * q", 1133, true }, { "r", 2, true },
		/* Any other could be wrong either way. */
		{ "a - p", NAN }, { "p - a", NAN }, { "-p", NAN }, { "1 / p", NAN },
		{ "a * a / p", NAN },
		/* A ratio or a rate uses the exact intervals, which its counters must share. */
		{ "p / q", 2 }, { "(p - q) / q", 1 }, { "p / seconds", 6 }, { "a / p", NAN },
		{ "r / r", NAN }, { "r / seconds", NAN },
		/* What was never counted is not zero. */
		{ "none", NAN }, { "a + none", NAN }, { "a + lacking", NAN }, { "0 * lacking", NAN },
	};
	/* clang-format on */

	array_for_each(example, examples)
		check(example, false);
}

TEST(cpus_that_the_input_leaves_out_make_sums_bounds)
{
	static const struct example examples[] = {
		{ "a", 40, true },
		{ "a - b", NAN },
		{ "a / b", 5 },
		{ "a / seconds", NAN },
	};

	array_for_each(example, examples)
		check(example, true);
}

TEST(a_bad_formula_is_an_error)
{
	const size_t before = columns.all.len;
	struct error err;

	assert_int_equal(
		columns_add(&columns, &(struct column_spec){ "bad", .formula = "a + nome" }, &err),
		-1);
	assert_contains(err.text, "did you mean 'none'");
	assert_int_equal(columns.all.len, before);
}

static void fail_fatally(const char *message)
{
	fail_msg("%s", message);
}

TEST(every_built_in_formula_compiles)
{
	struct columns builtin;

	fatal_set_handler(fail_fatally);
	columns_init_for_manual(&builtin);
	assert_string_equal(columns_builtin(&builtin, "failed_pct")->formula,
			    "100 * failed / attempts");
	columns_free(&builtin);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_formula_is_exact_or_a_lower_bound_or_absent),
		cmocka_unit_test(cpus_that_the_input_leaves_out_make_sums_bounds),
		cmocka_unit_test(a_bad_formula_is_an_error),
		cmocka_unit_test(every_built_in_formula_compiles),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
