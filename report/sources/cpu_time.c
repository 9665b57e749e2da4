#include "report/sources/cpu_time.h"

#include "lib/human.h"
#include "parse/sources/cpu_time.h"

/* get_idle_time() and get_iowait_time() are read apart, so their sum can fall by this much. */
#define IDLE_SKEW_TICKS 2
/* Less than this does not show in a whole percentage. */
#define LEAST_LOST_SHARE 0.005

enum { BUSY_NS, IDLE_NS, NR_COUNTERS };

/*
 * The parts of busy time that are no task's. They have their own group, so that a gap in them costs
 * no more.
 */
static const enum cpu_time_field parts[] = { TIME_IRQ, TIME_SOFTIRQ, TIME_STEAL };

struct state {
	uint32_t group, parts_group;
	uint32_t lost_group; /* the part of busy time that no tick counted */
	uint32_t part_fell_cell;
	uint32_t renumbered_cell;   /* counts the intervals whose /proc/stat was of other CPUs */
	VEC(struct cpu_use) latest; /* by CPU */
};

static void free_state(void *state)
{
	vec_free(&((struct state *)state)->latest);
}

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, free_state);

static const struct state *state_of(const struct account *account)
{
	return attachments_peek(&account->sources, &in_account);
}

bool cpu_time_measured(const struct account *account)
{
	return account->ledger.groups.at[state_of(account)->group].nr_entries;
}

struct cpu_use cpu_time_latest(const struct account *account, uint32_t cpu)
{
	const struct state *state = state_of(account);

	return cpu < state->latest.len ? state->latest.at[cpu] : (struct cpu_use){ 0 };
}

struct counter cpu_time_busy(const struct account *account)
{
	return (struct counter){ OF_CPU, (uint16_t)state_of(account)->group, BUSY_NS };
}

struct counter cpu_time_idle(const struct account *account)
{
	return (struct counter){ OF_CPU, (uint16_t)state_of(account)->group, IDLE_NS };
}

struct counter cpu_time_part(const struct account *account, enum cpu_time_field part)
{
	return (struct counter){ OF_CPU, (uint16_t)state_of(account)->parts_group,
				 (uint8_t)(part - parts[0]) };
}

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	(void)first;
	state->group = ledger_add_group(&account->ledger, NR_COUNTERS);
	state->parts_group = ledger_add_group(&account->ledger, ARRAY_SIZE(parts));
	state->lost_group = ledger_add_group(&account->ledger, 1);
	state->part_fell_cell = ledger_add_cell(&account->ledger);
	state->renumbered_cell = ledger_add_cell(&account->ledger);
}

static uint64_t busy_ticks(const struct cpu_time *time)
{
	const uint64_t *ticks = time->ticks;

	return ticks[TIME_USER] + ticks[TIME_NICE] + ticks[TIME_SYSTEM] + ticks[TIME_IRQ] +
	       ticks[TIME_SOFTIRQ] + ticks[TIME_STEAL];
}

static uint64_t idle_ticks(const struct cpu_time *time)
{
	return time->ticks[TIME_IDLE] + time->ticks[TIME_IOWAIT];
}

static uint64_t ticks_to_ns(const struct account *account, uint64_t ticks)
{
	return ticks * NS_PER_SECOND / account->info->user_hz;
}

/*
 * Idle time is measured, but account_process_tick() counts busy time in ticks. Those miss runs
 * between ticks, and a virtual machine loses some. The rest of the interval was busy if it is
 * large, or if the run time confirms it. Otherwise it may be a late reading.
 */
static uint64_t with_lost_ticks(uint64_t busy_ns, uint64_t idle_ns, uint64_t ran_ns,
				uint64_t interval_ns, uint64_t tick_ns)
{
	const uint64_t counted = busy_ns + idle_ns, rounding_ns = 3 * tick_ns;
	const uint64_t doubt_ns = ran_ns > busy_ns + rounding_ns ? 0 : counted / 10;

	return counted && counted + rounding_ns + doubt_ns < interval_ns ? interval_ns - idle_ns
									 : busy_ns;
}

static uint64_t ran_ns_of(const struct interval *interval, const struct cpu_pair *pair)
{
	return pair->before && pair->after && !interval_cpu_fell(interval, pair)
		       ? interval_cpu_gain(interval, pair, CPU_RQ_CPU_TIME)
		       : 0;
}

/* Steal time comes from the hypervisor, and can go down after a live migration. Gives their sum. */
static uint64_t book_parts(struct account *account, const struct interval *interval,
			   const struct cpu_time *old, const struct cpu_time *new)
{
	const struct state *state = state_of(account);
	uint64_t *sums, total_ns = 0;

	array_for_each(part, parts) {
		if (new->ticks[*part] < old->ticks[*part]) {
			ledger_book_gap(&account->ledger, state->parts_group, new->cpu,
					interval->elapsed);
			account->ledger.cells.at[state->part_fell_cell]++;
			return 0;
		}
	}
	sums = ledger_book_exact(&account->ledger, state->parts_group, new->cpu);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const uint64_t ns =
			ticks_to_ns(account, new->ticks[parts[i]] - old->ticks[parts[i]]);

		sums[i] += ns;
		total_ns += ns;
	}
	return total_ns;
}

/* `old` and `new` are NULL where the sample has no line for the CPU. */
static void book_cpu(struct account *account, const struct interval *interval,
		     const struct cpu_pair *pair, const struct cpu_time *old,
		     const struct cpu_time *new)
{
	const uint32_t cpu = pair->cpu;
	struct state *state = attachments_get(&account->sources, &in_account);
	uint64_t *sums, idle_ns, ticked_ns, busy_ns, interrupt_ns;

	if (!old || !new || busy_ticks(new) < busy_ticks(old) ||
	    idle_ticks(new) + IDLE_SKEW_TICKS < idle_ticks(old) ||
	    cpuset_has(&sample_schedstat(interval->after)->evidence.bounced, cpu)) {
		ledger_book_gap(&account->ledger, state->group, cpu, interval->elapsed);
		ledger_book_gap(&account->ledger, state->parts_group, cpu, interval->elapsed);
		return;
	}
	interrupt_ns = book_parts(account, interval, old, new);
	sums = ledger_book_exact(&account->ledger, state->group, cpu);
	idle_ns = ticks_to_ns(account, MAX(idle_ticks(new), idle_ticks(old)) - idle_ticks(old));
	sums[IDLE_NS] += idle_ns;
	ticked_ns = ticks_to_ns(account, busy_ticks(new) - busy_ticks(old));
	busy_ns = with_lost_ticks(ticked_ns, idle_ns, ran_ns_of(interval, pair), interval->elapsed,
				  ticks_to_ns(account, 1));
	sums[BUSY_NS] += busy_ns;
	vec_extend(&state->latest, cpu + 1)[cpu] =
		(struct cpu_use){ busy_ns, interrupt_ns, ticks_to_ns(account, 1) };
	if (busy_ns != ticked_ns)
		*ledger_book_exact(&account->ledger, state->lost_group, cpu) += busy_ns - ticked_ns;
}

/* For CPUs asked for in ascending order. Gives NULL if the CPU has no line. */
static const struct cpu_time *find_cpu(const struct cpu_times *times, size_t *next, uint32_t cpu)
{
	while (*next < times->len && times->at[*next].cpu < cpu)
		(*next)++;
	return *next < times->len && times->at[*next].cpu == cpu ? &times->at[*next] : NULL;
}

/* lxcfs lists only a container's CPUs, and numbers them from 0. */
static bool is_renumbered(const struct cpu_times *times, const struct snapshot *snap)
{
	return times->len && snap->cpus.len && vec_last(times)->cpu == times->len - 1 &&
	       vec_last(&snap->cpus)->cpu >= times->len;
}

static void book(struct account *account, const struct interval *interval)
{
	const struct cpu_times *before = sample_cpu_times(interval->before);
	const struct cpu_times *after = sample_cpu_times(interval->after);
	struct state *state = attachments_get(&account->sources, &in_account);
	size_t b = 0, a = 0;

	state->latest.len = 0;
	if (!account->info->user_hz || (!before->len && !after->len))
		return;
	/* Hotplug between the reads of the two files can do it to one sample. */
	if (is_renumbered(before, interval->old) && is_renumbered(after, interval->new)) {
		account->ledger.cells.at[state->renumbered_cell]++;
		if (!cpu_time_measured(account))
			return;
		b = before->len;
	}
	vec_for_each(pair, &interval->pairs)
		book_cpu(account, interval, pair, find_cpu(before, &b, pair->cpu),
			 find_cpu(after, &a, pair->cpu));
}

#define TICK_SAMPLED                                                                             \
	"Without CONFIG_IRQ_TIME_ACCOUNTING the kernel samples it at the tick, and misses most " \
	"of it."

void cpu_time_list_columns(const struct account *account, struct column_sink *sink)
{
	/* clang-format off */
	const struct column_spec columns[] = {
		{ "busy_ns", "BUSY-TIME", UNIT_NS, .counter = cpu_time_busy(account),
		  .help = "Time that the CPUs were not idle, from /proc/stat: user, system, "
			  "interrupts and steal. Time that the kernel's ticks missed counts too: see "
			  "busy-estimated." },
		{ "idle_ns", "IDLE-TIME", UNIT_NS, .counter = cpu_time_idle(account),
		  .help = "Time that the CPUs were idle or waiting for I/O, from /proc/stat." },
		{ "busy_pct", "BUSY", UNIT_PERCENT, "CPU time", "100 * busy_ns / (busy_ns + idle_ns)",
		  "Share of the time that the CPUs were not idle, from /proc/stat." },
	};
	/* clang-format on */

	array_for_each(column, columns)
		sink->add(sink, column);
}

void cpu_time_list_parts(const struct account *account, struct column_sink *sink)
{
	/* clang-format off */
	const struct column_spec columns[] = {
		{ "irq_ns", "IRQ-TIME", UNIT_NS, .counter = cpu_time_part(account, TIME_IRQ),
		  .help = "Time in hardware interrupt handlers, from /proc/stat. " TICK_SAMPLED },
		{ "softirq_ns", "SOFTIRQ-TIME", UNIT_NS, .counter = cpu_time_part(account, TIME_SOFTIRQ),
		  .help = "Time in softirqs, ksoftirqd's included, from /proc/stat. " TICK_SAMPLED },
		{ "steal_ns", "STEAL-TIME", UNIT_NS, .counter = cpu_time_part(account, TIME_STEAL),
		  .help = "Time that the host did not run these virtual CPUs though they were "
			  "runnable, from /proc/stat. It is 0 unless the hypervisor reports it." },
		{ "irq_pct", "IRQ", UNIT_PERCENT, "CPU time", "100 * irq_ns / (busy_ns + idle_ns)",
		  "Share of the time spent in hardware interrupt handlers. " TICK_SAMPLED },
		{ "softirq_pct", "SOFTIRQ", UNIT_PERCENT, "CPU time",
		  "100 * softirq_ns / (busy_ns + idle_ns)",
		  "Share of the time spent in softirqs. " TICK_SAMPLED },
		{ "steal_pct", "STEAL", UNIT_PERCENT, "CPU time",
		  "100 * steal_ns / (busy_ns + idle_ns)",
		  "Share of the time that the host ran something else in place of these virtual "
		  "CPUs. It is part of busy_pct." },
	};
	/* clang-format on */

	array_for_each(column, columns)
		sink->add(sink, column);
}

static void note_gaps(const struct selection *selection, struct notes *notes)
{
	if (window_cell(selection->window, state_of(selection->account)->part_fell_cell))
		notes_add(notes, "counters-fell", NULL,
			  "A CPU's interrupt or steal time went down, so the shares of those are "
			  "absent.");
}

static void note_estimates(const struct selection *selection, struct notes *notes)
{
	const struct account *account = selection->account;
	const uint64_t elapsed = window_cell(selection->window, CELL_ELAPSED);
	AUTO_CPUSET struct cpuset cpus = { 0 };
	uint64_t lost_ns = 0;

	if (account->info->kind == INPUT_RECORDING && elapsed && !cpu_time_measured(account))
		notes_add(notes, "busy-absent", NULL,
			  window_cell(selection->window, state_of(account)->renumbered_cell)
				  ? "/proc/stat numbers other CPUs than the kernel does, as under "
				    "lxcfs, so BUSY is absent."
				  : "The recording has no usable /proc/stat, so BUSY is absent.");
	for (size_t i = 0; i < selection->nr_cpus; i++) {
		const struct counter_sum lost =
			selection_sum_of(selection, i, state_of(account)->lost_group, 0);

		if ((double)lost.total <= LEAST_LOST_SHARE * (double)elapsed)
			continue;
		cpuset_add(&cpus, selection->cpus[i]);
		lost_ns += lost.total;
	}
	if (lost_ns)
		notes_add(notes, "busy-estimated", &cpus,
			  "lost timer ticks, so BUSY is an estimate: %s that /proc/stat does not "
			  "count is taken as busy.",
			  human_time((double)lost_ns).text);
}

static const struct note_help note_helps[] = {
	{ "busy-estimated",
	  "The kernel measures idle time, but counts busy time in ticks. Those miss runs between "
	  "ticks, and a virtual machine can lose some. So the rest of an interval is taken as "
	  "busy, if it is over a tenth, or if the CPU's run time exceeds its busy time by 30 ms. A "
	  "CPU is named if that changes its BUSY by more than half a point." },
	{ "busy-absent", "The recorder could not read the cpu lines of /proc/stat, as in a "
			 "container that masks it or has it from lxcfs. "
			 "Findings then estimate how busy a CPU was from its balancing. Text and "
			 "perf.data never have BUSY." },
	{ 0 },
};

const struct source_analyser cpu_time_analyser = {
	.open = open_source,
	.book = book,
	.add_notes[NOTES_GAPS] = note_gaps,
	.add_notes[NOTES_ESTIMATES] = note_estimates,
	.note_helps = note_helps,
};
