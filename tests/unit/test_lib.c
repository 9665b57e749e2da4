#include <unistd.h>

#include "lib/cpuset.h"
#include "lib/histogram.h"
#include "lib/human.h"
#include "lib/map.h"
#include "lib/spool.h"
#include "report/format/export/protobuf.h"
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

TEST(a_key_keeps_its_item_and_a_new_one_starts_from_zero)
{
	static const uint64_t keys[] = { 70, 0, 70, 5, 0, 70 };
	AUTO_MAP struct map map = { 0 };
	VEC(int) counts = { 0 };

	array_for_each(key, keys)
		(*vec_by_key(&counts, &map, *key))++;
	assert_int_equal(counts.len, 3);
	assert_memory_equal(counts.at, ((int[]){ 3, 2, 1 }), 3 * sizeof(int));
	vec_free(&counts);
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

TEST(a_removed_key_hides_no_other)
{
	enum { KEYS = 300 };
	AUTO_MAP struct map map = { 0 };
	unsigned short seed[3] = { 0 };
	size_t expected[KEYS] = { 0 };

	for (size_t step = 1; step < 5000; step++) {
		const size_t key = (size_t)nrand48(seed) % KEYS;

		expected[key] = step % 2 ? step : 0;
		if (expected[key])
			map_put(&map, key, step);
		else
			map_remove(&map, key);
		for (size_t other = 0; other < KEYS; other++)
			assert_int_equal(map_get(&map, other), expected[other]);
	}
}

/* Random bytes, so that they do not compress. */
static void make_record(struct buf *record, uint64_t number)
{
	unsigned short seed[3] = { 1, (unsigned short)number, 2 };

	record->len = 0;
	while (record->len < number * 7 % 1001)
		buf_putc(record, (char)(nrand48(seed) >> 8));
}

TEST(a_value_is_in_the_bucket_that_starts_at_or_below_it)
{
	for (uint32_t bucket = 0; bucket + 1 < NR_BUCKETS; bucket++) {
		const uint64_t start = bucket_start(bucket), next = bucket_start(bucket + 1);

		assert_int_equal(bucket_of(start), bucket);
		assert_int_equal(bucket_of(next - 1), bucket);
		assert_true(next - start == 1 || next - start <= start / 8);
	}
	assert_int_equal(bucket_of(UINT64_MAX), NR_BUCKETS - 1);
}

TEST(histograms_add_as_arrays_do_whether_sparse_or_dense)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (long one_in = 1; one_in < 200; one_in += 7) {
		AUTO_HISTOGRAM struct histogram sum = { 0 };
		uint64_t expected[NR_BUCKETS] = { 0 }, total = 0;

		for (int round = 0; round < 20; round++) {
			struct bucket_count counts[NR_BUCKETS];
			size_t len = 0;

			for (uint32_t bucket = (uint32_t)nrand48(seed) % 200;
			     bucket < 220 + 5U * round; bucket++) {
				if (nrand48(seed) % one_in)
					continue;
				counts[len++] = (struct bucket_count){ bucket, bucket + 1 };
				expected[bucket] += bucket + 1;
				total += bucket + 1;
			}
			histogram_add(&sum, counts, len, 0);
		}
		assert_int_equal(histogram_count(&sum), total);
		vec_for_each(entry, &sum) {
			assert_int_equal(entry->count, expected[entry->bucket]);
			assert_true(entry == sum.at || entry[-1].bucket < entry->bucket);
		}
	}
}

TEST(a_spool_gives_back_every_record_in_any_order)
{
	enum { RECORDS = 12007 };
	AUTO_BUF struct buf expected = { 0 };
	struct spool spool = { 0 };
	AUTO_SPOOL_READER struct spool_reader reader = { &spool };

	for (uint64_t i = 0; i < RECORDS; i++) {
		make_record(&expected, i);
		spool_add(&spool, expected.at, expected.len);
	}
	assert_true(spool.file_size && spool.plain_bytes);
	for (uint64_t i = 0; i < 2 * (uint64_t)RECORDS; i++) {
		const uint64_t number = i < RECORDS ? i : i * 2311 % RECORDS;
		const struct substr record = spool_read(&reader, number);

		make_record(&expected, number);
		assert_int_equal(record.len, expected.len);
		assert_int_equal((uintptr_t)record.at % sizeof(uint64_t), 0);
		assert_memory_equal(record.at, buf_str(&expected), record.len);
	}
	spool_free(&spool);
}

TEST(a_spool_that_forgets_stops_growing)
{
	enum { KEPT = 12007 };
	AUTO_BUF struct buf expected = { 0 };
	struct spool spool = { 0 };
	off_t size_of_kept = 0;

	for (uint64_t i = 0; i < 6 * (uint64_t)KEPT; i++) {
		AUTO_SPOOL_READER struct spool_reader reader = { &spool };
		const uint64_t oldest = minus_or_zero(i, KEPT);

		make_record(&expected, i % KEPT);
		spool_add(&spool, expected.at, expected.len);
		spool_forget(&spool, oldest);
		if (i == KEPT)
			size_of_kept = lseek(spool.fd, 0, SEEK_END);
		if (i < KEPT || i % 101)
			continue;
		assert_in_range(lseek(spool.fd, 0, SEEK_END), 1, 3 * size_of_kept);
		make_record(&expected, oldest % KEPT);
		assert_memory_equal(spool_read(&reader, oldest).at, buf_str(&expected),
				    expected.len);
	}
	spool_free(&spool);
}

TEST(wrapping_keeps_options_and_their_values_on_one_line)
{
	static const struct {
		size_t width;
		const char *first_line;
	} cases[] = {
		{ 40, "To zoom in, give: --from 1 --to 2 as" },
		{ 33, "To zoom in, give: --from 1 --to 2" },
		{ 32, "To zoom in, give:" },
		{ 27, "To zoom in, give:" },
		{ 24, "To zoom in, give:" },
		{ 12, "To zoom in," },
	};

	array_for_each(test, cases) {
		struct substr rest = substr_of("To zoom in, give: --from 1 --to 2 as flags");
		const struct substr line = text_wrap(&rest, test->width);

		assert_int_equal(line.len, strlen(test->first_line));
		assert_memory_equal(line.at, test->first_line, line.len);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_removed_key_hides_no_other),
		cmocka_unit_test(a_key_keeps_its_item_and_a_new_one_starts_from_zero),
		cmocka_unit_test(a_value_is_in_the_bucket_that_starts_at_or_below_it),
		cmocka_unit_test(histograms_add_as_arrays_do_whether_sparse_or_dense),
		cmocka_unit_test(a_spool_gives_back_every_record_in_any_order),
		cmocka_unit_test(a_spool_that_forgets_stops_growing),
		cmocka_unit_test(masks_are_read_from_the_most_significant_group),
		cmocka_unit_test(sets_that_have_lost_their_top_word_are_still_equal),
		cmocka_unit_test(a_long_list_is_cut_between_ranges),
		cmocka_unit_test(rounding_never_says_none_or_all),
		cmocka_unit_test(unsafe_bytes_are_escaped),
		cmocka_unit_test(wrapping_keeps_options_and_their_values_on_one_line),
		cmocka_unit_test(every_unprintable_byte_is_found_at_every_place),
		cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
		cmocka_unit_test(a_packet_has_the_bytes_that_perfetto_loads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
