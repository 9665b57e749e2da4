#include "schedstats/live.h"

#include "parse/sources/events.h"
#include "report/metrics/columns.h"

static int check_columns(const struct options *options, const struct machine *machine,
			 struct error *err)
{
	struct run_info info = { 0 };

	struct columns columns;
	int status = 0;

	machine_describe(machine, &info);
	columns_init_for_run(&columns, &info);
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

int live_open(struct machine *machine, const struct options *options, struct error *err)
{
	const struct capture_request request = {
		.sysroot = options->sysroot,
		.event_lists = options->events.at,
		.nr_event_lists = options->events.len,
		.threads = !options->no_threads && (options->nr_args || options->pid),
		.pid = (uint32_t)options->pid,
		.interval_ns = options->interval_ms * NS_PER_MS,
	};

	if (machine_open(machine, &request, err) < 0)
		return -1;
	machine->bad_request = (options->events.len || options->query.metrics.len) &&
			       check_columns(options, machine, err) < 0;
	return machine->bad_request ? -1 : 0;
}
