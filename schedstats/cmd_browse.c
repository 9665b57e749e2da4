

#include "schedstats/commands.h"
#include "schedstats/run_browser.h"

static struct collector browsable(const struct options *options)
{
	struct collector collector = collector_for(options);

	collector.timeline = TIMELINE_COARSEN;
	collector.find_bursts = true;
	return collector;
}

/* A query that does not fit the run is a usage error. Print it before ncurses takes the screen. */
static int check_query(const struct collector *collector)
{
	AUTO_VIEW struct view view = { 0 };

	return collector->kept ? load_view(collector, &view) : EXIT_OK;
}

int cmd_browse(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector one = browsable(options);
	struct collector sides[] = { collector_for(options), browsable(options) };
	AUTO_NAMES struct names labels = { 0 };
	struct tui_setup setup = { 0 };
	struct error err;
	int status;

	if (options->nr_args > ARRAY_SIZE(sides)) {
		complain("browse takes one run, or two to compare; join snapshots with cat");
		return EXIT_USAGE;
	}
	status = side_labels(options, options->args, options->nr_args, &labels);
	if (status == EXIT_OK && tui_check_terminal(&err) < 0)
		status = fail(EXIT_FAILED, &err);
	if (status == EXIT_OK)
		status = options->nr_args == 2 ? load_sides(&loader, options->args, 2, sides, &one)
					       : load_inputs(&loader, &one);
	if (status == EXIT_OK)
		status = check_query(one.kept ? &one : &sides[1]);
	if (status == EXIT_OK)
		status = check_query(&sides[0]);
	if (status == EXIT_OK) {
		setup.analysis = one.kept ? one.kept : sides[1].kept;
		setup.base = sides[0].kept;
		setup.label = labels.len ? *vec_last(&labels) : DEFAULT_FILE;
		setup.base_label = labels.len ? labels.at[0] : NULL;
		status = run_browser(options, &setup, NULL);
	}
	array_for_each(side, sides)
		collector_free(side);
	return status;
}
