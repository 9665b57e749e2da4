#include "report/notes.h"

#include "lib/human.h"
#include "report/findings/no_newidle.h"
#include "report/findings/wasted.h"
#include "report/hierarchy_notes.h"
#include "report/metrics/sources.h"
#include "report/sources/threads/threads.h"
#include "report/tables/table.h"
#include "report/tables/time_text.h"

/* Of the notes that belong to no source. */
static const struct note_help general_helps[] = {
	{ "no-domains", "These CPUs have no scheduler domains, so the balancer never moves tasks "
			"to or from them. The usual causes are isolcpus=, an isolated or one-CPU "
			"cpuset partition, and a machine with one CPU. A recording says which." },
	{ "domains-unknown",
	  "The input has no domain lines for these CPUs, and shows signs of a cut or a filter such "
	  "as grep. So nothing is said about whether they are balanced." },
	{ "capacity-unknown", "The recording is of an Arm machine with clusters, and was made "
			      "before capacities were recorded. If its cores differ, "
			      "'stuck-on-little' cannot be found in it." },
	{ "no-such-cpus",
	  "-C names CPUs that the input does not have. The numbers are of the others." },
	{ "no-timestamps", "The text was cut or filtered so that its snapshots have no 'timestamp' "
			   "line. The counts are exact, but the time between them is unknown." },
	{ "missing-level", "These CPUs lack a level that their neighbours have. The kernel drops a "
			   "domain of one CPU, so an offline or isolated sibling takes SMT away, "
			   "and hybrid cores differ by design. A missing outermost level is "
			   "unusual: those CPUs never pull from the far side." },
	{ "no-newidle", "A CPU that goes idle looks for work only at the levels that have "
			"SD_BALANCE_NEWIDLE, which "
			"relax_domain_level clears; and only if it expects to idle for longer than "
			"the search takes. "
			"Elsewhere, queued tasks wait for periodic balancing. The note rests on "
			"the flags where they "
			"were recorded, and else on a level that made no attempt in 200 chances." },
	{ WASTED_NOTE,
	  "wasted_ns is a quarter or more of the workload's waiting, or of all; and 50 ms or more. "
	  "With --decisions the note has the cause, unless the first finding does. Text shows it "
	  "as "
	  "WASTED." },
	{ "unjoined-cpus", "The domains form several trees, and no task is balanced from one to "
			   "another. Cpuset partitions do that, and so does a kernel that lacks "
			   "the top level. Only 'topology' makes this note." },
	{ "names-guessed", "Versions 15 and 16 do not name their domains, and this input has no "
			   "topology, so the names come from the masks and carry a '?'. Give "
			   "--names, innermost first, for the CPU with the most domains." },
	{ "since-boot", "One snapshot alone is read as the counts since boot. A 32-bit counter may "
			"have wrapped, or been zeroed or stopped, so it is a lower bound and has "
			"no ratios. Give two snapshots for exact counts." },
	{ "truncated", "The input is cut short or damaged. What is whole is used: a recording is "
		       "read on from its next sound frame." },
	{ "workload-only",
	  "With -p, --cgroup or --tasks workload, --by time sums the workload's threads. So does "
	  "the usual table of a run that has a workload. With --tasks all, -C, events, columns of "
	  "your own choice, --csv or --json, its rows are of the CPUs, whoever ran there." },
	{ "bad-lines",
	  "A line of the recording could not be read, and was skipped. The sums of its "
	  "source are then lower bounds. A bad line of /proc/schedstat costs its sample, "
	  "and one interval spans the gap." },
	{ "skipped-lines", "Lines that are no part of a snapshot, such as prompts, dates and "
			   "prose, were passed over." },
	{ "no-final-newline",
	  "The text ends in a live counter with no newline after it. That is harmless if it was "
	  "pasted whole, but 'head -c' or a full disk would have cut digits off the same way." },
	{ "empty-window", "The run has no time in it: one sample of a recording, or two within one "
			  "jiffy. Without time there are no rates." },
	{ "workload-failed", "The recorded command did not exit with status 0. 'diff' leaves such "
			     "a run out if its side has others." },
	{ "score-missing",
	  "No line of the command's output matched a --score, or its group was not one whole "
	  "number. 'diff' leaves such a run out if its side has others." },
	{ "score-units-differ",
	  "A score's pattern left out a unit that is not the same in every run, "
	  "or took a unit of time in only some. Put the unit within the group, and record again." },
	{ SETTING_CHANGED_NOTE,
	  "A setting of 'bench --set' no longer had its value when the run "
	  "ended, so the run counts as failed. CPU hotplug resets some, and so can a cpuset that "
	  "rebuilds the domains. Do such things in --setup, which comes before the settings." },
	{ "interrupted",
	  "The recorder was told to stop before its command or its -d had ended. The counts are "
	  "exact for the time that it ran; 'diff' leaves such a run out if its side has others." },
	{ "part-of-run", "--from and --to take in the last sample at or before the one, and the "
			 "first at or after the other. A score and the command's time are of the "
			 "whole run, so a part has neither." },
	{ "trimmed", "The recorder was given --keep, and has dropped the run's older samples. "
		     "Times from the start are from the first sample that is left." },
	{ "samples-unwritten",
	  "A recorder with --keep goes on when it cannot write, as on a full disk. Counters are "
	  "cumulative, so one long interval spans the gap; a trace's counts in it are lost." },
	{ "stopped", "A --stop-on test held, so the recorder took a few more samples and ended. "
		     "The message has the flags that show that moment." },
	{ "several-runs", "The input holds several runs. The one shown is the last, or the one "
			  "that has the wall time of --from. --run N picks "
			  "another; 'diff' compares them." },
	{ "noise-unknown", "With one run a side, a change cannot be told from noise. Record "
			   "several with 'record -r N' or '-a'." },
	{ "too-few-runs", "With so few runs, no difference could be shown beyond noise however "
			  "large it was. The message says how many are needed." },
	{ "rows-differ", "'bench -a' added a row under another setting. Each row's changes still "
			 "hold, but the rows cannot be compared with each other." },
	{ "rows-untested",
	  "Scores and the fields that you name are tested first, and get most of the "
	  "chance of a false alarm. The other rows get less, so they can need more runs." },
	{ "rows-inexact",
	  "A row is tested only if every run of both sides has an exact value for it. "
	  "A ratio has none in a run where its denominator is 0." },
	{ "threshold-untested",
	  "A --fail-on threshold needs a verdict, and its row has none: there are too few runs, or "
	  "some lack an exact value. The exit status is then 0, unless runs failed or were not "
	  "alike." },
	{ "runs-left-out", "Runs that failed, or whose recording was cut short, are left out of a "
			   "side that has good ones." },
	{ "sleep-as-waiting", "From Linux 6.12, a task that blocks can stay on its run queue "
			      "(delayed dequeue). If it is migrated then, the rest of its "
			      "sleep is booked as waiting. So run_delay can grow across that "
			      "version with no more real waiting." },
	{ "mixed-tracing",
	  "A trace times a wait from the wake-up to the switch. Without one, wait_ns rests on "
	  "run_delay, which has 0 for most waits that end at once." },
	{ "mixed-runs",
	  "--vs has pooled runs that differ in a setting, so their spread is more than noise." },
	{ "lengths-differ",
	  "The sides ran for different times, so the text shows amounts per second; --per run "
	  "shows totals. Without HZ there are no rates, and totals mislead." },
	{ 0 },
};

static void append_helps(struct note_helps *helps, const struct note_help *list)
{
	for (; list && list->code; list++)
		*vec_add(helps) = *list;
}

void notes_list_helps(struct note_helps *helps)
{
	list_for_each(source, source_analysers)
		append_helps(helps, source->note_helps);
	append_helps(helps, general_helps);
}

static void note_length(const struct view *view, struct notes *notes)
{
	if (view->account->since_boot)
		notes_add(notes, "since-boot", NULL,
			  "One snapshot: these are counts since boot. The 32-bit ones may have "
			  "wrapped, so they are lower bounds.");
	else if (!window_cell(&view->window, CELL_INTERVALS))
		notes_add(notes, "empty-window", NULL,
			  "The run has only one sample, and so no counts.");
	else if (view->account->lacks_timestamps)
		notes_add(notes, "no-timestamps", NULL,
			  "The snapshots have no timestamp lines, so there are no rates and no "
			  "findings.");
	else if (!window_cell(&view->window, CELL_ELAPSED))
		notes_add(notes, "empty-window", NULL,
			  "No jiffy passed between the snapshots, so there are no rates.");
}

static void note_part(const struct view *view, struct notes *notes)
{
	const struct run_part *part = &view->account->info->part;
	const struct moment start = moment_of(view->window.from), end = moment_of(view->window.to);
	AUTO_BUF struct buf span = { 0 };

	if (!part->is_cut)
		return;
	put_offset(&span, view->account, &start);
	buf_puts(&span, " to ");
	put_offset(&span, view->account, &end);
	notes_add(notes, "part-of-run", NULL, "This is from %s of a run of %s.%s", buf_str(&span),
		  human_time((double)part->whole_ns).text,
		  view->account->info->command.len
			  ? " A part has no score, and no time of the command."
			  : "");
}

static void note_input(const struct run_info *info, struct notes *notes)
{
	if (info->outcome.interrupted)
		notes_add(notes, "interrupted", NULL, "A signal ended the run early.");
	if (info->outcome.has_status && info->outcome.status)
		notes_add(notes, "workload-failed", NULL, "The command ended with status %d.",
			  info->outcome.status);
	vec_for_each(score, &info->scores)
		if (!score->found && info->outcome.has_status)
			notes_add(notes, "score-missing", NULL,
				  "The command printed no number for the score %s, so the run "
				  "counts as failed.",
				  score->name);
	vec_for_each(note, &info->notes)
		notes_copy(notes, note);
}

static void note_unknown_cpus(const struct view *view, struct notes *notes)
{
	AUTO_CPUSET struct cpuset unknown = { 0 }, known = { 0 };

	vec_for_each(cpu, &view->cpus)
		cpuset_add(&known, *cpu);
	cpuset_copy(&unknown, &view->query->cpus);
	cpuset_remove(&unknown, &known);
	if (!cpuset_empty(&unknown))
		notes_add(notes, "no-such-cpus", &unknown, "%s named by -C, but not in the input.",
			  cpuset_count(&unknown) == 1 ? "is" : "are");
}

static void note_capacity(const struct view *view, struct notes *notes)
{
	const struct run_info *info = view->account->info;
	const char *arch = info->arch;

	if (arch && (strstr(arch, "aarch64") || strstr(arch, "arm")) &&
	    view->account->levels.len > 1 && run_topology(info)->cpus.len &&
	    !run_topology(info)->most_capacity)
		notes_add(notes, "capacity-unknown", NULL,
			  "The recording has no CPU capacities, so it cannot show whether busy "
			  "tasks were on little cores.");
}

static void note_hierarchy(const struct view *view, struct notes *notes)
{
	const struct levels *levels = &view->account->levels;
	AUTO_CPUSET struct cpuset cpus = { 0 };
	bool guessed = false;

	view_cpus_in_state(view, CPU_NO_DOMAINS, &cpus);
	if (!cpuset_empty(&cpus))
		notes_add(notes, "no-domains", &cpus, "%s no domains, and so no load balancing.",
			  cpuset_count(&cpus) == 1 ? "has" : "have");
	view_cpus_in_state(view, CPU_DOMAINS_UNKNOWN, &cpus);
	if (!cpuset_empty(&cpus))
		notes_add(notes, "domains-unknown", &cpus,
			  "%s no domain lines in the input, which may be cut or filtered, so the "
			  "domains are unknown.",
			  cpuset_count(&cpus) == 1 ? "has" : "have");
	note_missing_levels(view, true, notes);
	note_capacity(view, notes);
	for (uint32_t id = 0; id < levels->len; id++)
		guessed |= levels->at[id].origin == NAME_GUESSED;
	if (guessed)
		notes_add(notes, "names-guessed", NULL,
			  "Level names with a ? are guessed from the masks; --names sets them.");
}

static void note_sources(const struct selection *selection, enum note_topic topic,
			 struct notes *notes)
{
	list_for_each(source, source_analysers)
		if (source->add_notes[topic])
			source->add_notes[topic](selection, notes);
}

static void note_table(const struct view *view, struct notes *notes)
{
	const struct selection selection = view_selection(view);
	const struct table_kind *table = view->query->by;
	const char *cgroup = selection_workload_cgroup(&selection);

	if (table && table->for_workload && view_times_workload(view)) {
		notes_add(
			notes, "workload-only", NULL, "Each row sums the threads of %s%s.",
			cgroup ? cgroup : "the workload",
			cpuset_empty(&view->query->cpus)
				? ""
				: " that were on those CPUs at its end, wherever they ran before");
		table = table->for_workload;
	} else if (table && table->for_workload && selection_has_workload(&selection) &&
		   !selection.all_tasks && run_has_threads(view->account->info)) {
		notes_add(notes, "workload-only", NULL,
			  "Each row is of all tasks; --tasks workload gives the workload's.");
	}
	if (table && table->add_notes)
		table->add_notes(&selection, notes);
}

void notes_gather(struct notes *notes, const struct view *view)
{
	const struct selection selection = view_selection(view);

	note_length(view, notes);
	note_part(view, notes);
	note_unknown_cpus(view, notes);
	note_sources(&selection, NOTES_GAPS, notes);
	note_input(view->account->info, notes);
	note_sources(&selection, NOTES_ESTIMATES, notes);
	note_no_newidle(view, notes);
	note_hierarchy(view, notes);
	note_sources(&selection, NOTES_FORMAT, notes);
	note_table(view, notes);
}
