/* `report --json` and `topology --json`. docs/json.md is the contract. */
#include "report/format/json_writer.h"
#include "report/format/value_text.h"
#include "report/report.h"

struct writer {
	struct json json;
	const struct view *view;
	bool with_rows;
};

static bool belongs(const struct column *column, const struct scope *scope,
		    enum counter_owner owner)
{
	const unsigned uses = column->expr->owners;

	if (!column_exists(column))
		return false;
	if (scope->kind == SCOPE_MEMBER)
		return column->kind == COLUMN_COUNTER
			       ? column->expr->counter.group ==
						 schedstat_state(scope->account)->runtime_group &&
					 uses == OF_CPU
			       : column_value(column, scope).kind != VALUE_ABSENT;
	if (column->kind == COLUMN_USER)
		return owner == OF_CPU || uses & owner;
	return owner == OF_DOMAIN ? uses & OF_DOMAIN : uses == owner;
}

/* In a row that says it is complete, no number may be a lower bound. */
static void put_columns(struct writer *w, const char *key, unsigned kinds,
			const struct scope *scope, enum counter_owner owner, bool complete)
{
	json_object(&w->json, key);
	vec_for_each(entry, &w->view->columns->all) {
		const struct column *column = *entry;
		struct value value;

		if (!(kinds >> column->kind & 1) || !belongs(column, scope, owner))
			continue;
		value = column_value(column, scope);
		json_value(&w->json, column->name,
			   complete && value.bound && column->kind != COLUMN_EVENT
				   ? (struct value){ 0 }
				   : value);
	}
	json_end(&w->json);
}

static void put_events(struct writer *w, const struct scope *scope, enum counter_owner owner)
{
	bool complete = true;

	put_columns(w, "events", 1 << COLUMN_EVENT, scope, owner, false);
	vec_for_each(column, &w->view->columns->all)
		if ((*column)->kind == COLUMN_EVENT && belongs(*column, scope, owner))
			complete &= !column_value(*column, scope).bound;
	json_bool(&w->json, "events_complete", complete);
}

static void put_row_as(struct writer *w, const struct scope *scope, enum counter_owner owner,
		       bool complete)
{
	if (!w->with_rows)
		return;
	json_bool(&w->json, "complete", complete);
	put_columns(w, "counters", 1 << COLUMN_COUNTER, scope, owner, complete);
	put_columns(w, "metrics", 1 << COLUMN_METRIC | 1 << COLUMN_COVERAGE | 1 << COLUMN_USER,
		    scope, owner, complete);
	if (owner == OF_CPU && scope->kind != SCOPE_MEMBER &&
	    run_events(w->view->account->info)->len)
		put_events(w, scope, owner);
}

static void put_row(struct writer *w, const struct scope *scope, enum counter_owner owner)
{
	put_row_as(w, scope, owner, w->with_rows && scope_complete(scope, owner));
}

static void put_levels(struct writer *w)
{
	AUTO_TABLE struct table table = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };

	table_levels(&table, w->view);
	json_array(&w->json, "levels");
	vec_for_each(row, &table.rows) {
		const struct level *level = &w->view->account->levels.at[row->scope.level];

		view_level_cpus(w->view, row->scope.level, &cpus);
		json_object(&w->json, NULL);
		json_string(&w->json, "name", level->name);
		json_string(&w->json, "name_source", name_origin_names[level->origin]);
		json_cpus(&w->json, "cpus", &cpus);
		put_row(w, &row->scope, OF_DOMAIN);
		json_end(&w->json);
	}
	json_end(&w->json);
}

/* Sets each CPU's entry of `parents` to its innermost domain's id plus one. */
static void put_domains(struct writer *w, uint32_t *parents)
{
	AUTO_TABLE struct table table = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };

	table_tree(&table, w->view, 0);
	json_array(&w->json, "domains");
	vec_for_each(row, &table.rows) {
		if (row->kind != ROW_DOMAIN)
			continue;
		for (uint32_t i = 0; i < row->scope.nr_cpus; i++)
			parents[row->scope.cpus[i]] = row->id + 1;
		scope_cpuset(&row->scope, &cpus);
		json_object(&w->json, NULL);
		json_count(&w->json, "id", row->id);
		json_count_if(&w->json, "parent", row->parent != NO_ROW, row->parent);
		json_string(&w->json, "level", w->view->account->levels.at[row->scope.level].name);
		json_cpus(&w->json, "span", &row->span->cpus);
		json_cpus(&w->json, "cpus", &cpus);
		put_row(w, &row->scope, OF_DOMAIN);
		if (w->with_rows) {
			json_object(&w->json, "cpu_total");
			put_row(w, &row->scope, OF_CPU);
			json_end(&w->json);
		}
		json_end(&w->json);
	}
	json_end(&w->json);
}

static void put_cpu_domains(struct writer *w, const struct scope *cpu)
{
	const struct account *account = w->view->account;

	json_array(&w->json, "domains");
	for (uint32_t i = 0; i < account->levels.len; i++) {
		const struct scope scope = scope_at_level(cpu, account->levels.order[i]);
		const struct span *span =
			hierarchy_span(&account->hierarchy, cpu->cpus[0], scope.level);

		if (!view_shows_level(w->view, scope.level) ||
		    !(w->with_rows ? view_cpu_has_level(w->view, cpu->cpus[0], scope.level)
				   : span != NULL))
			continue;
		json_object(&w->json, NULL);
		json_string(&w->json, "level", account->levels.at[scope.level].name);
		json_cpus(&w->json, "span", span ? &span->cpus : NULL);
		put_row(w, &scope, OF_DOMAIN);
		json_end(&w->json);
	}
	json_end(&w->json);
}

static void put_hierarchy(struct writer *w)
{
	AUTO_FREE uint32_t *parents =
		xcalloc(w->view->account->hierarchy.cpus.len, sizeof(*parents));
	AUTO_TABLE struct table table = { 0 };
	AUTO_CPUSET struct cpuset holes = { 0 };

	put_levels(w);
	put_domains(w, parents);
	table_cpus(&table, w->view);
	json_array(&w->json, "cpus");
	vec_for_each(row, &table.rows) {
		const uint32_t cpu = row->scope.cpus[0];

		json_object(&w->json, NULL);
		json_count(&w->json, "cpu", cpu);
		json_count_if(&w->json, "parent", parents[cpu], parents[cpu] - 1);
		json_string(&w->json, "state", cpu_state_names[row_cpu(row)->state]);
		json_string(&w->json, "reason", row_cpu(row)->reason);
		put_row(w, &row->scope, OF_CPU);
		put_cpu_domains(w, &row->scope);
		json_end(&w->json);
	}
	json_end(&w->json);
	view_cpus_in_state(w->view, CPU_ABSENT, &holes);
	json_cpus(&w->json, "absent_cpus", &holes);
}

static struct value seconds_of(const struct writer *w, uint64_t elapsed)
{
	return w->view->account->timed ? value_real((double)elapsed / NS_PER_SECOND)
				       : (struct value){ 0 };
}

static void put_moment(struct writer *w, const char *key, const struct moment *moment)
{
	const enum clock_kind clock = shown_clock(w->view);
	AUTO_BUF struct buf time = { 0 };

	json_object(&w->json, key);
	json_count(&w->json, "jiffies", moment->jiffies);
	json_value(&w->json, "seconds", seconds_of(w, moment->elapsed));
	put_full_time(&time, clock, moment);
	json_string(&w->json, "time", clock ? buf_str(&time) : NULL);
	json_count_if(&w->json, "wall_ns", clock, moment->clocks[CLOCK_KIND_WALL]);
	json_count_if(&w->json, "monotonic_ns", clock, moment->clocks[CLOCK_KIND_MONOTONIC]);
	json_count_if(&w->json, "boottime_ns", clock, moment->clocks[CLOCK_KIND_BOOTTIME]);
	json_end(&w->json);
}

static void put_elapsed(struct writer *w, const struct moment *start, const struct moment *end)
{
	const struct account *account = w->view->account;

	json_object(&w->json, "elapsed");
	json_count_if(&w->json, "jiffies", !account->since_boot || account->timed,
		      end->jiffies - start->jiffies);
	json_value(&w->json, "seconds", seconds_of(w, end->elapsed - start->elapsed));
	json_end(&w->json);
}

static void put_findings(struct writer *w, const struct findings *findings)
{
	AUTO_BUF struct buf message = { 0 };

	json_array(&w->json, "findings");
	vec_for_each(finding, findings) {
		message.len = 0;
		finding_put_message(&message, finding, w->view);
		json_object(&w->json, NULL);
		json_string(&w->json, "code", finding->code);
		json_cpus(&w->json, "cpus", &finding->cpus);
		json_string(&w->json, "message", buf_str(&message));
		json_count(&w->json, "stake_ns", (uint64_t)MIN(finding->stake_ns, 0x1p63));
		json_array(&w->json, "tids");
		for (size_t i = 0; i < finding->nr_tids; i++)
			json_count(&w->json, NULL, finding->tids[i]);
		json_end(&w->json);
		json_bool(&w->json, "burst", finding->is_burst);
		put_moment(w, "start", &finding->start);
		put_moment(w, "end", &finding->end);
		json_end(&w->json);
	}
	json_end(&w->json);
}

static void put_intervals(struct writer *w, const struct intervals *intervals)
{
	const struct levels *levels = &w->view->account->levels;

	json_array(&w->json, "intervals");
	vec_for_each(interval, intervals) {
		json_object(&w->json, NULL);
		put_moment(w, "start", &interval->start);
		put_moment(w, "end", &interval->end);
		put_elapsed(w, &interval->start, &interval->end);
		put_row_as(w, &(struct scope){ .stored = interval->total.values }, OF_CPU,
			   interval->total.complete);
		json_array(&w->json, "levels");
		for (uint32_t i = 0; i < levels->len; i++) {
			const uint32_t id = levels->order[i];

			if (id >= interval->levels.len || !view_shows_level(w->view, id))
				continue;
			json_object(&w->json, NULL);
			json_string(&w->json, "name", levels->at[id].name);
			put_row_as(w, &(struct scope){ .stored = interval->levels.at[id].values },
				   OF_DOMAIN, interval->levels.at[id].complete);
			json_end(&w->json);
		}
		json_end(&w->json);
		json_end(&w->json);
	}
	json_end(&w->json);
}

static void put_threads(struct writer *w)
{
	AUTO_TABLE struct table table = { 0 };

	table_threads(&table, w->view);
	json_array(&w->json, "threads");
	vec_for_each(row, &table.rows) {
		const struct thread_reading *thread = row_thread(row);

		json_object(&w->json, NULL);
		json_count(&w->json, "tid", thread->tid);
		json_count(&w->json, "pid", thread->pid);
		json_string(&w->json, "name", thread->name);
		json_cpus(&w->json, "allowed", &thread->allowed->cpus);
		json_bool(&w->json, "exited", thread->gone);
		put_row(w, &row->scope, OF_CPU);
		json_end(&w->json);
	}
	json_end(&w->json);
}

static void put_pmus(struct writer *w)
{
	const struct run_info *info = w->view->account->info;
	AUTO_TABLE struct table table = { 0 };

	json_array(&w->json, "event_info");
	vec_for_each(event, run_events(info)) {
		json_object(&w->json, NULL);
		json_string(&w->json, "name", event->name);
		json_string(&w->json, "pmu", event->pmu);
		json_string(&w->json, "unit", event->unit);
		json_value(&w->json, "scale", value_real(event->scale));
		json_end(&w->json);
	}
	json_end(&w->json);

	table_buses(&table, w->view);
	json_array(&w->json, "pmus");
	vec_for_each(row, &table.rows) {
		json_object(&w->json, NULL);
		json_string(&w->json, "scope", row->span ? "package" : "machine");
		json_cpus(&w->json, "cpus", row->span ? &row->span->cpus : NULL);
		put_events(w, &row->scope, OF_BUS);
		put_columns(w, "metrics",
			    1 << COLUMN_METRIC | 1 << COLUMN_COVERAGE | 1 << COLUMN_USER,
			    &row->scope, OF_BUS, true);
		json_end(&w->json);
	}
	json_end(&w->json);
}

static void put_preamble(struct writer *w, const struct report *report)
{
	const struct account *account = w->view->account;
	const struct run_info *info = account->info;
	const struct moment start = moment_of(w->view->window.from),
			    end = moment_of(w->view->window.to);

	json_count(&w->json, "schedstat_version", schedstat_state(account)->version);
	json_count(&w->json, "run", report->analysis->run);
	json_count(&w->json, "runs", report->analysis->runs);
	json_count(&w->json, "samples", account->samples);
	put_elapsed(w, &start, &end);
	put_moment(w, "start", &start);
	json_count_if(&w->json, "hz", account->hz, account->hz);
	json_string(&w->json, "hostname", info->hostname);
	json_string(&w->json, "kernel", info->kernel);
	json_string(&w->json, "cmdline", info->cmdline);
	json_string(&w->json, "boot_id", info->boot_id);
	json_array(&w->json, "command");
	vec_for_each(word, &info->command)
		json_string(&w->json, NULL, *word);
	json_end(&w->json);
	json_count_if(&w->json, "exit_status", info->outcome.has_status,
		      (uint64_t)info->outcome.status);
	json_notes(&w->json, &report->notes);
	put_findings(w, &report->findings);
}

void print_json(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	const struct scope total = view_total(view);
	struct writer w = { .view = view, .with_rows = true };

	json_begin(&w.json, printer, "report");
	put_preamble(&w, report);
	json_object(&w.json, "total");
	put_row(&w, &total, OF_CPU);
	json_end(&w.json);
	put_hierarchy(&w);
	if (run_events(view->account->info)->len)
		put_pmus(&w);
	if (view->query->by == BY_TIME)
		put_intervals(&w, &report->analysis->intervals);
	if (view->query->by == BY_THREAD)
		put_threads(&w);
	json_end(&w.json);
}

void print_topology_json(struct printer *printer, const struct report *report)
{
	struct writer w = { .view = report->view };

	json_begin(&w.json, printer, "topology");
	put_preamble(&w, report);
	put_hierarchy(&w);
	json_end(&w.json);
}
