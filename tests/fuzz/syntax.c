/* What users type and sysfs holds: events, formats, formulas, lists and thresholds. */
#include "parse/arguments/event_syntax.h"
#include "parse/arguments/time_range.h"
#include "parse/score/reading.h"
#include "report/compare/thresholds.h"
#include "tests/fuzz/harness.h"

/* A list that parses must print as one that parses to the same set. */
static void round_trip_cpus(struct substr text)
{
	AUTO_CPUSET struct cpuset set = { 0 }, again = { 0 };
	AUTO_BUF struct buf list = { 0 };
	struct error err;

	if (cpuset_parse_list(&set, text, &err) < 0 && cpuset_parse_mask(&set, text, &err) < 0)
		return;
	cpuset_put_list(&list, &set);
	if (cpuset_parse_list(&again, substr_of_buf(&list), &err) < 0 ||
	    !cpuset_equal(&set, &again))
		abort();
}

/* The text is a command's output. The patterns are fixed, since TRE is not ours to test. */
static void read_scores(const char *output)
{
	static const char *const definitions[] = { "a=(\\d+)", "b=:\\n(.*) s", "c=[\\d\\s.]+" };

	array_for_each(definition, definitions) {
		struct score score = { 0 };
		struct score_rule rule;
		struct error err;

		if (score_rule_compile(&rule, *definition, &err) < 0)
			abort();
		score_rule_read(&rule, substr_of(output), strlen(output) % 2 ? "." : ",", &score,
				&err);
		score_rule_free(&rule);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	struct comparison comparison = { 0 };
	struct event_specs specs = { 0 };
	struct sort_keys keys = { 0 };
	struct event_format format;
	struct columns columns;
	struct time_point point;
	struct error err;

	round_trip_cpus(substr_of(text));
	event_specs_parse(&specs, text, &err);
	event_specs_free(&specs);
	event_format_parse(&format, substr_of(text), &err);
	comparison_add_thresholds(&comparison, text, &err);
	comparison_free(&comparison);
	columns_init_for_manual(&columns);
	columns_define(&columns, text, &err);
	columns_parse_sort(&columns, text, &keys, &err);
	vec_free(&keys);
	columns_free(&columns);
	read_scores(text);
	time_point_parse(text, &point);
	return 0;
}
