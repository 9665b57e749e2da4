#include "report/sources/events.h"

#include <math.h>

#include "lib/human.h"

/* The first three are in the order that a multiplexed `struct counter` needs. */
enum { COUNT, ENABLED_NS, RUNNING_NS, READINGS, NR_COUNTERS };

struct state {
	uint32_t groups[MAX_EVENTS];
};

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, NULL);

static uint32_t group_of(const struct account *account, size_t event)
{
	return ((const struct state *)attachments_peek(&account->sources, &in_account))
		->groups[event];
}

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	(void)first;
	for (size_t i = 0; i < run_events(account->info)->len; i++)
		state->groups[i] = ledger_add_group(&account->ledger, NR_COUNTERS);
}

void events_bus_cpus(const struct account *account, struct cpuset *cpus)
{
	const struct event_infos *events = run_events(account->info);

	cpuset_clear(cpus);
	for (size_t i = 0; i < events->len; i++) {
		const struct ledger_group *group = &account->ledger.groups.at[group_of(account, i)];

		for (uint32_t cpu = 0; events->at[i].pmu && cpu < group->entries.len; cpu++)
			if (group->entries.at[cpu].exact)
				cpuset_add(cpus, cpu);
	}
}

/* Of one event on one CPU. A bus event has a counter there for each instance of its PMU. */
struct gain {
	uint32_t event, cpu;
	uint64_t sums[NR_COUNTERS];
	bool incomplete;
};

/* Each interval is scaled by itself, because the share of it that was counted differs. */
static void add_reading(struct gain *gain, const struct event_reading *old,
			const struct event_reading *new, bool gauge)
{
	const uint64_t enabled = new->enabled_ns - old->enabled_ns;
	const uint64_t running = new->running_ns - old->running_ns;
	uint64_t count = gauge ? new->value : new->value - old->value;

	if (new->running_ns <= old->running_ns || new->enabled_ns <= old->enabled_ns ||
	    (!gauge && new->value < old->value)) {
		gain->incomplete = true;
		return;
	}
	if (running < enabled && !gauge)
		count = (uint64_t)fminl(roundl((long double)count * enabled / running), 0x1p63L);
	gain->sums[COUNT] += count;
	gain->sums[ENABLED_NS] += enabled;
	gain->sums[RUNNING_NS] += MIN(running, enabled);
	gain->sums[READINGS]++;
}

static void book_gain(struct account *account, const struct gain *gain, uint64_t elapsed)
{
	const uint32_t group = group_of(account, gain->event);
	uint64_t *sums;

	if (gain->cpu == NO_CPU)
		return;
	if (!gain->sums[READINGS]) {
		ledger_book_gap(&account->ledger, group, gain->cpu, elapsed);
		return;
	}
	sums = gain->incomplete ? ledger_book_bound(&account->ledger, group, gain->cpu, elapsed)
				: ledger_book_exact(&account->ledger, group, gain->cpu);
	for (size_t i = 0; i < NR_COUNTERS; i++)
		sums[i] += gain->sums[i];
}

/* Merges the two samples' readings, which are sorted. */
static void book(struct account *account, const struct interval *interval)
{
	const struct event_readings *before = sample_events(interval->before);
	const struct event_readings *after = sample_events(interval->after);
	const struct event_infos *events = run_events(account->info);
	struct gain gain = { .cpu = NO_CPU };

	for (size_t b = 0, a = 0; b < before->len || a < after->len;) {
		const int order = b == before->len ? 1
				  : a == after->len
					  ? -1
					  : event_reading_compare(&before->at[b], &after->at[a]);
		const struct event_reading *next = order < 0 ? &before->at[b] : &after->at[a];

		if (next->event != gain.event || next->cpu != gain.cpu) {
			book_gain(account, &gain, interval->elapsed);
			gain = (struct gain){ next->event, next->cpu };
		}
		if (order)
			gain.incomplete = true; /* opened or closed within the interval */
		else
			add_reading(&gain, &before->at[b], next, events->at[next->event].gauge);
		b += order <= 0;
		a += order >= 0;
	}
	book_gain(account, &gain, interval->elapsed);
}

static struct counter counter_of(const struct account *account, size_t event, uint8_t index)
{
	return (struct counter){ run_events(account->info)->at[event].pmu ? OF_BUS : OF_CPU,
				 (uint16_t)group_of(account, event), index,
				 .multiplexed = index == COUNT };
}

static void list_event(const struct account *account, size_t index, struct column_sink *sink)
{
	const struct event_info *event = &run_events(account->info)->at[index];
	AUTO_FREE char *coverage_key = xasprintf("%s_coverage_pct", event->name);
	struct column_spec count = {
		.key = event->name,
		.unit = event->gauge || event->scale != 1 ? UNIT_NUMBER : UNIT_COUNT,
		.help = "An event, scaled up for any time that it had no counter.",
		.kind = COLUMN_EVENT,
		.symbol = event->unit,
		.requested = true,
		.counter = counter_of(account, index, COUNT),
		.factor = event->scale == 1 ? NULL : &event->scale,
	};
	const struct column_spec coverage = {
		.key = coverage_key,
		.unit = UNIT_PERCENT,
		.per = "time enabled",
		.help = "Share of the time that the event had a counter.",
		.kind = COLUMN_COVERAGE,
		.counter = counter_of(account, index, RUNNING_NS),
		.divisor = counter_of(account, index, ENABLED_NS),
		.factor = &(const double){ 100 },
	};

	if (event->gauge) {
		count.per = "reading";
		count.help = "The mean of a gauge's readings.";
		count.divisor = counter_of(account, index, READINGS);
	}
	if (sink->add(sink, &count))
		sink->add(sink, &coverage);
}

static void list_ipc(const char *instructions, const char *cycles, struct column_sink *sink)
{
	const struct column_spec ipc = {
		.key = "ipc",
		.title = "IPC",
		.unit = UNIT_NUMBER,
		.per = "cycle",
		.formula = "instructions / cycles",
		.help = "Instructions per cycle. It needs both events, with the same modifiers.",
		.requested = true,
		.numerator = instructions,
		.denominator = cycles,
	};

	sink->add(sink, &ipc);
}

/* True if the event is `name` with these modifiers, and counts where `other` does. */
static bool is_partner(const struct event_info *event, const char *name, const char *modifiers,
		       const struct event_info *other)
{
	struct substr rest = substr_of(event->name);

	return substr_skip(&rest, name) && substr_is(rest, modifiers) && !event->pmu == !other->pmu;
}

void events_list_columns(const struct account *account, struct column_sink *sink)
{
	static const char *const cycle_names[] = { "cycles", "cpu-cycles" };
	const struct event_infos *events = run_events(account->info);

	for (size_t i = 0; i < events->len; i++)
		list_event(account, i, sink);
	if (sink->for_manual)
		list_ipc("instructions", "cycles", sink);
	vec_for_each(instructions, events) {
		struct substr modifiers = substr_of(instructions->name);

		if (!substr_skip(&modifiers, "instructions"))
			continue;
		array_for_each(name, cycle_names)
			vec_for_each(cycles, events)
				if (is_partner(cycles, *name, modifiers.at, instructions))
					list_ipc(instructions->name, cycles->name, sink);
	}
}

/* A bus event is summed over the CPUs that it was opened on, whichever are selected. */
static struct counter_sum sum_of(const struct selection *selection, size_t event, uint8_t index)
{
	const struct counter counter = counter_of(selection->account, event, index);
	struct counter_sum sum = { 0 };

	window_sum(selection->window, counter.group, index,
		   counter.owner == OF_BUS ? NULL : selection->cpus, selection->nr_cpus, &sum);
	return sum;
}

static void note_uncounted(const struct selection *selection, struct notes *notes)
{
	const struct event_infos *events = run_events(selection->account->info);
	AUTO_CPUSET struct cpuset cpus = { 0 };
	AUTO_BUF struct buf names = { 0 };

	for (size_t i = 0; i < events->len; i++) {
		if (!sum_of(selection, i, COUNT).gaps)
			continue;
		buf_printf(&names, "%s%s", names.len ? ", " : "", events->at[i].name);
		for (size_t cpu = 0; cpu < selection->nr_cpus; cpu++)
			if (selection_sum_of(selection, cpu, group_of(selection->account, i), COUNT)
				    .gaps)
				cpuset_add(&cpus, selection->cpus[cpu]);
	}
	if (!names.len)
		return;
	notes_add(notes, "event-not-counted", NULL, "Not counted for part or all of the run: %s.",
		  buf_str(&names));
	cpuset_copy(&vec_last(notes)->cpus, &cpus);
}

static void note_multiplexed(const struct selection *selection, struct notes *notes)
{
	const struct event_infos *events = run_events(selection->account->info);
	AUTO_BUF struct buf shares = { 0 };

	for (size_t i = 0; i < events->len; i++) {
		const uint64_t enabled = sum_of(selection, i, ENABLED_NS).total;
		const uint64_t running = sum_of(selection, i, RUNNING_NS).total;

		if (running < enabled && (!events->at[i].pmu || cpuset_empty(selection->filter)))
			buf_printf(&shares, "%s%s %s", shares.len ? ", " : "", events->at[i].name,
				   human_percent(100 * (double)running / (double)enabled).text);
	}
	if (shares.len)
		notes_add(notes, "event-multiplexed", NULL,
			  "Events shared the PMU, and are scaled up from the time that they "
			  "counted: %s.",
			  buf_str(&shares));
}

static void note_estimates(const struct selection *selection, struct notes *notes)
{
	note_uncounted(selection, notes);
	note_multiplexed(selection, notes);
}

static const struct note_help note_helps[] = {
	{ "event-unavailable", "This machine or user could not count an event, so its column is "
			       "absent. The message gives the cause and the remedy." },
	{ "event-not-counted",
	  "An event had no counter for some interval on these CPUs: others held them all, or the "
	  "CPU was offline. Its sums are lower bounds, or absent if it never counted." },
	{ "event-multiplexed", "More events were asked for than the PMU has counters, so they took "
			       "turns. Each interval's count is scaled up by the time missed; text "
			       "shows the share of time counted in brackets." },
	{ 0 },
};

const struct source_analyser events_analyser = {
	.open = open_source,
	.book = book,
	.add_notes[NOTES_ESTIMATES] = note_estimates,
	.note_helps = note_helps,
};
