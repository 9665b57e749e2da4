#include "report/waiting/waiting.h"

#include "parse/sources/schedstat.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"
#include "report/waiting/stages.h"

/* A CPU's counters, in the order of a thread's. */
enum { WAIT_NS, SLICES, CAUSES, NR_COUNTERS = CAUSES + NR_CAUSES };
/* For each CPU, the intervals in which a thread's wait there was open, or was booked late. */
enum { WAITS_OPEN, WAITS_LATE, NR_WAIT_INCIDENTS };

const char *const basis_names[] = { "measured", "inferred", "unknown" };

struct state {
	uint32_t group, incident_group;
	struct counter counters[NR_THREAD_COUNTERS];
	struct split split;
};

static void free_state(void *state)
{
	split_free(&((struct state *)state)->split);
}

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, free_state);

static const struct state *state_of(const struct account *account)
{
	return attachments_peek(&account->sources, &in_account);
}

enum basis waiting_basis(const struct account *account)
{
	if (trace_state(account)->has_causes)
		return BASIS_MEASURED;
	return run_tasks(account->info)->set ? BASIS_INFERRED : BASIS_UNKNOWN;
}

const struct counter *waiting_counters(const struct account *account)
{
	return state_of(account)->counters;
}

void waiting_visit_parts(const struct selection *selection, wait_visitor *visit, void *context)
{
	wait_log_visit(&state_of(selection->account)->split.log, selection->window,
		       selection->filter, PARTS_WAITED, visit, context);
}

void waiting_visit_runs(const struct selection *selection, const struct cpuset *cpus,
			wait_visitor *visit, void *context)
{
	wait_log_visit(&state_of(selection->account)->split.log, selection->window, cpus, PARTS_RAN,
		       visit, context);
}

void waiting_visit_thread_parts(const struct account *account, const struct window *window,
				wait_visitor *visit, void *context)
{
	wait_log_visit(&state_of(account)->split.log, window, &(const struct cpuset){ 0 },
		       PARTS_OF_THREADS, visit, context);
}

void waiting_visit_interval(const struct account *account, uint64_t interval, enum part_kind kind,
			    wait_visitor *visit, void *context)
{
	uint64_t from[] = { [CELL_INTERVALS] = interval },
		 to[] = { [CELL_INTERVALS] = interval + 1 };
	const struct window window = { &account->ledger, &(struct cells){ from, ARRAY_SIZE(from) },
				       &(struct cells){ to, ARRAY_SIZE(to) } };

	wait_log_visit(&state_of(account)->split.log, &window, &(const struct cpuset){ 0 }, kind,
		       visit, context);
}

bool waiting_may_be_displaced(const struct account *account, const struct window *window,
			      uint32_t cpu)
{
	struct counter_sum sum = { 0 };

	for (size_t incident = 0; incident < NR_WAIT_INCIDENTS; incident++)
		window_sum(window, state_of(account)->incident_group, incident, &cpu, 1, &sum);
	return sum.total;
}

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);
	struct counter *counters = state->counters;

	(void)first;
	account_add_log(account, &state->split.log.intervals);
	state->group = ledger_add_group(&account->ledger, NR_COUNTERS);
	state->incident_group = ledger_add_group(&account->ledger, NR_WAIT_INCIDENTS);
	for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
		counters[i] = schedstat_cpu_counter(account, i);
	for (uint32_t i = 0; i < NR_COUNTERS; i++)
		counters[THREAD_WAIT_NS + i] = (struct counter){
			OF_CPU, (uint16_t)state->group, (uint8_t)i,
			.is_estimate = i >= CAUSES && waiting_basis(account) == BASIS_INFERRED,
			.is_estimate_for_cpus =
				schedstat_state(account)->absent && !account_is_traced(account)
		};
	counters[THREAD_CAUSES + CAUSE_QUOTA].is_estimate &= !account_is_traced(account);
	counters[THREAD_WAITS] = trace_counter(account, TRACE_WAITS);
	counters[THREAD_WASTED_NS] = trace_counter(account, TRACE_WASTED_NS);
}

/* Threads and CPUs are read at different moments, so inferred parts are scaled to the CPU's sum. */
static void book_cpu(struct account *account, struct state *state, uint32_t number)
{
	struct split_cpu *cpu = &state->split.cpus.at[number];
	const uint64_t elapsed = state->split.interval->elapsed, unsampled_ns = split_cpu_rest(cpu);
	uint64_t *sums =
		cpu->is_bound ? ledger_book_bound(&account->ledger, state->group, number, elapsed)
			      : ledger_book_exact(&account->ledger, state->group, number);
	uint64_t unmeasured_ns = cpu->wait_ns, shares[NR_CAUSES];
	double weights[NR_CAUSES];

	cpu->inferred[CAUSE_UNKNOWN] += unsampled_ns;
	for (size_t cause = 0; cause < NR_CAUSES; cause++) {
		unmeasured_ns -= cpu->measured[cause];
		weights[cause] = (double)cpu->inferred[cause];
	}
	divide(unmeasured_ns, weights, NR_CAUSES, shares);
	sums[WAIT_NS] += cpu->wait_ns;
	sums[SLICES] += cpu->slices;
	for (size_t cause = 0; cause < NR_CAUSES; cause++)
		sums[CAUSES + cause] += cpu->measured[cause] + shares[cause];
	if (unsampled_ns)
		wait_log_add_part(&state->split.log,
				  (struct logged_part){ unsampled_ns, .cpu = (uint16_t)number,
							.cause = CAUSE_UNKNOWN });
	if (cpu->is_open || cpu->is_late)
		ledger_book_exact(&account->ledger, state->incident_group,
				  number)[cpu->is_open ? WAITS_OPEN : WAITS_LATE]++;
}

static void book_cpus(struct account *account, struct state *state)
{
	const struct interval *interval = state->split.interval;
	AUTO_CPUSET struct cpuset gaps = { 0 };

	cpuset_copy(&gaps, &interval->old_hierarchy->unlisted);
	cpuset_or(&gaps, &interval->new_hierarchy->unlisted);
	cpuset_remove(&gaps, &interval->new_hierarchy->never_listed);
	vec_for_each(pair, &interval->pairs)
		if (!state->split.cpus.at[pair->cpu].is_counted && !interval->new->from_sysfs &&
		    !cpuset_has(&interval->new_hierarchy->never_listed, pair->cpu))
			cpuset_add(&gaps, pair->cpu);
	for (uint32_t cpu = 0; cpu < state->split.cpus.len; cpu++)
		if (state->split.cpus.at[cpu].is_counted)
			book_cpu(account, state, cpu);
	cpuset_for_each(cpu, &gaps)
		if (cpu >= state->split.cpus.len || !state->split.cpus.at[cpu].is_counted)
			ledger_book_gap(&account->ledger, state->group, cpu, interval->elapsed);
}

static void book(struct account *account, const struct interval *interval)
{
	struct state *state = attachments_get(&account->sources, &in_account);
	const struct threads_state *threads = threads_state(account);
	AUTO_FREE uint64_t *amounts = xcalloc(threads->steps.len + 1, sizeof(*amounts));
	AUTO_QUOTAS struct quotas quotas = { 0 };
	struct split *split = &state->split;

	split->account = account;
	split->interval = interval;
	split->steps = &threads->steps;
	split->victims.len = 0;
	vec_extend(&split->victims, split->steps->len);
	for (size_t i = 0; i < split->steps->len; i++)
		amounts[i] = split->steps->at[i].wait_ns;

	totals_find(split);
	runners_find(split);
	if (account_is_traced(account))
		traced_book(split, &quotas, amounts);
	infer_causes(split, &quotas, amounts);
	book_cpus(account, state);
	wait_log_end(&split->log);
}

static void book_since_boot(struct account *account, const struct sample *only)
{
	const struct snapshot *snap = sample_snapshot(only);

	vec_for_each(cpu, &snap->cpus) {
		const uint64_t *values = snapshot_cpu_values(snap, cpu);
		const uint32_t group = state_of(account)->group;
		uint64_t *sums = schedstat_pcount_is_whole(snap, values)
					 ? ledger_book_exact(&account->ledger, group, cpu->cpu)
					 : ledger_book_bound(&account->ledger, group, cpu->cpu, 0);

		sums[WAIT_NS] = sums[CAUSES + CAUSE_UNKNOWN] = values[CPU_RUN_DELAY];
		sums[SLICES] = values[CPU_PCOUNT];
	}
}

#define WAITED "Time that tasks waited "
#define INFERRED " A trace measures it. Without one it is inferred, and marked ~."

static void list_cause(const struct account *account, struct column_sink *sink,
		       enum wait_cause cause)
{
	/* clang-format off */
	static const struct column_spec columns[NR_CAUSES] = {
		{ "quota_wait_ns", "BY-QUOTA", .help = WAITED "while a quota on their cgroup, or above it, held them." INFERRED },
		{ "budget_wait_ns", "BY-BUDGET", .help = WAITED "while real-time throttling, or their deadline runtime, held them." INFERRED },
		{ "interrupt_wait_ns", "BY-INTERRUPT", .help = WAITED "while interrupts or the hypervisor had the CPU, where the kernel accounts for that." INFERRED },
		{ "own_wait_ns", "BY-OWN", .help = WAITED "behind their own process, or behind the workload if they are of it." INFERRED },
		{ "real_time_wait_ns", "BY-REAL-TIME", .help = WAITED "behind another real-time or deadline task." INFERRED },
		{ "kernel_wait_ns", "BY-KERNEL", .help = WAITED "behind another kernel thread." INFERRED },
		{ "neighbour_wait_ns", "BY-NEIGHBOUR", .help = WAITED "behind any other task." INFERRED },
		{ "idle_wait_ns", "BY-IDLE", .help = WAITED "for their CPU to leave idle. Only a trace shows it." },
		{ "unknown_wait_ns", "BY-UNKNOWN", .help = WAITED "for a cause that the input does not show." },
	};
	/* clang-format on */
	struct column_spec spec = columns[cause];

	spec.unit = UNIT_NS;
	spec.kind = COLUMN_COUNTER;
	spec.counter = waiting_counters(account)[THREAD_CAUSES + cause];
	sink->add(sink, &spec);
}

void waiting_list_columns(const struct account *account, struct column_sink *sink)
{
	sink->add(sink, &(struct column_spec){
				"wait_ns", "WAITED", UNIT_NS, .kind = COLUMN_COUNTER,
				.counter = waiting_counters(account)[THREAD_WAIT_NS],
				.help = "Time that tasks were runnable and not running, whatever "
					"the cause. It is from the trace; else from run_delay and "
					"the waits that are known to be open; else from the "
					"threads, and then a CPU's is an estimate. Unlike "
					"run_delay, it has no waiting from before the run." });
	list_cause(account, sink, CAUSE_QUOTA);
}

void waiting_list_causes(const struct account *account, struct column_sink *sink)
{
	for (enum wait_cause cause = CAUSE_QUOTA + 1; cause < NR_CAUSES; cause++)
		list_cause(account, sink, cause);
}

static void add_notes(const struct selection *selection, struct notes *notes)
{
	const uint32_t group = state_of(selection->account)->incident_group;
	AUTO_CPUSET struct cpuset open = { 0 }, late = { 0 };

	selection_add_cpus_with_counts(selection, group, WAITS_OPEN, &open);
	selection_add_cpus_with_counts(selection, group, WAITS_LATE, &late);
	cpuset_remove(&late, &open);
	if (!cpuset_empty(&open))
		notes_add(notes, "waits-open", &open,
			  "had tasks in a long wait at a sample. The kernel books a wait only at "
			  "its end, so WAITED is a lower bound, and a part of it can come an "
			  "interval late.");
	if (!cpuset_empty(&late))
		notes_add(notes, "waits-late", &late,
			  "booked waits that began before their interval. They count where they "
			  "ended, but not if they began before the run or in a thread's sleep.");
}

static const struct note_help note_helps[] = {
	{ "causes-inferred",
	  "Without a trace, each thread's waiting in an interval is divided among the quota, the "
	  "interrupts and the tasks that ran on its CPU, by their policies and weights. None gets "
	  "more than it ran or throttled, and the rest is unknown. Tasks that shared a CPU in an "
	  "interval need not have met." },
	{ "holders-unnamed",
	  "In each interval, a trace keeps 20 holders for a thread. The smallest of any more keep "
	  "only their cause. A CPU's log of turns reaches back for about a second, so with a "
	  "longer -I the start of a long wait can be unknown. So is a wait in which the task "
	  "changed its cgroup, if a quota held it, or one in which the start of a throttle was not "
	  "seen. The waiting of tasks that were not recorded has causes, and no holders." },
	{ "waits-open", "A thread was in a long wait at a sample, and the kernel had not booked "
			"it. What is known of it is counted at once, for the thread and for its "
			"CPU, and the rest when it ends. In a run's first interval, that CPU then "
			"may have only the sampled threads' waiting. A trace has no such gap." },
	{ "waits-late",
	  "The kernel booked a wait that began before the interval. It counts in the interval "
	  "where it ended, up to that interval's length. It is left out if it began before the "
	  "run, or before the thread was last seen asleep: from Linux 6.12, the kernel can book a "
	  "sleep as waiting. So is the time after a deadline thread has yielded. If only the "
	  "workload's threads were sampled, all of the CPU's other waiting in that interval is "
	  "then left out too." },
	{ 0 },
};

const struct source_analyser waiting_analyser = {
	.open = open_source,
	.book = book,
	.book_since_boot = book_since_boot,
	.add_notes[NOTES_GAPS] = add_notes,
	.note_helps = note_helps,
};
