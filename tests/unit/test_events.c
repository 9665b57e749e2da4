/* Encodings from the sysfs trees in fixtures/sysroots, and counting on a pretend PMU. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "schedstats/capture/pmu/counters.h"
#include "tests/unit/unit.h"

static struct sysroot root = { -1 };
static struct events events;
static struct counters counters;
static struct error err;

static struct fake_counter {
	struct encoding encoding;
	uint32_t cpu;
	int leader;
	bool open, dead;
} fakes[64];
static int nr_fakes;
static uint64_t clock_ns;
static bool refuse_groups, refuse_extended_types, refuse_guests;
static uint32_t offline_cpu = NO_CPU;

static int tear_down(void **state)
{
	(void)state;
	counters_close(&counters);
	events_free(&events);
	sysroot_close(&root);
	nr_fakes = 0;
	refuse_groups = refuse_extended_types = refuse_guests = false;
	offline_cpu = NO_CPU;
	return 0;
}

static int resolve(const char *machine, const char *list)
{
	static char path[4096];

	tear_down(NULL);
	snprintf(path, sizeof(path), "%s/sysroots/%s", getenv("FIXTURES"), machine);
	assert_int_equal(sysroot_open(&root, path, &err), 0);
	return events_resolve(&events, &root, &list, 1, &err);
}

TEST(encodings_are_perfs)
{
	static const struct {
		const char *machine, *event;
		uint32_t type;
		uint64_t config[3];
	} cases[] = {
		{ "soc", "imx8_ddr0/read-cycles/", 11, { 0x2a } },
		{ "soc", "READ-cycles", 11, { 0x2a } },
		{ "soc",
		  "imx8_ddr0/axid-read,axi_mask=0xffff,axi_id=0/",
		  11,
		  { 0x41, 0xffff0000 } },
		{ "soc", "imx8_ddr0/axid-write,axi_mask=0xf,axi_id=0x20/", 11, { 0x42, 0xf0020 } },
		{ "soc",
		  "imx8_ddr0/axid-read,axi_id=0x70,axi_port=2,axi_channel=1/",
		  11,
		  { 0x41, 0x70, 0xa } },
		{ "server", "cpu/event=0x28f,umask=4/", 4, { 0x20000048f } },
		{ "server", "cpu/event=010,inv,cmask=2/u", 4, { 0x280000a } },
		{ "server", "cpu/split=0x7f/", 4, { 0, 0x1000000007c2 } },
		{ "server", "cpu/split=0x41/", 4, { 0, 0x100000000002 } },
		{ "server",
		  "cpu/needy,umask=2,config2=0xffffffffffffffff/",
		  4,
		  { 0x210, 0, UINT64_MAX } },
		{ "server", "amd_df/event=0x1c7,umask=0x38/", 12, { 0x1000038c7 } },
		{ "server", "amd_df/event=0x3fff/", 12, { 0x1800000f000000ff } },
		{ "server", "imc/cas_count_read/", 20, { 0x304 } },
		{ "server", "cache-misses:uk", 0, { 3 } },
		{ "server", "cs", 1, { 3 } },
		{ "server", "LLC-load-misses", 3, { 0x10002 } },
		{ "server", "r1a8", 4, { 0x1a8 } },
#ifdef HAVE_LIBPFM
		{ "server", "LONGEST_LAT_CACHE:MISS", 4, { 0x412e } },
		{ "server",
		  "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE:u",
		  4,
		  { 0x1b7, 0x10001 } },
#endif
	};

	setenv("LIBPFM_FORCE_PMU", "skl", true);
	array_for_each(test, cases) {
#ifndef __x86_64__
		if (strchr(test->event, '_') && strchr(test->event, ':'))
			continue; /* libpfm has only its own architecture's tables */
#endif
		if (resolve(test->machine, test->event) < 0 || !events.all.at[0].encodings.len)
			fail_msg("%s: %s", test->event, err.text);
		assert_int_equal(events.all.at[0].encodings.at[0].type, test->type);
		assert_memory_equal(events.all.at[0].encodings.at[0].config, test->config,
				    sizeof(test->config));
	}
}

TEST(mistakes_are_named)
{
	static const char *const cases[][3] = {
		{ "soc", "imx8_ddr0/event=0x100/", "maximum is 255" },
		{ "soc", "imx8_ddr0/read-cycles,event=0x41/", "two values" },
		{ "soc", "imx8_ddr0/read-cylces/", "did you mean 'read-cycles'" },
		{ "soc", "imx8_ddr0/axi_di=1/", "did you mean 'axi_id'" },
		{ "soc", "imx8_drr0/cycles/", "did you mean 'imx8_ddr0'" },
		{ "soc", "imx8_ddr0/cycles", "pmu/terms/" },
		{ "server", "cpu/needy/", "needs a value for 'umask'" },
		{ "server", "cpu/inv/z", "not event modifiers" },
		{ "server", "cycles:z", "did you mean 'cycles'" },
		{ "server", "{cs,faults", "closing brace" },
		{ "server", "cs,,faults", "missing" },
		{ "server", "cs,cs", "two events" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(resolve(cases[i][0], cases[i][1]), -1);
		assert_contains(err.text, cases[i][2]);
	}
}

TEST(lists_split_outside_slashes_and_braces)
{
	static const char *const labels[] = { "cycles:u", "cpu/inv,cmask=2/u", "rd", "cs:k" };

	assert_int_equal(
		resolve("server",
			"{cycles,cpu/inv,cmask=2/}:u,uncore_imc/cas_count_read,name=rd/,cs:k"),
		0);
	assert_int_equal(events.all.len, ARRAY_SIZE(labels));
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		assert_string_equal(events.all.at[i].info.name, labels[i]);
	assert_string_equal(events.all.at[1].spec->modifiers, "u");
	assert_string_equal(events.all.at[2].info.unit, "MiB");
	assert_true(events.all.at[2].info.scale == 1.0 / 16384);
}

static int fake_open(const struct encoding *encoding, const char *modifiers, uint32_t cpu,
		     int leader, uint64_t *id)
{
	errno = cpu == offline_cpu						 ? ENODEV
		: (refuse_groups && leader >= 0) || encoding->config[0] == 0xbad ? EINVAL
		: (refuse_extended_types && encoding->config[0] >> 32) ||
				encoding->type == PERF_TYPE_HW_CACHE
			? ENOENT
		: refuse_guests && !strchr(modifiers, 'H') ? EOPNOTSUPP
							   : 0;
	if (errno)
		return -1;
	fakes[nr_fakes] =
		(struct fake_counter){ *encoding, cpu, leader < 0 ? nr_fakes : leader, true };
	*id = 100 + (uint64_t)nr_fakes;
	return nr_fakes++;
}

static void fake_enable(int leader)
{
	assert_int_equal(fakes[leader].leader, leader);
}

/*
 * Members come in the reverse of the order opened. Each counts its config, and 1000 for each CPU.
 */
static ssize_t fake_read(int leader, void *buffer, size_t size)
{
	uint64_t *words = buffer, *next = words + 3;

	words[0] = 0;
	words[1] = words[2] = clock_ns - (fakes[leader].dead ? NS_PER_SECOND : 0);
	for (int fd = nr_fakes; fd--;) {
		if (fakes[fd].leader != leader || !fakes[fd].open)
			continue;
		assert_true((size_t)(next + 2 - words) * sizeof(*words) <= size);
		*next++ = (uint32_t)fakes[fd].encoding.config[0] + 1000 * (uint64_t)fakes[fd].cpu;
		*next++ = 100 + (uint64_t)fd;
		words[0]++;
	}
	return (next - words) * (ssize_t)sizeof(*words);
}

static int fake_close(int fd)
{
	fakes[fd].open = false;
	return 0;
}

static uint64_t fake_now(void)
{
	return clock_ns;
}

static const struct perf_calls fake_calls = { fake_open, fake_enable, fake_read, fake_close,
					      fake_now };

/* `expected` is "event cpu id value" for each line, with a slash between lines. */
static void assert_sample(const char *online_list, const char *expected)
{
	AUTO_CPUSET struct cpuset online = { 0 }, none = { 0 };
	AUTO_BUF struct buf text = { 0 }, brief = { 0 };

	cpuset_parse_list(&online, substr_of(online_list), &err);
	if (!nr_fakes)
		counters_open(&counters, &events, &online, &fake_calls);
	clock_ns += NS_PER_SECOND;
	counters_read(&counters, &online, &none, &text);
	for (struct substr rest = substr_of_buf(&text); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');
		uint64_t n[4];

		assert_true(substr_numbers(&line, n, ARRAY_SIZE(n)));
		buf_printf(&brief, "%s%d %d %d %d", brief.len ? "/" : "", (int)n[0], (int)n[1],
			   (int)n[2], (int)n[3]);
	}
	assert_string_equal(buf_str(&brief), expected);
}

TEST(values_are_matched_by_id)
{
	resolve("server", "{r1,cs,r2}");
	assert_sample("0-1",
		      "0 0 100 1/2 0 101 2/0 1 102 1001/2 1 103 1002/1 0 104 3/1 1 105 1003");
	assert_int_equal(fakes[1].leader, 0);
	assert_int_equal(fakes[4].leader, 4); /* software stays out of a hardware group */
}

TEST(a_refused_group_counts_singly_and_a_refused_event_is_an_obstacle)
{
	resolve("server", "{r1,r2},rbad");
	refuse_groups = true;
	assert_sample("0", "0 0 100 1/1 0 101 2");
	assert_null(events.all.at[1].why_uncounted);
	assert_contains(events.all.at[2].why_uncounted, "refused");
}

TEST(hybrid_machines_count_on_both_kinds_of_core)
{
	resolve("hybrid", "instructions");
	assert_sample("0-3", "0 2 100 2001/0 3 101 3001/0 0 102 1/0 1 103 1001");
	assert_int_equal(fakes[0].encoding.config[0], 0xa00000001);
	assert_int_equal(fakes[2].encoding.config[0], 0x400000001);
}

TEST(a_bus_is_opened_only_on_its_cpumask)
{
	resolve("server", "uncore_imc/cas_count_read/");
	assert_sample("0-3", "0 0 100 772/0 2 101 2772/0 0 102 772/0 2 103 2772");
	assert_string_equal(events.all.at[0].info.pmu, "uncore_imc");
	assert_int_equal(fakes[2].encoding.type, 21);
}

TEST(counters_are_reopened_after_hotplug)
{
	resolve("server", "r1");
	assert_sample("0-1", "0 0 100 1/0 1 101 1001");
	assert_sample("0", "0 0 100 1");
	assert_false(fakes[1].open);
	assert_sample("0-1", "0 0 100 1/0 1 102 1001");
	fakes[0].dead = true; /* it went and came back between two samples */
	assert_sample("0-1", "0 0 103 1/0 1 102 1001");
}

TEST(a_cpu_that_goes_offline_as_it_is_opened_is_tried_again)
{
	resolve("server", "cpu-clock");
	offline_cpu = 1;
	assert_sample("0-1", "0 0 100 0/0 1 0 0");
	offline_cpu = NO_CPU;
	assert_sample("0-1", "0 0 100 0/0 1 101 1000");
	assert_null(events.all.at[0].why_uncounted);
}

TEST(old_kernels_and_odd_pmus_get_a_second_try)
{
	resolve("hybrid", "instructions,cycles:G");
	refuse_extended_types = refuse_guests = true;
	assert_sample("0,2", "0 2 100 2001/0 0 101 1");
	assert_int_equal(fakes[0].encoding.config[0], 1);
	assert_null(events.all.at[0].why_uncounted);
	assert_non_null(events.all.at[1].why_uncounted); /* guests were asked for */
}

static void add_name(void *names, const char *name, const char *kind)
{
	buf_printf(names, " %s/%s", kind, name);
}

TEST(only_what_opens_is_listed)
{
	AUTO_BUF struct buf names = { 0 };

	resolve("server", "cs");
	assert_true(events_each_available(&events.pmus, &fake_calls, add_name, &names));
	assert_contains(buf_str(&names), " hardware/cycles");
	assert_null(strstr(buf_str(&names), " cache/"));
}

TEST(libpfms_modifiers_become_perfs)
{
	static const char *const cases[][2] = {
		{ "X:u:c=1", "u" }, { "X:k=0", "uh" },	     { "X:u=1:k=1", "uk" },
		{ "X.U=0", "kh" },  { "X:mh:excl=1", "He" }, { "X:MISS:c=1:i", "" },
		{ "X:u:k=0", "u" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_BUF struct buf modifiers = { 0 };

		assert_int_equal(event_model_modifiers(&modifiers, cases[i][0], &err), 0);
		assert_string_equal(buf_str(&modifiers), cases[i][1]);
	}
	assert_int_equal(event_model_modifiers(&(struct buf){ 0 }, "X:u=0:k=0", &err), -1);
	assert_int_equal(resolve("server", "cycles:u:k"), 0);
	assert_string_equal(buf_str(&events.all.at[0].modifiers), "ku");
#if defined(HAVE_LIBPFM) && defined(__x86_64__)
	assert_int_equal(resolve("server", "LONGEST_LAT_CACHE:MISS:u:c=1"), 0);
	assert_string_equal(buf_str(&events.all.at[0].modifiers), "u");
	assert_int_equal(events.all.at[0].encodings.at[0].config[0], 0x100412e);
#endif
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(encodings_are_perfs),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(lists_split_outside_slashes_and_braces),
		cmocka_unit_test(values_are_matched_by_id),
		cmocka_unit_test(a_refused_group_counts_singly_and_a_refused_event_is_an_obstacle),
		cmocka_unit_test(hybrid_machines_count_on_both_kinds_of_core),
		cmocka_unit_test(a_bus_is_opened_only_on_its_cpumask),
		cmocka_unit_test(counters_are_reopened_after_hotplug),
		cmocka_unit_test(a_cpu_that_goes_offline_as_it_is_opened_is_tried_again),
		cmocka_unit_test(old_kernels_and_odd_pmus_get_a_second_try),
		cmocka_unit_test(only_what_opens_is_listed),
		cmocka_unit_test(libpfms_modifiers_become_perfs),
	};

	return cmocka_run_group_tests(tests, NULL, tear_down);
}
