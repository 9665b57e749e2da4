#include "report/sources/booking.h"

/* No slice is shorter than 100 ns, so pcount cannot have wrapped in less running time. */
#define PCOUNT_SAFE_NS (100 * (uint64_t)UINT32_MAX)
#define IMBALANCE_JUMP (UINT32_C(1) << 31)
#define FEW_SWITCHES 32

/* While counting is on, every slice and every turn to idle is also an entry to the scheduler. */
static enum counting judge_counting(const struct account *account)
{
	const struct interval *interval = &account->interval;
	const enum tristate first = sample_schedstat(interval->before)->enabled,
			    last = sample_schedstat(interval->after)->enabled;
	uint64_t entries = 0, slices = 0, idles = 0;

	vec_for_each(pair, &interval->pairs) {
		const uint64_t *before, *after;

		if (!pair->before || !pair->after || interval_cpu_fell(interval, pair))
			continue;
		before = snapshot_cpu_values(sample_snapshot(interval->before), pair->before);
		after = snapshot_cpu_values(sample_snapshot(interval->after), pair->after);
		entries += counter_gain(before[CPU_SCHED_COUNT], after[CPU_SCHED_COUNT]);
		idles += counter_gain(before[CPU_SCHED_GOIDLE], after[CPU_SCHED_GOIDLE]);
		slices += counter_gain(before[CPU_PCOUNT], after[CPU_PCOUNT]);
	}
	if (first == STATE_OFF || last == STATE_OFF)
		return entries ? COUNTING_PARTLY : COUNTING_OFF;
	if (!entries && !slices)
		return last == STATE_ON || account->counting != COUNTING_OFF ? COUNTING_ON
									     : COUNTING_OFF;
	if (!entries)
		return COUNTING_OFF;
	return entries + entries / 10 + FEW_SWITCHES < slices + idles ? COUNTING_PARTLY
								      : COUNTING_ON;
}

static void remember(struct account *account, uint32_t cpu, enum history_counter what)
{
	ledger_whole(&account->ledger, GROUP_HISTORY, cpu)[what]++;
}

/* For counters that the sysctl stops. Gives NULL if it had stopped them. */
static uint64_t *open_switched(struct account *account, size_t group, uint32_t cpu, bool whole)
{
	if (account->counting == COUNTING_OFF) {
		ledger_gap(&account->ledger, group, cpu, account->interval.elapsed);
		return NULL;
	}
	if (whole && account->counting == COUNTING_ON)
		return ledger_whole(&account->ledger, group, cpu);
	return ledger_broken(&account->ledger, group, cpu, account->interval.elapsed);
}

static void add_gains(uint64_t *sums, const uint64_t *before, const uint64_t *after, size_t count)
{
	for (size_t i = 0; sums && i < count; i++)
		sums[i] += counter_gain(before[i], after[i]);
}

static void add_values(uint64_t *sums, const uint64_t *values, size_t count)
{
	for (size_t i = 0; sums && i < count; i++)
		sums[i] += values[i];
}

static void book_cpu_line(struct account *account, const struct cpu_pair *pair)
{
	const struct interval *interval = &account->interval;
	const uint64_t *before =
		snapshot_cpu_values(sample_snapshot(interval->before), pair->before);
	const uint64_t *after = snapshot_cpu_values(sample_snapshot(interval->after), pair->after);

	add_gains(ledger_whole(&account->ledger, GROUP_RUNTIME, pair->cpu), before, after,
		  NR_RUNTIME_FIELDS);
	add_gains(open_switched(account, GROUP_SWITCHED, pair->cpu, true),
		  before + NR_RUNTIME_FIELDS, after + NR_RUNTIME_FIELDS,
		  NR_CPU_FIELDS - NR_RUNTIME_FIELDS + account->cpu_extras);
	for (size_t i = NR_CPU_FIELDS; i < NR_CPU_FIELDS + account->cpu_extras; i++)
		account->ledger.cells.at[CELL_EXTRA_FELL] += after[i] < before[i];
}

static void lose_cpu_line(struct account *account, uint32_t cpu, enum history_counter why)
{
	ledger_gap(&account->ledger, GROUP_RUNTIME, cpu, account->interval.elapsed);
	ledger_gap(&account->ledger, GROUP_SWITCHED, cpu, account->interval.elapsed);
	remember(account, cpu, why);
}

static void add_domain_values(uint64_t *sums, const struct snapshot *snap,
			      const struct snapshot_cpu *cpu, size_t domain)
{
	for (size_t i = 0; sums && i < NR_DOMAIN_FIELDS + snap->domain_extras; i++)
		sums[i] += snapshot_domain_value(snap, cpu, domain, i);
}

static void add_domain_gains(struct account *account, uint64_t *sums, const struct cpu_pair *pair,
			     size_t domain)
{
	const struct snapshot *old = sample_snapshot(account->interval.before),
			      *new = sample_snapshot(account->interval.after);
	const uint32_t *before = snapshot_domain_values(old, pair->before, domain);
	const uint32_t *after = snapshot_domain_values(new, pair->after, domain);
	uint32_t bits = 0;

	for (size_t i = 0; i < NR_DOMAIN_FIELDS; i++) {
		sums[i] += after[i] - before[i];
		bits |= after[i] - before[i];
	}
	for (size_t i = NR_DOMAIN_FIELDS; i < NR_DOMAIN_FIELDS + account->domain_extras; i++) {
		const uint64_t from = snapshot_domain_value(old, pair->before, domain, i);
		const uint64_t to = snapshot_domain_value(new, pair->after, domain, i);

		sums[i] += counter_gain(from, to);
		account->ledger.cells.at[CELL_EXTRA_FELL] += to < from;
	}
	/* Load and utilisation can rightly grow that far in a long interval, but not by falling. */
	for (size_t i = 0; bits & IMBALANCE_JUMP && i < DOMAIN_ALB_COUNT; i++) {
		const bool is_scaled = i % NR_LB_FIELDS == LB_IMBALANCE_LOAD ||
				       i % NR_LB_FIELDS == LB_IMBALANCE_UTIL;

		if (field_is_imbalance(i) && (after[i] - before[i]) & IMBALANCE_JUMP &&
		    (!is_scaled || after[i] < before[i]))
			remember(account, pair->cpu, HISTORY_IMBALANCE_JUMPED);
	}
}

/* The levels of a CPU's chain, as bits. */
static uint64_t level_bits(const struct hierarchy *hierarchy, uint32_t cpu)
{
	uint64_t bits = 0;

	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu)->nr_domains; i++)
		bits |= UINT64_C(1) << hierarchy_domain(hierarchy, cpu, i)->level;
	return bits;
}

/* `vanished`: the levels had counts that a rebuild took away, so zero is a lower bound. */
static void lose_levels(struct account *account, uint32_t cpu, uint64_t levels, bool vanished)
{
	for (; levels; levels &= levels - 1) {
		const size_t group =
			account_level_group(account, (uint32_t)__builtin_ctzll(levels));

		if (vanished)
			open_switched(account, group, cpu, false);
		else
			ledger_gap(&account->ledger, group, cpu, account->interval.elapsed);
	}
}

static void book_domains(struct account *account, const struct hierarchy *old,
			 const struct cpu_pair *pair, enum fate fate)
{
	uint64_t unbooked = level_bits(old, pair->cpu) | level_bits(&account->hierarchy, pair->cpu);
	uint32_t count = pair->after->nr_domains;

	if (fate != FATE_RESET)
		count = fate == FATE_INSCRUTABLE ? 0 : MIN(count, pair->before->nr_domains);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t level = hierarchy_domain(&account->hierarchy, pair->cpu, i)->level;
		uint64_t *sums = open_switched(account, account_level_group(account, level),
					       pair->cpu, fate == FATE_KEPT);

		unbooked &= ~(UINT64_C(1) << level);
		if (fate == FATE_RESET)
			add_domain_values(sums, sample_snapshot(account->interval.after),
					  pair->after, i);
		else if (sums)
			add_domain_gains(account, sums, pair, i);
	}
	lose_levels(account, pair->cpu, unbooked, fate != FATE_KEPT);
	if (fate != FATE_KEPT)
		remember(account, pair->cpu, HISTORY_REBUILT);
}

static void lose_cpu(struct account *account, const struct hierarchy *old, uint32_t cpu,
		     enum history_counter why)
{
	lose_cpu_line(account, cpu, why);
	lose_levels(account, cpu, level_bits(old, cpu) | level_bits(&account->hierarchy, cpu),
		    false);
}

void book_schedstat(struct account *account, const struct hierarchy *old,
		    const struct cpuset *unlisted)
{
	const struct interval *interval = &account->interval;
	AUTO_CPUSET struct cpuset lost = { 0 };

	account->counting = judge_counting(account);
	account->ledger.cells.at[CELL_OFF] += account->counting == COUNTING_OFF;
	account->ledger.cells.at[CELL_PARTIAL] += account->counting == COUNTING_PARTLY;
	rebuilds_find(&account->rebuilds, interval);

	/* CPU lines first: their cells then lie together, and they are the ones most read. */
	vec_for_each(pair, &interval->pairs) {
		if (pair->before && pair->after && interval_cpu_fell(interval, pair))
			lose_cpu_line(account, pair->cpu, HISTORY_FELL);
		else if (pair->before && pair->after)
			book_cpu_line(account, pair);
	}
	vec_for_each(pair, &interval->pairs) {
		if (pair->before && pair->after)
			book_domains(account, old, pair,
				     account->rebuilds.fates.at[pair - interval->pairs.at]);
		else if (!cpuset_has(unlisted, pair->cpu))
			lose_cpu(account, old, pair->cpu,
				 pair->after ? HISTORY_ADDED : HISTORY_REMOVED);
	}
	cpuset_copy(&lost, unlisted);
	cpuset_remove(&lost, &account->unseen);
	cpuset_for_each(cpu, &lost)
		lose_cpu(account, old, cpu, HISTORY_UNLISTED);
}

/* Any 32-bit counter may have wrapped since boot, so only the times are exact. */
void book_since_boot(struct account *account)
{
	const struct snapshot *snap = sample_snapshot(&account->latest);
	uint64_t entries = 0;

	vec_for_each(cpu, &snap->cpus)
		entries |= snapshot_cpu_values(snap, cpu)[CPU_SCHED_COUNT];
	account->counting = entries ? COUNTING_ON : COUNTING_OFF;
	account->ledger.cells.at[CELL_OFF] = !entries;

	vec_for_each(cpu, &snap->cpus) {
		const uint64_t *values = snapshot_cpu_values(snap, cpu);
		const bool exact = snap->jiffies > UINT32_MAX || values[CPU_PCOUNT] > UINT32_MAX ||
				   values[CPU_RQ_CPU_TIME] < PCOUNT_SAFE_NS;

		add_values(exact ? ledger_whole(&account->ledger, GROUP_RUNTIME, cpu->cpu)
				 : ledger_broken(&account->ledger, GROUP_RUNTIME, cpu->cpu, 0),
			   values, NR_RUNTIME_FIELDS);
		add_values(open_switched(account, GROUP_SWITCHED, cpu->cpu, false),
			   values + NR_RUNTIME_FIELDS,
			   snapshot_cpu_width(snap) - NR_RUNTIME_FIELDS);
		for (uint32_t i = 0; i < cpu->nr_domains; i++) {
			const uint32_t level =
				hierarchy_domain(&account->hierarchy, cpu->cpu, i)->level;

			add_domain_values(open_switched(account,
							account_level_group(account, level),
							cpu->cpu, false),
					  snap, cpu, i);
		}
	}
}
