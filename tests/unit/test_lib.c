#include "lib/cpuset.h"
#include "lib/human.h"
#include "lib/map.h"
#include "report/format/protobuf.h"
#include "tests/unit/unit.h"

static void assert_list(const struct cpuset *set, const char *expected)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_put_list(&list, set);
	assert_string_equal(buf_str(&list), expected);
}

TEST(masks_are_read_from_the_most_significant_group)
{
	static const char *const cases[][2] = {
		{ "03", "0-1" },
		{ "00,00000003", "0-1" },
		{ "e3f", "0-5,9-11" },
		{ "80000000,00000000,80000000,00000000", "63,127" },
		{ "1,ffffffff,ffffffff,ffffffff,fffffffe", "1-128" },
	};
	static const char *const bad[] = { "", ",", "3,", "1,2", "123456789", "0x3", "1;00000000" };
	AUTO_CPUSET struct cpuset set = { 0 };
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(cpuset_parse_mask(&set, substr_of(cases[i][0]), &err), 0);
		assert_list(&set, cases[i][1]);
	}
	array_for_each(mask, bad)
		assert_int_equal(cpuset_parse_mask(&set, substr_of(*mask), &err), -1);
}

TEST(sets_that_have_lost_their_top_word_are_still_equal)
{
	AUTO_CPUSET struct cpuset a = { 0 }, b = { 0 }, high = { 0 };
	struct error err;

	cpuset_parse_list(&a, substr_of("3,1,200-300"), &err);
	cpuset_parse_list(&b, substr_of("1,3"), &err);
	cpuset_parse_list(&high, substr_of("64-16383"), &err);
	assert_true(cpuset_subset(&b, &a) && !cpuset_subset(&a, &b));
	cpuset_remove(&a, &high);
	assert_true(cpuset_equal(&a, &b));
	assert_int_equal(cpuset_last(&a), 3);
	assert_int_equal(cpuset_parse_list(&a, substr_of("16384"), &err), -1);
}

TEST(a_long_list_is_cut_between_ranges)
{
	AUTO_CPUSET struct cpuset set = { 0 };
	AUTO_BUF struct buf text = { 0 };

	for (uint32_t cpu = 100; cpu < 200; cpu += 2)
		cpuset_add(&set, cpu);
	cpuset_put_short(&text, &set, 12);
	assert_string_equal(buf_str(&text), "100,102,...");
}

TEST(rounding_never_says_none_or_all)
{
	assert_string_equal(human_percent(0.001).text, "<0.1%");
	assert_string_equal(human_percent(99.999).text, "99.9%");
	assert_string_equal(human_percent(100).text, "100%");
	assert_string_equal(human_time(999999).text, "1.00 ms");
	assert_string_equal(human_time(13.544e9).text, "13.54 s");
	assert_string_equal(human_real(999999.9).text, "1.00M");
	assert_string_equal(human_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(unsafe_bytes_are_escaped)
{
	AUTO_BUF struct buf text = { 0 };

	/* ESC, a C1 control, an overlong slash and a cut character; the accent is harmless. */
	text_put_safe(&text, "\033\xc2\x9b\xc0\xaf\xc3\xa9\xe2\x82", false);
	assert_string_equal(buf_str(&text), "\\x1b\\xc2\\x9b\\xc0\\xaf\xc3\xa9\\xe2\\x82");
}

TEST(every_unprintable_byte_is_found_at_every_place)
{
	AUTO_BUF struct buf safe = { 0 };

	for (int byte = 1; byte <= UINT8_MAX; byte++) {
		for (size_t place = 0; place < 17; place++) {
			char text[] = " ~ ~ ~ ~ ~ ~ ~ ~ ";

			text[place] = (char)byte;
			safe.len = 0;
			text_put_safe(&safe, text, false);
			assert_int_equal(safe.len, byte >= ' ' && byte <= '~' ? 17 : 20);
		}
	}
}

TEST(a_map_keeps_every_key_as_it_grows)
{
	AUTO_MAP struct map map = { 0 };

	for (uint64_t i = 0; i < 5000; i++)
		map_put(&map, i << 40, i + 1);
	for (uint64_t i = 0; i < 5000; i++)
		assert_int_equal(map_get(&map, i << 40), i + 1);
	assert_int_equal(map_get(&map, 1), 0);
}

TEST(a_packet_has_the_bytes_that_perfetto_loads)
{
	static const char expected[] =
		"\x0a\x0e\x40\xe8\x07\x50\x01\x5a\x07\x48\x04\x58\x03\xf0\x01\x2a";
	AUTO_BUF struct buf trace = { 0 }, packet = { 0 }, event = { 0 };

	pb_number(&event, 9, 4);
	pb_number(&event, 11, 3);
	pb_number(&event, 30, 42);
	pb_number(&packet, 8, 1000);
	pb_number(&packet, 10, 1);
	pb_message(&packet, 11, &event);
	pb_message(&trace, 1, &packet);
	assert_int_equal(trace.len, sizeof(expected) - 1);
	assert_memory_equal(trace.at, expected, trace.len);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(masks_are_read_from_the_most_significant_group),
		cmocka_unit_test(sets_that_have_lost_their_top_word_are_still_equal),
		cmocka_unit_test(a_long_list_is_cut_between_ranges),
		cmocka_unit_test(rounding_never_says_none_or_all),
		cmocka_unit_test(unsafe_bytes_are_escaped),
		cmocka_unit_test(every_unprintable_byte_is_found_at_every_place),
		cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
		cmocka_unit_test(a_packet_has_the_bytes_that_perfetto_loads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
