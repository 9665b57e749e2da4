#include <inttypes.h>

#include "parse/recording/read.h"
#include "parse/recording/write.h"
#include "report/analysis.h"
#include "report/services.h"
#include "tests/unit/unit.h"

struct host {
	struct query query;
	struct collector collector;
	struct span_table spans;
	struct sample sample;
	struct decoder *decoder;
	struct cells mark;
	struct service_totals totals;
};

static void add_sample(struct host *host, uint64_t seconds, const char *cgroups, const char *tasks)
{
	struct account *account = &host->collector.current->account;
	AUTO_BUF struct buf text = { 0 };
	struct error err;

	buf_printf(&text, "{\"type\":\"sample\",\"monotonic_ns\":\"%" PRIu64 "\"}\n",
		   (seconds + 1) * NS_PER_SECOND);
	recording_put_data(&text, "/proc/schedstat",
			   substr_of("version 17\ntimestamp 1\ncpu0 0 0 0 0 0 0 0 0 0\n"));
	recording_put_data(&text, "cgroups", substr_of(cgroups));
	recording_put_data(&text, "tasks", substr_of(tasks));
	assert_int_equal(decoder_frame(host->decoder, substr_of_buf(&text), &err), 0);
	if (seconds)
		service_totals_add(
			&host->totals, account,
			&(struct window){ &account->ledger, &host->mark, &account->ledger.cells });
	cells_copy(&host->mark, &account->ledger.cells);
}

TEST(a_service_keeps_its_place_until_its_cgroup_has_been_gone_for_ten_minutes)
{
	struct host host = { .collector = { .query = &host.query, .logs_each_thread = true } };
	struct error err;

	collector_init(&host.collector);
	host.decoder = decoder_new(
		"test", &(struct reader){ &host.collector.sink, &host.spans, &host.sample });
	assert_int_equal(
		decoder_frame(host.decoder,
			      substr_of("{\"type\":\"run\",\"format\":1,\"tasks\":\"all\"}\n"),
			      &err),
		0);
	add_sample(&host, 0, "0 - - - - - - - - -\t/idle\n0 - - - - - - - - -\t/job\n", "");
	add_sample(&host, 1, "",
		   "7 7 5 10 30 1 S 0 1 0 0 - 0\t/idle\ta\ta\n"
		   "8 8 5 10 20 1 S 0 1 0 0 - 0\t/job\tb\tb\n");
	add_sample(&host, 2, "gone\t/job\n", "gone 8\n");
	add_sample(&host, 599, "", "");
	assert_int_equal(host.totals.services.len, 2);
	add_sample(&host, 603, "", "");
	assert_int_equal(host.totals.services.len, 1);
	assert_string_equal(host.totals.services.at[0].name, "/idle");
	assert_int_equal(host.totals.services.at[0].sums[SERVICE_RAN_NS], 10);

	decoder_free(host.decoder);
	collector_free(&host.collector);
	sample_free(&host.sample);
	span_table_free(&host.spans);
	vec_free(&host.mark);
	service_totals_free(&host.totals);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_service_keeps_its_place_until_its_cgroup_has_been_gone_for_ten_minutes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
