#include "schedstats/live.h"

#include "parse/sources/events.h"
#include "report/metrics/columns.h"
#include "report/metrics/run_values.h"
#include "schedstats/capture/tunables.h"
#include "schedstats/output.h"

static int check_columns(const struct options *options, const struct machine *machine,
			 struct error *err)
{
	struct run_info info = { 0 };

	struct columns columns;
	int status = 0;

	machine_describe(machine, &info);
	vec_for_each(score, &options->scores)
		vec_add(&info.scores)->name = xstrndup(*score, strcspn(*score, "="));
	columns_init_for_run(&columns, &info);
	vec_for_each(score, &info.scores)
		if (columns_get(&columns, score->name) || is_run_value(score->name))
			status = error_set(err, "a score cannot be called '%s', as a field is",
					   score->name);
	vec_for_each(event, run_events(&info))
		if (columns_get(&columns, event->name)->kind != COLUMN_EVENT ||
		    streq(event->name, "seconds"))
			status = error_set(err, "an event cannot be called '%s', as a field is",
					   event->name);
	for (size_t i = 0; status == 0 && i < options->query.metrics.len; i++)
		status = columns_define(&columns, options->query.metrics.at[i], err);
	columns_free(&columns);
	run_info_free(&info);
	return status;
}

static const char *misuse(const struct options *options, const struct capture_request *request)
{
	if (request->pid && request->cgroup)
		return "-p and --cgroup each pick the workload: give one";
	if (request->pid && request->tasks == TASKS_NONE)
		return "-p samples threads, so it cannot go with --tasks none";
	if (request->tasks == TASKS_WORKLOAD && !options->nr_args && !request->pid &&
	    !request->cgroup)
		return "--tasks workload needs a workload: a command, -p or --cgroup";
	return NULL;
}

/* An error of the sysroot's is reported when the machine is opened. */
static void recover_settings(const char *sysroot)
{
	struct sysroot root;
	struct error err;
	int restored;

	if (sysroot_open(&root, sysroot, &err) < 0)
		return;
	restored = tunables_recover(&root, &err);
	if (restored)
		complain("%s",
			 restored < 0 ? err.text : "restored the settings that a bench had left");
	sysroot_close(&root);
}

int live_open(struct machine *machine, const struct options *options, struct error *err)
{
	const struct capture_request request = {
		.sysroot = options->sysroot,
		.event_lists = options->events.at,
		.nr_event_lists = options->events.len,
		.schedstat = schedstat_use_of(options),
		.tasks = options->sampled_tasks ? options->sampled_tasks : TASKS_ALL,
		.cgroup = options->query.threads.cgroup,
		.trace = options->trace,
		.domain_settings = true,
		.decisions = options->decisions,
		.has_command = options->nr_args,
		.pid = (uint32_t)options->pid,
		.interval_ns = options->interval_ms * NS_PER_MS,
	};

	machine->bad_request = misuse(options, &request);
	if (machine->bad_request)
		return error_set(err, "%s", misuse(options, &request));
	recover_settings(options->sysroot);
	if (machine_open(machine, &request, err) < 0)
		return -1;
	machine->bad_request =
		(options->events.len || options->scores.len || options->query.metrics.len) &&
		check_columns(options, machine, err) < 0;
	return machine->bad_request ? -1 : 0;
}
