#include "schedstats/show_report.h"

#include "report/findings/check.h"
#include "report/findings/rule.h"
#include "report/sources/cgroups.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"
#include "schedstats/output.h"

static bool names_code(const struct strings *lists, const char *code)
{
	vec_for_each(list, lists) {
		for (struct substr rest = substr_of(*list); rest.len;) {
			const struct substr word = substr_cut(&rest, ',');

			if (substr_is(word, code) || substr_is(word, "any"))
				return true;
		}
	}
	return false;
}

int check_finding_code(struct substr word, const char *what, struct error *err)
{
	AUTO_FREE char *code = substr_dup(word);
	struct nearest nearest = { code };

	nearest_offer(&nearest, "any");
	list_for_each(rule, rules)
		nearest_offer(&nearest, rule->code);
	return streq(nearest.best, code) ? 0 : nearest_error(&nearest, what, err);
}

int check_fail_on(const struct options *options)
{
	struct error err;

	vec_for_each(list, &options->fail_on)
		for (struct substr rest = substr_of(*list); rest.len;)
			if (check_finding_code(substr_cut(&rest, ','), "finding for --fail-on",
					       &err) < 0)
				return fail(EXIT_USAGE, &err);
	return EXIT_OK;
}

/* Says which of the named findings the input lacks the data for. False if that is all of them. */
static bool can_find_any(const struct options *options, const struct account *account)
{
	const struct rule_data has = { account_is_traced(account),
				       !schedstat_state(account)->absent,
				       run_has_threads(account->info), cgroups_seen(account) };
	bool can = false;

	list_for_each(rule, rules) {
		if (!names_code(&options->fail_on, rule->code))
			continue;
		can |= !rule_lacks(rule, has);
		if (rule_lacks(rule, has) && !names_code(&options->fail_on, "any"))
			complain("--fail-on: %s needs %s, which %s lacks", rule->code,
				 rule_lacks(rule, has), account->info->label);
	}
	return can;
}

/* A check that could not have failed must not pass. */
static int judge(const struct options *options, const struct report *report)
{
	int status = EXIT_OK;

	if (options->fail_on.len && !can_check_window(report->view)) {
		complain("--fail-on: %s is too short, or has no clock, so there can be no findings",
			 report->analysis->info.label);
		return EXIT_FAILED;
	}
	if (options->fail_on.len && !can_find_any(options, report->view->account))
		return EXIT_FAILED;
	vec_for_each(finding, &report->findings) {
		if (names_code(&options->fail_on, finding->code)) {
			complain("--fail-on: found %s", finding->code);
			status = EXIT_THRESHOLD;
		}
	}
	return status;
}

int show_report(const struct options *options, const struct collector *collector, int fd)
{
	AUTO_VIEW struct view view = { 0 };
	int status = load_view(collector, &view);
	struct report report;
	struct output output;

	if (status != EXIT_OK)
		return status;
	report_open(&report, collector->kept, &view);
	output_open(&output, options, fd);
	options->format->print_report(&output.printer, &report);

	for (size_t i = 0; options->format->lacks_notes && i < report.notes.len; i++)
		complain("note: %s", report.notes.at[i].message);
	status = output_close(&output, EXIT_OK);
	status = status == EXIT_OK ? judge(options, &report) : status;
	report_close(&report);
	return status;
}
