#include "schedstats/run_browser.h"

#include <signal.h>
#include <unistd.h>

#include "schedstats/capture/file_access.h"
#include "schedstats/output.h"

struct options options_for_workload(const struct options *options,
				    const struct thread_query *workload)
{
	struct options copy = *options;

	copy.query.threads = *workload;
	copy.query.threads.cgroup = workload->cgroup ? xstrdup(workload->cgroup) : NULL;
	return copy;
}

int run_browser(const struct options *options, struct tui_setup *setup, struct machine *machine)
{
	struct error err;
	int ended;

	setup->given_workload = &options->query.threads;
	setup->give_to_user = file_give_to_user;
	setup->color = use_color(options, STDOUT_FILENO);
	setup->ascii = use_ascii(options);
	setup->mouse = !options->no_mouse;
	ended = tui_run(setup, &err);
	if (machine)
		machine_close(machine);
	/* Whoever sent the signal expects to see us die of it. */
	if (ended > 0) {
		signal(ended, SIG_DFL);
		raise(ended);
	}
	return ended < 0 ? fail(EXIT_FAILED, &err) : EXIT_OK;
}
