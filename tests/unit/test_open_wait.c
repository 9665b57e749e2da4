/* Each case is one second of one thread, worked out by hand. Times are in milliseconds. */
#include "report/sources/threads/open_wait.h"

#include "lib/mem.h"
#include "tests/unit/unit.h"

#define MS UINT64_C(1000000)

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the table reads. */
static const struct {
	const char *what;
	uint64_t ran, delay, slices, runnable, stolen, unbooked;
	bool queued_before, queued_after;
	uint64_t waited, earlier, still_unbooked;
	bool is_bound;
	uint64_t age_before, age_after;
} cases[] = {
	/* clang-format off */
	{ "shares a CPU",            500,  496, 120, 1000,   0,    0, true,  true,   496,    0,    0, false },
	{ "sleeps between slices",   100,   20,  50,    0,   0,    0, false, false,   20,    0,    0, false },
	{ "never runs",                0,    0,   0, 1000,   0,    0, true,  true,  1000,    0, 1000, true },
	{ "still never runs",          0,    0,   0, 1000,   0, 1000, true,  true,  1000,    0, 2000, true },
	{ "is migrated, unrun",        0, 1400,   0, 1000,   0, 1000, true,  true,  1000,    0,  600, true },
	{ "is shut out at 300",      300,    0,   1, 1000,   0,    0, false, true,   700,    0,  700, true },
	{ "just within tolerance",   900,    0,   1, 1000,   0,    0, false, true,     0,    0,    0, false },
	{ "just beyond it",          899,    0,   1, 1000,   0,    0, false, true,   101,    0,  101, true },
	{ "loses time to the host",  300,    0,   1, 1000, 700,    0, false, true,     0,    0,    0, false },
	{ "runs, with a stale sum",    0,    0,   0, 1000,   0,    0, false, false,    0,    0,    0, false },
	{ "gets the CPU at 400",     600, 2400,   1, 1000,   0, 2000, true,  false,  400,    0,    0, true },
	{ "had waited before that",  600, 5400,   1, 1000,   0, 2000, true,  false,  400, 3000,    0, true },
	{ "ends an old wait, sleeps", 10, 6000,   1,    0,   0,    0, true,  false,    0, 6000,    0, true },
	{ "ends a wait of any age",   10,  300,   2,    0,   0,    0, true,  false,    0,  300,    0, true },
	{ "has a long wait inside",   10,  300,   2,    0,   0,    0, false, false,  300,    0,    0, false },
	{ "naps, then is shut out",   10,    2,  50,    0,   0,    0, false, true,     2,    0,    0, true,    0, 101 },
	{ "only just, though",        10,    2,  50,    0,   0,    0, false, true,     2,    0,    0, false,    0, 100 },
	{ "ends that wait, naps",     10,  850, 250,    0,   0,    0, true,  false,  400,  450,    0, true,  450 },
	{ "ends a longer one",        10, 1850, 250,    0,   0, 1000, true,  false,  400,  450,    0, true, 1450 },
	{ "had slept for that age",   10,  100, 250,    0,   0,    0, true,  false,  100,    0,    0, false,  450 },
	{ "ends a wait that was new", 10,  300,   2,    0,   0,    0, true,  false,  300,    0,    0, false,  100 },
	{ "queues behind many",      100,  900,   5, 1000,   0,    0, true,  true,   900,    0,    0, false,  150, 150 },
	/* clang-format on */
};

static void test_a_wait_is_counted_once_and_in_its_own_interval(void **state)
{
	(void)state;
	array_for_each(c, cases) {
		const struct wait_verdict verdict = wait_judge(&(struct wait_evidence){
			1000 * MS, c->ran * MS, c->delay * MS, c->slices, c->runnable * MS,
			c->stolen * MS, c->unbooked * MS, c->queued_before, c->queued_after,
			c->age_before * MS, c->age_after * MS });

		print_message("%s\n", c->what);
		assert_int_equal(verdict.wait_ns, c->waited * MS);
		assert_int_equal(verdict.earlier_ns, c->earlier * MS);
		assert_int_equal(verdict.unbooked_ns, c->still_unbooked * MS);
		assert_int_equal(verdict.is_bound, c->is_bound);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		test_a_wait_is_counted_once_and_in_its_own_interval) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
