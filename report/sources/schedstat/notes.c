#include "report/sources/schedstat/notes.h"

#include "report/sources/trace/book.h"

const struct note_help schedstat_note_helps[] = {
	{ "counters-off",
	  "kernel.sched_schedstats was 0, which is the kernel's default. Only rq_cpu_time, "
	  "run_delay and pcount count then; the other counters are absent. Record as root, or run "
	  "'sysctl kernel.sched_schedstats=1' first." },
	{ "no-schedstat",
	  "The run was recorded without /proc/schedstat, so it has no counters of the balancer, "
	  "and none of a CPU's run time, run_delay or wake-ups. "
	  "Without a trace, a CPU's WAITED is estimated from its threads. The tree is what sysfs "
	  "says of the "
	  "hardware, less the isolated CPUs; "
	  "it does not show other cpuset partitions, or more than one NUMA level." },
	{ "counters-partial",
	  "kernel.sched_schedstats was 0 for part of the run, so the counters that it stops are "
	  "lower bounds. Either the recorder saw it off, or sched_count is clearly below pcount + "
	  "sched_goidle. A short time off between two samples can be missed." },
	{ "domains-rebuilt",
	  "The kernel rebuilt a partition's domains, which zeroes their counters. Hotplug, a "
	  "change of cpuset partitions and suspend all do that. For that interval the new domains "
	  "have their counts since the rebuild, as lower bounds, and it is left out of ratios and "
	  "rates. CPU counters stay exact." },
	{ "cpu-added", "A CPU came online. The interval in which it did gives no counts for it, so "
		       "sums over it are lower bounds." },
	{ "cpu-removed", "A CPU went offline. The interval in which it did gives no counts for it, "
			 "so sums over it are lower bounds." },
	{ "vendor-layout",
	  "The columns are in another version's order than the file names, or may be. Either "
	  "--layout says so, or the kernel is patched: version 16 with 13 or 16 CPU fields has the "
	  "task stealing patch, which keeps the order of version 15." },
	{ "extra-counters",
	  "The kernel prints more counters than its version has. They are kept as extra1, extra2 "
	  "and so on; where CPU lines have them too, a domain's are domain_extra1 in --fields. "
	  "Their width is unknown, so one that falls is taken to have wrapped." },
	{ "counters-fell", "A counter went down within a recording, as a torn read on a 32-bit "
			   "kernel can make it. That interval gives no counts for the CPU." },
	{ "imbalance-jump", "An imbalance sum grew by 2^31 or more in one interval. An unsigned "
			    "subtraction in the kernel's calculate_imbalance() does that in a "
			    "single call, so the sum's size means nothing." },
	{ "sched-ext",
	  "A BPF scheduler was loaded. The fair balancer never moves its tasks, so balancer "
	  "counters say nothing about them, and findings about the balancer are not made. A "
	  "partial one (switch_all is 0) has only the tasks that chose SCHED_EXT, and those "
	  "findings are still made." },
	{ 0 },
};

static void note_counting(const struct selection *selection, struct notes *notes)
{
	const struct schedstat_state *state = schedstat_state(selection->account);
	const uint64_t off = window_cell(selection->window, state->off_cell);

	if (off && off == window_cell(selection->window, CELL_INTERVALS))
		notes_add(notes, "counters-off", NULL,
			  "kernel.sched_schedstats was 0: only run time, waiting and slices were "
			  "counted. For the balancer and wake-ups, record as root or run 'sysctl "
			  "kernel.sched_schedstats=1'.");
	else if (off || window_cell(selection->window, state->partly_off_cell))
		notes_add(notes, "counters-partial", NULL,
			  "kernel.sched_schedstats was 0 for part of the run, so balancer and "
			  "wake-up counts are lower bounds.");
	if (window_cell(selection->window, state->sched_ext_cell))
		notes_add(notes, "sched-ext", NULL,
			  "A sched_ext scheduler was loaded: the fair balancer is not in charge of "
			  "its tasks.");
	else if (window_cell(selection->window, state->partial_ext_cell))
		notes_add(notes, "sched-ext", NULL,
			  "A partial sched_ext scheduler was loaded: it has the SCHED_EXT tasks, "
			  "and the fair balancer the rest.");
}

static void find_incident_cpus(const struct selection *selection, enum incident incident,
			       struct cpuset *cpus)
{
	cpuset_clear(cpus);
	selection_add_cpus_with_counts(
		selection, schedstat_state(selection->account)->incident_group, incident, cpus);
}

static void note_incidents(const struct selection *selection, struct notes *notes)
{
	static const struct {
		const char *code, *message;
	} texts[NR_INCIDENTS] = {
		[INCIDENT_REBUILT] = { "domains-rebuilt",
				       "had the domains rebuilt, which zeroes the balancer's "
				       "counters: those marked >= are lower bounds." },
		[INCIDENT_ADDED] = { "cpu-added",
				     "came online, with no counts for that interval." },
		[INCIDENT_REMOVED] = { "cpu-removed",
				       "went offline, with no counts for that interval." },
		[INCIDENT_UNLISTED] = { "truncated", "had no lines in some snapshots, so sums are "
						     "lower bounds." },
		[INCIDENT_FELL] = { "counters-fell",
				    "had a counter go down, with no counts for that interval." },
		[INCIDENT_IMBALANCE_JUMPED] = { "imbalance-jump", "had an imbalance sum jump by "
								  "2^31, so ignore its size." },
	};
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (enum incident incident = 0; incident < NR_INCIDENTS; incident++) {
		find_incident_cpus(selection, incident, &cpus);
		if (!cpuset_empty(&cpus))
			notes_add(notes, texts[incident].code, &cpus, "%s",
				  texts[incident].message);
	}
}

static void note_never_listed(const struct selection *selection, struct notes *notes)
{
	const struct hierarchy *hierarchy = &selection->account->hierarchy;
	AUTO_CPUSET struct cpuset rebuilt = { 0 };

	if (cpuset_empty(&hierarchy->never_listed) ||
	    !hierarchy_lacks_cpus(hierarchy, selection->filter, NULL))
		return;
	/* perf records only the CPUs that were online when it started. */
	find_incident_cpus(selection, INCIDENT_REBUILT, &rebuilt);
	if (selection->account->info->kind == INPUT_PERF && !cpuset_empty(&rebuilt))
		notes_add(notes, "cpu-added", &hierarchy->never_listed,
			  "came online, or was left out with -C: perf has no records, so sums are "
			  "lower bounds.");
	else
		notes_add(notes, "truncated", &hierarchy->never_listed,
			  "had no lines in the input, though the masks say otherwise, so sums are "
			  "lower bounds.");
}

void schedstat_note_gaps(const struct selection *selection, struct notes *notes)
{
	if (schedstat_state(selection->account)->absent)
		notes_add(notes, "no-schedstat", NULL,
			  "Recorded without /proc/schedstat: the tree is from sysfs, and there are "
			  "no balancer counters.%s",
			  account_is_traced(selection->account)
				  ? ""
				  : " ~ marks estimates from the threads.");
	note_counting(selection, notes);
	note_incidents(selection, notes);
	note_never_listed(selection, notes);
}

void schedstat_note_format(const struct selection *selection, struct notes *notes)
{
	const struct schedstat_state *state = schedstat_state(selection->account);

	if (state->layout != state->version)
		notes_add(notes, "vendor-layout", NULL,
			  "The input says version %u, and is read with the columns of version %u.",
			  state->version, state->layout);
	if (state->layout_in_doubt)
		notes_add(notes, "vendor-layout", NULL,
			  "This patched kernel says version %u, but may keep an older order of "
			  "columns, with busy and idle swapped. If it is older than Linux 6.10, "
			  "give --layout 15.",
			  state->version);
	if (state->cpu_extras || state->domain_extras)
		notes_add(notes, "extra-counters", NULL,
			  "Extra counters: %zu on CPU lines and %zu on domain lines. --all shows "
			  "them, from extra1.%s",
			  state->cpu_extras, state->domain_extras,
			  window_cell(selection->window, state->extra_fell_cell)
				  ? " Some went down, which is read as a wrap."
				  : "");
}
