/* One JSON object. docs/reference/json.md is the contract. */
#include "report/format/format.h"
#include <math.h>

#include "parse/sources/events.h"
#include "report/format/json/diff.h"
#include "report/format/json/rows.h"
#include "report/sources/schedstat/book.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"
#include "report/tables/rows/level_settings.h"
#include "report/tables/table.h"
#include "report/waiting/breakdown.h"

#define MOST_BEHIND 100

static void put_parties(struct json *json, const char *key, const struct parties *parties)
{
	json_array(json, key);
	vec_for_each(party, parties) {
		json_object(json, NULL);
		json_string(json, "kind", party_kind_names[party->kind]);
		json_string(json, "name", party->name);
		if (party->kind == PARTY_THREAD)
			json_count(json, "tid", party->tid);
		if (party->kind == PARTY_THREAD || party->kind == PARTY_PROCESS)
			json_count_if(json, "pid", party->pid, party->pid);
		if (party->kind == PARTY_INTERRUPT)
			json_string(json, "description", party->description);
		else
			json_string(json, party->kind == PARTY_CGROUP ? "path" : "cgroup",
				    party->cgroup);
		json_count(json, party->kind == PARTY_INTERRUPT ? "count" : "ns",
			   (uint64_t)MIN(party->amount, 0x1p63));
		json_end(json);
	}
	json_end(json);
}

static void put_episodes(struct json *json, const struct view *view,
			 const struct episodes *episodes)
{
	json_array(json, "episodes");
	vec_for_each(episode, episodes) {
		json_object(json, NULL);
		json_moment(json, "start", view, &episode->start);
		json_moment(json, "end", view, &episode->end);
		json_count(json, "stake_ns", (uint64_t)MIN(episode->stake_ns, 0x1p63));
		json_end(json);
	}
	json_end(json);
}

static void put_findings(struct json *json, const struct report *report)
{
	static const char *const concerns[] = {
		[CONCERN_WORKLOAD] = "workload", [CONCERN_OTHERS] = "others"
	};
	AUTO_BUF struct buf message = { 0 };

	json_array(json, "findings");
	vec_for_each(finding, &report->findings) {
		message.len = 0;
		finding_put_message(&message, finding, report->view);
		json_object(json, NULL);
		json_string(json, "code", finding->code);
		json_cpus(json, "cpus", &finding->cpus);
		json_string(json, "message", buf_str(&message));
		json_count(json, "stake_ns", (uint64_t)MIN(finding->stake_ns, 0x1p63));
		json_string(json, "basis", basis_names[finding->basis]);
		put_parties(json, "victims", &finding->victims);
		put_parties(json, "culprits", &finding->culprits);
		json_bool(json, "burst", finding->is_burst);
		json_moment(json, "start", report->view, &finding->start);
		json_moment(json, "end", report->view, &finding->end);
		put_episodes(json, report->view, &finding->episodes);
		json_string(json, "concerns", concerns[finding->concern]);
		json_array(json, "commands");
		vec_for_each(command, &finding->remedy.commands)
			json_string(json, NULL, *command);
		json_end(json);
		json_end(json);
	}
	json_end(json);
}

static void put_waiting(struct json *json, const struct view *view)
{
	const struct selection selection = view_selection(view);
	struct breakdown breakdown;

	breakdown_make(&breakdown, &selection);
	json_object(json, "waiting");
	json_string(json, "of", breakdown.is_of_workload ? "workload" : "machine");
	json_count_if(json, "ns", breakdown.exists, breakdown.wait_ns);
	json_bool(json, "complete", breakdown.exists && !breakdown.is_bound);
	json_string(json, "basis", basis_names[breakdown.basis]);
	json_object(json, "causes");
	for (size_t cause = 0; cause < NR_CAUSES; cause++)
		json_count_if(json, wait_cause_names[cause], breakdown.exists,
			      breakdown.causes[cause]);
	json_end(json);
	breakdown.behind.all.len = MIN(breakdown.behind.all.len, MOST_BEHIND);
	put_parties(json, "behind", &breakdown.behind.all);
	json_bool(json, "behind_complete",
		  breakdown.exists && !breakdown.is_bound && !breakdown.unnamed_ns);
	json_end(json);
	breakdown_free(&breakdown);
}

static void put_verdict(struct json *json, const struct report *report)
{
	static const char *const kinds[WORKLOAD_UNKNOWN + 1] = {
		[WORKLOAD_DELAYED] = "delayed", [WORKLOAD_NOT_DELAYED] = "not-delayed"
	};
	const struct workload_verdict *verdict = &report->verdict;

	if (!cpuset_empty(&report->view->query->cpus))
		json_cpus(json, "quiet_cpus",
			  report->quiet.is_checked ? &report->quiet.cpus
						   : &(const struct cpuset){ 0 });
	if (verdict->kind == WORKLOAD_NONE)
		return;
	json_object(json, "workload");
	json_string(json, "name", verdict->name);
	json_count(json, "ran_ns", verdict->ran_ns);
	json_count(json, "wait_ns", verdict->wait_ns);
	json_count(json, "asleep_ns", verdict->asleep_ns);
	json_count_if(json, "longest_wait_ns", verdict->longest_ns, verdict->longest_ns);
	json_bool(json, "complete", !verdict->is_bound && !verdict->is_estimate);
	json_string(json, "verdict", kinds[verdict->kind]);
	json_end(json);
}

static void put_run(struct json *json, const struct report *report)
{
	const struct view *view = report->view;
	const struct account *account = view->account;
	const struct run_info *info = account->info;
	const struct moment start = moment_of(view->window.from), end = moment_of(view->window.to);

	json_count_if(json, "schedstat_version", schedstat_state(account)->version,
		      schedstat_state(account)->version);
	json_count(json, "run", report->analysis->run);
	json_count(json, "runs", report->analysis->runs);
	json_count(json, "samples", account->samples);
	json_duration(json, "elapsed", view, moment_since(&end, &start));
	json_moment(json, "start", view, &start);
	json_count_if(json, "hz", account->hz, account->hz);
	json_string(json, "hostname", info->hostname);
	json_string(json, "kernel", info->kernel);
	json_string(json, "cmdline", info->cmdline);
	json_string(json, "boot_id", info->boot_id);
	json_array(json, "command");
	vec_for_each(word, &info->command)
		json_string(json, NULL, *word);
	json_end(json);
	json_count_if(json, "exit_status", info->outcome.has_status,
		      (uint64_t)info->outcome.status);
	if (info->scores.len) {
		json_object(json, "scores");
		vec_for_each(score, &info->scores)
			json_value(json, score->name,
				   isnan(run_score(info, score)) ? (struct value){ 0 }
								 : value_real(score->value));
		json_end(json);
	}
	json_notes(json, &report->notes);
	put_findings(json, report);
}

static void put_table(struct json *json, const struct table_kind *kind, const struct view *view)
{
	AUTO_TABLE struct table table = { 0 };

	table_build(&table, kind, view);
	json_table(json, &table);
}

static void put_hierarchy(struct json *json, const struct view *view)
{
	AUTO_TABLE struct table tree = { 0 }, cpus = { 0 };
	AUTO_CPUSET struct cpuset absent = { 0 };

	put_table(json, &level_table, view);
	table_build(&tree, &domain_table, view);
	table_build(&cpus, &cpu_table, view);
	cpu_table_link(&cpus, &tree);
	json_table(json, &tree);
	json_table(json, &cpus);
	view_cpus_in_state(view, CPU_ABSENT, &absent);
	json_cpus(json, "absent_cpus", &absent);
	put_table(json, &level_settings_table, view);
}

static void put_events(struct json *json, const struct view *view)
{
	const struct event_infos *events = run_events(view->account->info);

	if (!events->len)
		return;
	json_array(json, "event_info");
	vec_for_each(event, events) {
		json_object(json, NULL);
		json_string(json, "name", event->name);
		json_string(json, "pmu", event->pmu);
		json_string(json, "unit", event->unit);
		json_value(json, "scale", value_real(event->scale));
		json_end(json);
	}
	json_end(json);
	put_table(json, &bus_table, view);
}

static void print_report(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	const struct scope total = view_total(view);
	struct json json;

	json_begin(&json, printer, "report");
	put_run(&json, report);
	put_verdict(&json, report);
	put_waiting(&json, view);
	json_object(&json, "total");
	json_values(&json, view, &total, OF_CPU);
	json_end(&json);
	put_hierarchy(&json, view);
	put_events(&json, view);
	if (view->query->by && !view->query->by->in_every_report)
		for (const struct table_kind *kind = view->query->by; kind;
		     kind = kind->followed_by)
			put_table(&json, kind, view);
	json_end(&json);
}

static void put_differences(struct json *json, const struct trees *trees)
{
	json_array(json, "differences");
	vec_for_each(difference, &trees->differences) {
		json_object(json, NULL);
		json_count(json, "tree", difference->tree);
		json_string(json, "change", tree_change_names[difference->change]);
		json_string(json, "level", difference->level);
		json_cpus(json, "cpus", &difference->cpus);
		json_string(json, "message", difference->message);
		json_end(json);
	}
	json_end(json);
}

static void print_topology(struct printer *printer, const struct trees *trees)
{
	struct json json;

	json_begin(&json, printer, "topology");
	put_run(&json, &trees->latest->report);
	put_hierarchy(&json, &trees->latest->view);
	if (trees->each.len > 1) {
		put_differences(&json, trees);
		json_array(&json, "trees");
		vec_for_each(tree, &trees->each) {
			json_object(&json, NULL);
			json_string(&json, "label", (*tree)->label);
			put_run(&json, &(*tree)->report);
			put_hierarchy(&json, &(*tree)->view);
			json_end(&json);
		}
		json_end(&json);
	}
	json_end(&json);
}

const struct format json_format = {
	.name = "json",
	.detail = DETAIL_EVERYTHING,
	.for_programs = true,
	.is_for_files = true,
	.print_report = print_report,
	.print_topology = print_topology,
	.print_diff = print_diff_json,
	.print_bench = print_bench_json,
};
