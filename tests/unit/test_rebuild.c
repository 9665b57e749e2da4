/* A truth table: what two snapshots show, and what may then be booked for each CPU's domains. */
#include "report/accounting/rebuild.h"
#include "tests/unit/snapshots.h"
#include "tests/unit/unit.h"

#define ONE "3/f 3/f c/f c/f" /* one partition of two cores */
#define TWO "3 3 c c"	      /* two partitions */
#define PERIODIC DOMAIN_LB(TYPE_IDLE, LB_COUNT)
#define NEWIDLE DOMAIN_LB(TYPE_NEWIDLE, LB_COUNT)
#define BALANCED DOMAIN_LB(TYPE_NEWIDLE, LB_BALANCED)
#define IMBALANCE DOMAIN_LB(TYPE_IDLE, LB_IMBALANCE)
#define JIFFIES 250

/* A counter of a CPU's innermost domain, at both ends. */
struct counts {
	uint32_t cpu;
	size_t field;
	uint32_t before, after;
};

struct example {
	const char *what, *before, *after;
	/* For each CPU: '.' none, 'C' certain, 'P' possible, 'U' unknown. */
	const char *expected;
	struct counts counts[2];
	uint64_t remote_wakeups; /* of CPU 0 */
	const char *bounced, *recreated, *isolcpus;
	bool suspended;
};

/* clang-format off */
static const struct example examples[] = {
	{ "nothing happened", ONE, ONE, "....", { { 0, PERIODIC, 5000, 5100 } } },
	{ "a wrap", ONE, ONE, "....", { { 0, NEWIDLE, UINT32_MAX - 5, 10 } } },
	{ "a periodic count wraps", ONE, ONE, "....", { { 0, PERIODIC, UINT32_MAX - 5, 10 } } },
	{ "an imbalance falls", ONE, ONE, "....", { { 0, IMBALANCE, 5000, 10 } } },
	{ "a fall that no wrap explains", ONE, ONE, "CCCC", { { 0, NEWIDLE, 5000, 10 } } },
	{ "it reaches one partition", TWO, TWO, "CC..", { { 0, PERIODIC, 5000, 10 } } },
	{ "a fall to more than the interval can hold", TWO, TWO, "UC..", { { 0, PERIODIC, 900000, 800000 } } },
	{ "an old domain in a rebuilt partition", TWO, TWO, "CP..",
	  { { 0, PERIODIC, 5000, 10 }, { 1, PERIODIC, 5000, 5100 } } },
	{ "a CPU goes offline", ONE, "3/7 3/7 7 x", "CCC." },
	{ "a CPU comes online", "3/7 3/7 7 x", ONE, "CCC." },
	{ "a partition splits", ONE, TWO, "CCCC" },
	{ "a snapshot amid a rebuild", ONE, "3/f 3/f c c", "PPPP" },
	{ "more outcomes than attempts", TWO, TWO, "CC..", { { 0, BALANCED, 0, 25 } } },
	{ "but within the skew of a read", TWO, TWO, "....", { { 0, BALANCED, 0, 24 } } },
	{ "or beside a domain that is older than the interval", TWO, TWO, "....",
	  { { 0, BALANCED, 0, 25 }, { 1, PERIODIC, 5000, 5100 } } },
	{ "wake-ups that no domain booked", ONE, ONE, "CCCC", .remote_wakeups = 100 },
	{ "but they may go to another partition", TWO, TWO, "....", .remote_wakeups = 100 },
	{ "a CPU went and came back", TWO, TWO, "..CC", .bounced = "3" },
	{ "debugfs has new directories", TWO, TWO, "CC..", .recreated = "0" },
	{ "which 'verbose' also causes", TWO, TWO, "....", { { 1, PERIODIC, 5000, 5100 } }, .recreated = "0" },
	{ "a CPU came and went", TWO " x", TWO " x", "PPPP", .bounced = "4" },
	{ "but it was isolated", TWO " x", TWO " x", "....", .bounced = "4", .isolcpus = "4" },
	{ "a suspend", TWO " -", TWO " -", "PPPP.", .suspended = true },
	{ "a suspend, and an old domain", TWO, TWO, "..PP", { { 0, PERIODIC, 5000, 5100 } }, .suspended = true },
	{ "a suspend, and what may be a wrap", TWO, TWO, "UPPP", { { 0, NEWIDLE, UINT32_MAX - 5, 10 } }, .suspended = true },
};
/* clang-format on */

static void parse_cpus(struct cpuset *cpus, const char *list)
{
	struct error err;

	assert_int_equal(cpuset_parse_list(cpus, substr_of(list ? list : ""), &err), 0);
}

static void check(const struct example *example)
{
	AUTO_CPUSET struct cpuset isolcpus = { 0 };
	struct sample before = { 0 }, after = { 0 };
	struct span_table spans = { 0 };
	struct interval interval = { 0 };
	struct rebuilds rebuilds = { 0 };
	char found[8] = "";
	struct error err;

	make_sample(&before, &spans, 1000, example->before);
	make_sample(&after, &spans, 1000 + JIFFIES, example->after);
	array_for_each(counts, example->counts) {
		*domain_counter(&before, counts->cpu, 0, counts->field) += counts->before;
		*domain_counter(&after, counts->cpu, 0, counts->field) += counts->after;
	}
	*cpu_counter(&after, 0, CPU_TTWU_COUNT) = example->remote_wakeups;
	after.clocks.ns[CLOCK_KIND_BOOTTIME] = example->suspended ? NS_PER_SECOND : 0;
	parse_cpus(&sample_edit_schedstat(&after)->evidence.bounced, example->bounced);
	parse_cpus(&sample_edit_schedstat(&after)->evidence.recreated, example->recreated);
	parse_cpus(&isolcpus, example->isolcpus);

	assert_int_equal(interval_pair(&interval, &before, &after, true, &err), 0);
	rebuilds_find(&rebuilds, &interval, &isolcpus);
	for (size_t i = 0; i < rebuilds.len; i++)
		found[i] = ".CPU"[rebuilds.at[i]];
	if (!streq(found, example->expected))
		fail_msg("%s: %s, not %s", example->what, found, example->expected);

	vec_free(&rebuilds);
	vec_free(&interval.pairs);
	sample_free(&before);
	sample_free(&after);
	span_table_free(&spans);
}

TEST(each_sign_gives_its_verdict)
{
	array_for_each(example, examples)
		check(example);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_sign_gives_its_verdict) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
