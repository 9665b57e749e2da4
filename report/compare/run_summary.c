#include "report/compare/run_summary.h"

#include "report/compare/level_tunables.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"
#include "report/tables/table.h"

/* As "CPUs 0-7 in domains of 2, 4, 8; none for CPU 7". Names are left out: they may be guesses. */
static void put_topology(struct buf *out, const struct view *view)
{
	const struct account *account = view->account;
	AUTO_CPUSET struct cpuset cpus = { 0 };

	cpuset_copy(&cpus, &account->hierarchy.listed);
	cpuset_put_phrase(out, &cpus);
	for (uint32_t i = 0, shown = 0; i < account->levels.len; i++) {
		uint32_t widest = 0;

		vec_for_each(domain, &account->hierarchy.domains)
			if (domain->level == account->levels.order[i])
				widest = MAX(widest, domain->span->count);
		if (widest)
			buf_printf(out, "%s%u", shown++ ? ", " : " in domains of ", widest);
	}
	view_cpus_in_state(view, CPU_NO_DOMAINS, &cpus);
	if (!cpuset_empty(&cpus)) {
		buf_puts(out, "; no domains on ");
		cpuset_put_phrase(out, &cpus);
	}
}

/* Each slows the command by a different amount. */
static const char *tracing_of(const struct account *account)
{
	if (!account_is_traced(account))
		return "off";
	return trace_state(account)->wants_decisions ? "decisions" : "on";
}

/* Puts the kernel, the machine and the command before the settings that were recorded. */
static void describe(struct run_info *copy, const struct view *view)
{
	const struct run_info *info = view->account->info;
	AUTO_BUF struct buf command = { 0 }, topology = { 0 };
	AUTO_FREE char *version = xasprintf("%u", schedstat_state(view->account)->version);
	AUTO_FREE char *hz = info->hz ? xasprintf("%u", info->hz) : NULL;

	copy->label = xstrdup(info->label);
	run_info_put_command(&command, info);
	put_topology(&topology, view);

	const char *const facts[][2] = {
		{ "kernel", info->kernel },
		{ "kernel_build", info->kernel_build },
		{ "schedstat_version", schedstat_state(view->account)->absent ? "none" : version },
		{ "cmdline", info->cmdline },
		{ "hz", hz },
		{ "hostname", info->hostname },
		{ "topology", buf_str(&topology) },
		{ "command", info->command.len ? buf_str(&command) : NULL },
		{ "setup", info->cell.setup && !*info->cell.setup ? "none" : info->cell.setup },
		{ "trace", info->kind == INPUT_RECORDING ? tracing_of(view->account) : NULL },
	};
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (facts[i][1])
			run_info_add_setting(copy, facts[i][0], facts[i][1]);
	vec_for_each(score, &info->scores) {
		AUTO_FREE char *name = xasprintf("score %s", score->name);

		if (score->pattern)
			run_info_add_setting(copy, name, score->pattern);
		*vec_add(&copy->scores) =
			(struct score){ xstrdup(score->name), .found = score->found, score->value,
					score->unit };
	}
	copy_settings(copy, view->account);
	run_info_copy_cell(copy, &info->cell);
	copy->kind = info->kind;
	copy->outcome = info->outcome;
	copy->kernel = info->kernel ? xstrdup(info->kernel) : NULL;
}

bool run_succeeded(const struct account *account)
{
	const struct run_info *info = account->info;

	return account->samples > 1 && !info->truncated && !info->outcome.status &&
	       !info->outcome.interrupted && !run_info_missing_score(info) &&
	       !notes_have(&info->notes, SETTING_CHANGED_NOTE);
}

/* The run may be freed before its summary, which therefore has columns of its own. */
static void copy_columns(struct columns *columns, const struct view *view)
{
	struct error ignored; /* as it was for the run */

	columns_init(columns, view->account);
	vec_for_each(metric, &view->query->metrics)
		columns_define(columns, *metric, &ignored);
}

uint64_t run_summary_size(const struct account *account, const struct columns *columns)
{
	/* A column has names and an expression. Quoting can make a command four times as long. */
	enum { COLUMN_BYTES = 384, COPIES_OF_DETAILS = 8 };

	return columns->all.len *
		       (COLUMN_BYTES + 2 * sizeof(struct value) * (account->levels.len + 1)) +
	       COPIES_OF_DETAILS * account->info->detail_bytes;
}

void run_summary_make(struct run_summary *summary, const struct view *view)
{
	const struct selection selection = view_selection(view);
	const struct account *account = view->account;
	const struct scope total = view_total(view);
	AUTO_TABLE struct table levels = { 0 };

	*summary = (struct run_summary){
		.version = schedstat_state(account)->version,
		.cpus = (uint32_t)(size_t)cpuset_count(&account->hierarchy.listed),
		.start_wall_ns = moment_of(view->window.from).clocks[CLOCK_KIND_WALL],
		.is_traced = account_is_traced(account),
		.succeeded = run_succeeded(account),

		.total = columns_evaluate(view->columns, &total),
	};
	table_build(&levels, &level_table, view);
	vec_for_each(row, &levels.rows) {
		*vec_add(&summary->levels) = level_key_of(view, row->scope.level);
		*vec_add(&summary->level_values) = columns_evaluate(view->columns, &row->scope);
	}
	describe(&summary->info, view);
	run_values_list(&summary->run_values, &summary->info.scores, &selection, &total);
	copy_columns(&summary->columns, view);
}

void run_summary_free(struct run_summary *summary)
{
	vec_for_each(values, &summary->level_values)
		free(*values);
	vec_free(&summary->level_values);
	vec_free(&summary->levels);
	free(summary->total);
	vec_free(&summary->run_values);
	notes_free(&summary->notes);
	buf_free(&summary->variant_label);
	columns_free(&summary->columns);
	run_info_free(&summary->info);
}
