#include "report/notes.h"

#include <inttypes.h>

#include "lib/human.h"

const struct note_help note_helps[] = {
	{ "counters-off",
	  "kernel.sched_schedstats was 0, which is the kernel's default. Only rq_cpu_time, "
	  "run_delay and pcount count then; the other counters are absent. Record as root, or run "
	  "'sysctl kernel.sched_schedstats=1' first." },
	{ "counters-partial",
	  "kernel.sched_schedstats was 0 for part of the run, so the counters that it stops are "
	  "lower bounds. Either the recorder saw it off, or sched_count is clearly below pcount + "
	  "sched_goidle. A short gap between two samples can hide." },
	{ "domains-rebuilt",
	  "The kernel rebuilt a partition's domains, which zeroes their counters. Hotplug, a "
	  "change of cpuset partitions and suspend all do that. The interval gives the new domains "
	  "their counts since the rebuild, as lower bounds, and is left out of ratios and rates. "
	  "CPU counters stay exact." },
	{ "cpu-added", "A CPU came online. The interval in which it did gives no counts for it, so "
		       "sums over it are lower bounds." },
	{ "cpu-removed", "A CPU went offline. The interval in which it did gives no counts for it, "
			 "so sums over it are lower bounds." },
	{ "no-domains", "These CPUs have no scheduler domains, so the balancer never moves tasks "
			"to or from them. The usual causes are isolcpus=, an isolated or one-CPU "
			"cpuset partition, and a machine with one CPU. A recording says which." },
	{ "names-guessed", "Versions 15 and 16 do not name their domains, and this input has no "
			   "topology, so the names come from the masks and carry a '?'. Give "
			   "--names, innermost first, for the longest chain." },
	{ "since-boot", "One snapshot alone is read as the counts since boot. A 32-bit counter may "
			"have wrapped, or been zeroed or stopped, so it is a lower bound and has "
			"no ratios. Give two snapshots for exact counts." },
	{ "truncated",
	  "The input is cut short or damaged. What was whole before that point is used." },
	{ "skipped-lines", "Lines that are no part of a snapshot, such as prompts, dates and "
			   "prose, were passed over." },
	{ "no-final-newline",
	  "The text ends in a live counter with no newline after it. That is harmless if it was "
	  "pasted whole, but 'head -c' or a full disk would have cut digits off the same way." },
	{ "vendor-layout", "The columns were read in another version's order than the file names: "
			   "because of --layout, or because version 16 with 16 CPU fields is "
			   "openEuler's, which keeps the order of version 15." },
	{ "extra-counters",
	  "The kernel prints more counters than its version has. They are kept as extra1, extra2 "
	  "and so on; where CPU lines have them too, a domain's are domain_extra1 in --fields. "
	  "Their width is unknown, so one that falls is taken to have wrapped." },
	{ "counters-fell", "A CPU counter went down within a recording, as a torn read on a 32-bit "
			   "kernel can make it. That interval gives no counts for the CPU." },
	{ "imbalance-jump", "An imbalance sum grew by 2^31 or more in one interval. An unsigned "
			    "subtraction in the kernel's calculate_imbalance() does that in a "
			    "single call, so the sum's size means nothing." },
	{ "empty-window", "The run has no time in it: one sample of a recording, or two within one "
			  "jiffy. Without time there are no rates." },
	{ "sched-ext", "A BPF scheduler was loaded. The tasks that it owns never meet the fair "
		       "balancer, so balancer counters say nothing about them, and findings about "
		       "the balancer are not made." },
	{ "workload-failed", "The recorded command did not exit with status 0. 'diff' leaves such "
			     "a run out if its side has others." },
	{ "interrupted",
	  "The recorder was told to stop before its command or its -d had ended. The counts are "
	  "exact for the time that it ran; 'diff' leaves such a run out if its side has others." },
	{ "several-runs", "The input holds several runs, and the last is shown. --run N picks "
			  "another; 'diff' uses them all." },
	{ "threads-sampled",
	  "Threads are read at each sample. One that starts and exits between two samples is "
	  "missed, as is what any thread does between its last sample and its exit. With very many "
	  "threads, a sample reads as many as its time allows and the next goes on from there." },
	{ "event-unavailable", "This machine or user could not count an event, so its column is "
			       "absent. The message gives the cause and the remedy." },
	{ "event-not-counted",
	  "An event had no counter for some interval on these CPUs: others held them all, or the "
	  "CPU was offline. Its sums are lower bounds, or absent if it never counted." },
	{ "event-multiplexed", "More events were asked for than the PMU has counters, so they took "
			       "turns. Each interval's count is scaled up by the time missed; text "
			       "shows the share of time counted in brackets." },
	{ "noise-unknown", "With one run a side, a change cannot be told from noise. Record "
			   "several with 'record -r N' or '-a'." },
	{ "too-few-runs", "With so few runs, no difference could be shown beyond noise however "
			  "large it was. The message says how many are needed." },
	{ "threshold-untested",
	  "A --fail-on threshold needs a verdict, and its row has none: there are too few runs, or "
	  "some lack an exact value. The exit status is then 0." },
	{ "runs-left-out", "Runs that failed, or whose recording was cut short, are left out of a "
			   "side that has sound ones." },
	{ "mixed-runs",
	  "The runs of one side differ in a setting, so their spread is more than noise." },
	{ "lengths-differ",
	  "The sides ran for different times, so the text shows amounts per second; --per run "
	  "shows totals. Without HZ there are no rates, and totals mislead." },
};
const size_t nr_note_helps = ARRAY_SIZE(note_helps);

static void note_counting(struct notes *notes, const struct view *view)
{
	const uint64_t intervals = window_cell(&view->window, CELL_INTERVALS);
	const uint64_t off = window_cell(&view->window, CELL_OFF);

	if (view->account->since_boot)
		notes_add(notes, "since-boot", NULL,
			  "One snapshot: these are counts since boot. The 32-bit ones may have "
			  "wrapped, so they are lower bounds.");
	else if (!intervals)
		notes_add(notes, "empty-window", NULL,
			  "The run has only one sample, and so no counts.");
	else if (!window_cell(&view->window, CELL_ELAPSED))
		notes_add(notes, "empty-window", NULL,
			  "No jiffy passed between the snapshots, so there are no rates.");

	if (off && off == intervals)
		notes_add(notes, "counters-off", NULL,
			  "kernel.sched_schedstats was 0: only run time, waiting and slices were "
			  "counted. For the balancer and wake-ups, record as root or run 'sysctl "
			  "kernel.sched_schedstats=1'.");
	else if (off || window_cell(&view->window, CELL_PARTIAL))
		notes_add(notes, "counters-partial", NULL,
			  "kernel.sched_schedstats was 0 for part of the run, so balancer and "
			  "wake-up counts are lower bounds.");
	if (window_cell(&view->window, CELL_SCHED_EXT))
		notes_add(notes, "sched-ext", NULL,
			  "A sched_ext scheduler was loaded: the fair balancer is not in charge of "
			  "its tasks.");
}

static void note_history(struct notes *notes, const struct view *view)
{
	static const struct {
		const char *code, *message;
	} stories[NR_HISTORY_COUNTERS] = {
		[HISTORY_REBUILT] = { "domains-rebuilt",
				      "had the domains rebuilt, which zeroes the balancer's "
				      "counters: those marked >= are lower bounds." },
		[HISTORY_ADDED] = { "cpu-added", "came online, with no counts for that interval." },
		[HISTORY_REMOVED] = { "cpu-removed",
				      "went offline, with no counts for that interval." },
		[HISTORY_UNLISTED] = { "truncated", "had no lines in some snapshots, so sums are "
						    "lower bounds." },
		[HISTORY_FELL] = { "counters-fell",
				   "had a counter go down, with no counts for that interval." },
		[HISTORY_IMBALANCE_JUMPED] = { "imbalance-jump", "had an imbalance sum jump by "
								 "2^31, so ignore its size." },
	};
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (enum history_counter what = 0; what < NR_HISTORY_COUNTERS; what++) {
		view_history(view, what, &cpus);
		if (!cpuset_empty(&cpus))
			notes_add(notes, stories[what].code, &cpus, "%s", stories[what].message);
	}
	if (cpuset_empty(&view->account->unseen) || !view_lacks_cpus(view, NULL))
		return;
	/* perf keeps to the CPUs that were online when it started. */
	view_history(view, HISTORY_REBUILT, &cpus);
	if (view->account->info->kind == INPUT_PERF && !cpuset_empty(&cpus))
		notes_add(notes, "cpu-added", &view->account->unseen,
			  "came online, or was left out with -C: perf has no records, so sums are "
			  "lower bounds.");
	else
		notes_add(notes, "truncated", &view->account->unseen,
			  "had no lines in the input, though the masks say otherwise, so sums are "
			  "lower bounds.");
}

static void note_events(struct notes *notes, const struct view *view)
{
	const struct run_info *info = view->account->info;
	const struct scope total = view_total(view);
	AUTO_BUF struct buf missed = { 0 }, shared = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (size_t i = 0; i < run_events(info)->len; i++) {
		const char *name = run_events(info)->at[i].name;
		struct tally all = { 0 };
		const struct value count = columns_value(view->columns, name, &total);

		window_tally(&view->window, GROUP_EVENTS + i, EVENT_COUNT,
			     run_events(info)->at[i].pmu ? NULL : view->cpus.at, view->cpus.len,
			     &all);
		if (all.gaps)
			buf_printf(&missed, "%s%s", missed.len ? ", " : "", name);
		if (count.missed > 0)
			buf_printf(&shared, "%s%s %s", shared.len ? ", " : "", name,
				   human_percent(100 * (1 - count.missed)).text);
		for (size_t j = 0; all.gaps && j < view->cpus.len; j++) {
			struct tally one = { 0 };

			window_tally(&view->window, GROUP_EVENTS + i, EVENT_COUNT,
				     &view->cpus.at[j], 1, &one);
			if (one.gaps)
				cpuset_add(&cpus, view->cpus.at[j]);
		}
	}
	if (missed.len) {
		notes_add(notes, "event-not-counted", NULL,
			  "Not counted for part or all of the run: %s.", buf_str(&missed));
		cpuset_copy(&vec_last(notes)->cpus, &cpus);
	}
	if (shared.len)
		notes_add(notes, "event-multiplexed", NULL,
			  "Events shared the PMU, and are scaled up from the time that they "
			  "counted: %s.",
			  buf_str(&shared));
}

static void note_shape(struct notes *notes, const struct view *view)
{
	const struct account *account = view->account;
	AUTO_CPUSET struct cpuset cpus = { 0 };

	view_cpus_in_state(view, CPU_NO_DOMAINS, &cpus);
	if (!cpuset_empty(&cpus))
		notes_add(notes, "no-domains", &cpus, "%s no domains, and so no load balancing.",
			  cpuset_count(&cpus) == 1 ? "has" : "have");
	for (uint32_t id = 0; id < account->levels.len; id++) {
		if (account->levels.at[id].origin == NAME_GUESSED) {
			notes_add(notes, "names-guessed", NULL,
				  "Level names with a ? are guessed from the masks; --names sets "
				  "them.");
			break;
		}
	}
	if (account->layout != account->version)
		notes_add(notes, "vendor-layout", NULL,
			  "The input says version %u, and is read with the columns of version %u.",
			  account->version, account->layout);
	if (account->cpu_extras || account->domain_extras)
		notes_add(notes, "extra-counters", NULL,
			  "Extra counters: %zu on CPU lines and %zu on domain lines. --all shows "
			  "them, from extra1.%s",
			  account->cpu_extras, account->domain_extras,
			  window_cell(&view->window, CELL_EXTRA_FELL)
				  ? " Some went down, which is read as a wrap."
				  : "");
}

static void note_threads(struct notes *notes, const struct view *view)
{
	const struct run_info *info = view->account->info;
	AUTO_BUF struct buf more = { 0 };
	struct tally ran = { 0 };

	if (!run_has_threads(info)) {
		notes_add(notes, "threads-sampled", NULL,
			  "This input has no threads: 'record' samples those of its command, or of "
			  "-p PID.");
		return;
	}
	window_tally(&view->window, GROUP_THREAD, CPU_RQ_CPU_TIME, NULL, 0, &ran);
	if (info->outcome.cpu_ns > ran.seen + ran.seen / 20 && !info->pid)
		buf_printf(
			&more,
			" The samples saw %s of the command's %s on CPUs; a smaller -I sees more.",
			human_time((double)ran.seen).text,
			human_time((double)info->outcome.cpu_ns).text);
	if (window_cell(&view->window, CELL_THREADS_BEHIND))
		buf_puts(&more, " There were too many to read them all at every sample.");
	notes_add(notes, "threads-sampled", NULL,
		  "Sampling misses threads shorter than an interval, and the last moments of those "
		  "that exit.%s",
		  buf_str(&more));
}

void notes_gather(struct notes *notes, const struct view *view)
{
	const struct run_info *info = view->account->info;

	note_counting(notes, view);
	note_history(notes, view);
	if (info->outcome.interrupted)
		notes_add(notes, "interrupted", NULL, "A signal ended the run early.");
	if (info->outcome.has_status && info->outcome.status)
		notes_add(notes, "workload-failed", NULL, "The command ended with status %d.",
			  info->outcome.status);
	vec_for_each(note, &info->notes)
		notes_copy(notes, note);
	note_events(notes, view);
	note_shape(notes, view);
	if (view->query->by == BY_THREAD)
		note_threads(notes, view);
}
