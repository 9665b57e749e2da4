/* The levels of domains that have no names. */
#include "report/accounting/account.h"
#include "tests/unit/snapshots.h"
#include "tests/unit/unit.h"

/* Gives each CPU's levels at the last of the snapshots, in the form that make_sample() takes. */
static void assert_levels(const char *const *snapshots, const struct hints *hints,
			  const char *expected)
{
	const struct run_info info = { INPUT_TEXT };
	AUTO_BUF struct buf found = { 0 };
	struct span_table spans = { 0 };
	struct sample sample = { 0 };
	struct account account;
	struct error err;

	account_init(&account, &info, hints);
	list_for_each(masks, snapshots) {
		make_sample(&sample, &spans, 1000 * (account.samples + 1), masks);
		assert_int_equal(account_begin_sample(&account, &sample, &err), 0);
		account_end_sample(&account, &sample);
	}
	for (uint32_t cpu = 0; cpu < account.hierarchy.cpus.len; cpu++) {
		const uint32_t count = hierarchy_cpu(&account.hierarchy, cpu)->nr_domains;

		buf_printf(&found, "%s%s", cpu ? " " : "", count ? "" : "-");
		for (uint32_t i = 0; i < count; i++)
			buf_printf(&found, "%s%s", i ? "/" : "",
				   account.levels
					   .at[hierarchy_domain(&account.hierarchy, cpu, i)->level]
					   .name);
	}
	assert_string_equal(buf_str(&found), expected);
	account_free(&account);
	sample_free(&sample);
	span_table_free(&spans);
}

static const struct hints no_hints;
#define SNAPSHOTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

TEST(levels_are_guessed_from_the_spans)
{
	/* clang-format off */
	static const char *const examples[][2] = {
		{ "3/f 3/f c/f c/f", "SMT/MC SMT/MC SMT/MC SMT/MC" },
		/* Siblings need not be neighbours. */
		{ "5/f a/f 5/f a/f", "SMT/MC SMT/MC SMT/MC SMT/MC" },
		/* One level is a cache, though it has only two CPUs. */
		{ "3 3", "MC MC" },
		{ "07/3f 07/3f 07/3f 38/3f 38/3f 38/3f", "MC/PKG MC/PKG MC/PKG MC/PKG MC/PKG MC/PKG" },
		/* A CPU whose sibling is offline or isolated starts at the second level. */
		{ "d x c/d c/d", "MC - SMT/MC SMT/MC" },
		{ "3/7 3/7 7 -", "SMT/MC SMT/MC MC -" },
		/* Only NUMA spans overlap: four nodes of one CPU, in a ring. */
		{ "b/f 7/f e/f d/f", "NUMA/NUMA2 NUMA/NUMA2 NUMA/NUMA2 NUMA/NUMA2" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		assert_levels(SNAPSHOTS(examples[i][0]), &no_hints, examples[i][1]);
}

TEST(two_cpus_are_a_core_only_if_numbered_like_one)
{
	assert_levels(SNAPSHOTS("03/0f 03/0f 0c/0f 0c/0f 50 x 50"), &no_hints,
		      "SMT/MC SMT/MC SMT/MC SMT/MC MC - MC");
	assert_levels(SNAPSHOTS("03/0f 03/0f 0c/0f 0c/0f 30 30"), &no_hints,
		      "SMT/MC SMT/MC SMT/MC SMT/MC SMT SMT");
}

TEST(a_domain_keeps_its_level_across_a_rebuild)
{
	assert_levels(SNAPSHOTS("3/f 3/f c/f c/f", "3 3 c c"), &no_hints, "SMT SMT SMT SMT");
	assert_levels(SNAPSHOTS("3/f 3/f c/f c/f", "5 x 5 x"), &no_hints, "MC - MC -");
	assert_levels(SNAPSHOTS("5 x 5 x", "3/f 3/f c/f c/f"), &no_hints,
		      "SMT/MC SMT/MC SMT/MC SMT/MC");
}

TEST(the_user_names_the_levels_of_the_cpu_with_the_most)
{
	static const struct hints hints = { .names = { { "CLS", "DIE" }, 2 } };

	assert_levels(SNAPSHOTS("3/7 3/7 7"), &hints, "CLS/DIE CLS/DIE DIE");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(levels_are_guessed_from_the_spans),
		cmocka_unit_test(two_cpus_are_a_core_only_if_numbered_like_one),
		cmocka_unit_test(a_domain_keeps_its_level_across_a_rebuild),
		cmocka_unit_test(the_user_names_the_levels_of_the_cpu_with_the_most),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
