#include "report/sources/schedstat/book.h"

#define IMBALANCE_JUMP (UINT32_C(1) << 31)
#define FEW_SWITCHES 32
/* No slice is shorter than 100 ns, so pcount cannot have wrapped in less running time. */
#define PCOUNT_SAFE_NS (100 * (uint64_t)UINT32_MAX)

struct booking {
	struct account *account;
	struct ledger *ledger;
	const struct levels *levels;
	struct schedstat_state *state;
	const struct interval *interval; /* NULL for the counts since boot */
	uint64_t elapsed;
};

bool schedstat_pcount_is_whole(const struct snapshot *snap, const uint64_t *values)
{
	return snap->jiffies > UINT32_MAX || values[CPU_PCOUNT] > UINT32_MAX ||
	       values[CPU_RQ_CPU_TIME] < PCOUNT_SAFE_NS;
}

static void free_state(void *state)
{
	vec_free(&((struct schedstat_state *)state)->rebuilds);
}

const struct attachment_type schedstat_in_account =
	ATTACHMENT_TYPE(struct schedstat_state, NULL, free_state);

static struct booking booking_for(struct account *account, const struct interval *interval)
{
	return (struct booking){
		account,	  &account->ledger,
		&account->levels, attachments_get(&account->sources, &schedstat_in_account),
		interval,	  interval ? interval->elapsed : 0
	};
}

static void add_level_groups(struct account *account, struct schedstat_state *state,
			     const struct snapshot *snap)
{
	if (snap->domains.len) {
		state->has_domains = true;
		state->domain_extras = snap->domain_extras;
	}
	ledger_add_levels(&account->ledger, state->domain_group, account->levels.len,
			  NR_DOMAIN_FIELDS + state->domain_extras);
}

void schedstat_open(struct account *account, const struct sample *first)
{
	struct schedstat_state *state = attachments_get(&account->sources, &schedstat_in_account);
	const struct snapshot *snap = sample_snapshot(first);
	struct ledger *ledger = &account->ledger;

	state->version = snap->version;
	state->layout = snap->layout;
	state->layout_in_doubt = snap->layout_in_doubt;
	state->absent = snap->from_sysfs;
	state->cpu_extras = snap->cpu_extras;
	state->runtime_group = ledger_add_group(ledger, NR_RUNTIME_FIELDS);
	state->gated_group = ledger_add_group(ledger, snapshot_cpu_width(snap) - NR_RUNTIME_FIELDS);
	state->domain_group = ledger_add_group(ledger, 0);
	state->incident_group = ledger_add_group(ledger, NR_INCIDENTS);
	state->off_cell = ledger_add_cell(ledger);
	state->partly_off_cell = ledger_add_cell(ledger);
	state->sched_ext_cell = ledger_add_cell(ledger);
	state->partial_ext_cell = ledger_add_cell(ledger);
	state->extra_fell_cell = ledger_add_cell(ledger);
	add_level_groups(account, state, snap);
	ledger_expect(ledger, 2 * snap->cpus.len + snap->domains.len,
		      snap->cpu_values.len + snap->domain_values.len);
}

/*
 * While the sysctl is on, __schedule() counts an entry for every slice and every switch to idle.
 * Slices are counted even while it is off, so too few entries show that it was.
 */
static enum counting find_counting(const struct booking *b)
{
	const struct interval *interval = b->interval;
	const enum tristate first = sample_schedstat(interval->before)->enabled;
	const enum tristate last = sample_schedstat(interval->after)->enabled;
	uint64_t entries = 0, slices = 0, idles = 0;

	vec_for_each(pair, &interval->pairs) {
		const uint64_t *before, *after;

		if (!pair->before || !pair->after || interval_cpu_fell(interval, pair))
			continue;
		before = snapshot_cpu_values(interval->old, pair->before);
		after = snapshot_cpu_values(interval->new, pair->after);
		entries += counter_gain(before[CPU_SCHED_COUNT], after[CPU_SCHED_COUNT]);
		idles += counter_gain(before[CPU_SCHED_GOIDLE], after[CPU_SCHED_GOIDLE]);
		slices += counter_gain(before[CPU_PCOUNT], after[CPU_PCOUNT]);
	}
	if (first == STATE_OFF || last == STATE_OFF)
		return entries ? COUNTING_PARTLY : COUNTING_OFF;
	if (!entries && !slices)
		return last == STATE_ON || b->state->counting != COUNTING_OFF ? COUNTING_ON
									      : COUNTING_OFF;
	if (!entries)
		return COUNTING_OFF;
	return entries + entries / 10 + FEW_SWITCHES < slices + idles ? COUNTING_PARTLY
								      : COUNTING_ON;
}

static void book_incident(const struct booking *b, uint32_t cpu, enum incident incident)
{
	ledger_book_exact(b->ledger, b->state->incident_group, cpu)[incident]++;
}

/* For counters that the sysctl stops. Gives those to add to, or NULL if it had stopped them. */
static uint64_t *book_gated(const struct booking *b, uint32_t group, uint32_t cpu, bool exact)
{
	if (b->state->counting == COUNTING_OFF) {
		ledger_book_gap(b->ledger, group, cpu, b->elapsed);
		return NULL;
	}
	if (exact && b->state->counting == COUNTING_ON)
		return ledger_book_exact(b->ledger, group, cpu);
	return ledger_book_bound(b->ledger, group, cpu, b->elapsed);
}

static uint32_t level_group(const struct booking *b, uint32_t level)
{
	return ledger_level_group(b->ledger, b->state->domain_group, level);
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

static void book_cpu_line(const struct booking *b, const struct cpu_pair *pair)
{
	const uint64_t *before = snapshot_cpu_values(b->interval->old, pair->before);
	const uint64_t *after = snapshot_cpu_values(b->interval->new, pair->after);
	const size_t width = snapshot_cpu_width(b->interval->new);

	add_gains(ledger_book_exact(b->ledger, b->state->runtime_group, pair->cpu), before, after,
		  NR_RUNTIME_FIELDS);
	add_gains(book_gated(b, b->state->gated_group, pair->cpu, true), before + NR_RUNTIME_FIELDS,
		  after + NR_RUNTIME_FIELDS, width - NR_RUNTIME_FIELDS);
	for (size_t i = NR_CPU_FIELDS; i < width; i++)
		b->ledger->cells.at[b->state->extra_fell_cell] += after[i] < before[i];
}

static void book_cpu_line_gap(const struct booking *b, uint32_t cpu, enum incident why)
{
	ledger_book_gap(b->ledger, b->state->runtime_group, cpu, b->elapsed);
	ledger_book_gap(b->ledger, b->state->gated_group, cpu, b->elapsed);
	book_incident(b, cpu, why);
}

static void add_domain_values(uint64_t *sums, const struct snapshot *snap,
			      const struct snapshot_cpu *cpu, size_t domain)
{
	for (size_t i = 0; sums && i < NR_DOMAIN_FIELDS + snap->domain_extras; i++)
		sums[i] += snapshot_domain_value(snap, cpu, domain, i);
}

/* calculate_imbalance() can add about 2^31 in one call, through an unsigned subtraction. */
static void find_imbalance_jumps(const struct booking *b, uint32_t cpu, const uint32_t *before,
				 const uint32_t *after)
{
	for (size_t i = 0; i < DOMAIN_ALB_COUNT; i++) {
		/*
		 * These two can really grow by 2^31 in a long interval, so for them it must have
		 * wrapped too.
		 */
		const bool is_scaled = i % NR_LB_FIELDS == LB_IMBALANCE_LOAD ||
				       i % NR_LB_FIELDS == LB_IMBALANCE_UTIL;

		if (field_is_imbalance(i) && (after[i] - before[i]) & IMBALANCE_JUMP &&
		    (!is_scaled || after[i] < before[i]))
			book_incident(b, cpu, INCIDENT_IMBALANCE_JUMPED);
	}
}

static void add_domain_gains(const struct booking *b, uint64_t *sums, const struct cpu_pair *pair,
			     size_t domain)
{
	const struct snapshot *old = b->interval->old, *new = b->interval->new;
	const uint32_t *before = snapshot_domain_values(old, pair->before, domain);
	const uint32_t *after = snapshot_domain_values(new, pair->after, domain);
	uint32_t bits = 0;

	for (size_t i = 0; i < NR_DOMAIN_FIELDS; i++) {
		sums[i] += after[i] - before[i];
		bits |= after[i] - before[i];
	}
	for (size_t i = NR_DOMAIN_FIELDS; i < NR_DOMAIN_FIELDS + b->state->domain_extras; i++) {
		const uint64_t from = snapshot_domain_value(old, pair->before, domain, i);
		const uint64_t to = snapshot_domain_value(new, pair->after, domain, i);

		sums[i] += counter_gain(from, to);
		b->ledger->cells.at[b->state->extra_fell_cell] += to < from;
	}
	if (bits & IMBALANCE_JUMP)
		find_imbalance_jumps(b, pair->cpu, before, after);
}

/* A bit for each level at which the CPU has a domain, or may have one that the input lacks. */
static uint64_t level_bits(const struct levels *levels, const struct hierarchy *hierarchy,
			   uint32_t cpu)
{
	uint32_t level = NO_LEVEL;
	uint64_t bits = 0;

	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu)->nr_domains; i++) {
		level = hierarchy_domain(hierarchy, cpu, i)->level;
		bits |= UINT64_C(1) << level;
	}
	if (hierarchy_cpu(hierarchy, cpu)->cut)
		for (uint32_t i = levels->len; i-- && levels->order[i] != level;)
			bits |= UINT64_C(1) << levels->order[i];
	return bits;
}

static uint64_t levels_at_either_end(const struct booking *b, uint32_t cpu)
{
	return level_bits(b->levels, b->interval->old_hierarchy, cpu) |
	       level_bits(b->levels, b->interval->new_hierarchy, cpu);
}

/* `rebuilt`: the levels had counts that a rebuild took away, so zero is booked as a lower bound. */
static void book_level_gaps(const struct booking *b, uint32_t cpu, uint64_t levels, bool rebuilt)
{
	for (; levels; levels &= levels - 1) {
		const uint32_t group = level_group(b, (uint32_t)__builtin_ctzll(levels));

		if (rebuilt)
			book_gated(b, group, cpu, false);
		else
			ledger_book_gap(b->ledger, group, cpu, b->elapsed);
	}
}

static void book_domains(const struct booking *b, const struct cpu_pair *pair, enum rebuild rebuild)
{
	uint64_t unbooked = levels_at_either_end(b, pair->cpu);
	uint32_t count = pair->after->nr_counted;

	if (rebuild != REBUILD_CERTAIN)
		count = rebuild == REBUILD_UNKNOWN ? 0 : MIN(count, pair->before->nr_counted);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t level =
			hierarchy_domain(b->interval->new_hierarchy, pair->cpu, i)->level;
		uint64_t *sums =
			book_gated(b, level_group(b, level), pair->cpu, rebuild == REBUILD_NONE);

		unbooked &= ~(UINT64_C(1) << level);
		if (rebuild == REBUILD_CERTAIN)
			add_domain_values(sums, b->interval->new, pair->after, i);
		else if (sums)
			add_domain_gains(b, sums, pair, i);
	}
	book_level_gaps(b, pair->cpu, unbooked, rebuild != REBUILD_NONE);
	if (rebuild != REBUILD_NONE)
		book_incident(b, pair->cpu, INCIDENT_REBUILT);
}

static void book_missing_cpu(const struct booking *b, uint32_t cpu, enum incident why)
{
	book_cpu_line_gap(b, cpu, why);
	book_level_gaps(b, cpu, levels_at_either_end(b, cpu), false);
}

/* Tables sum one level over many CPUs, which is quicker if that level's cells are together. */
static void add_entries_by_level(const struct booking *b)
{
	for (uint32_t level = 0; level < b->levels->len; level++)
		vec_for_each(pair, &b->interval->pairs)
			if (pair->before && pair->after &&
			    levels_at_either_end(b, pair->cpu) >> level & 1)
				ledger_entry(b->ledger, level_group(b, level), pair->cpu);
}

static void book_cpus(const struct booking *b)
{
	const struct interval *interval = b->interval;
	AUTO_CPUSET struct cpuset unlisted = { 0 };

	cpuset_copy(&unlisted, &interval->old_hierarchy->unlisted);
	cpuset_or(&unlisted, &interval->new_hierarchy->unlisted);
	/* CPU lines first: they are read most, and this puts their cells together. */
	vec_for_each(pair, &interval->pairs) {
		if (pair->before && pair->after && interval_cpu_fell(interval, pair))
			book_cpu_line_gap(b, pair->cpu, INCIDENT_FELL);
		else if (pair->before && pair->after)
			book_cpu_line(b, pair);
	}
	if (b->ledger->cells.at[CELL_INTERVALS] == 1)
		add_entries_by_level(b);
	vec_for_each(pair, &interval->pairs) {
		if (pair->before && pair->after)
			book_domains(b, pair, b->state->rebuilds.at[pair - interval->pairs.at]);
		else if (!cpuset_has(&unlisted, pair->cpu))
			book_missing_cpu(b, pair->cpu,
					 pair->after ? INCIDENT_ADDED : INCIDENT_REMOVED);
	}
	cpuset_remove(&unlisted, &interval->new_hierarchy->never_listed);
	cpuset_for_each(cpu, &unlisted)
		book_missing_cpu(b, cpu, INCIDENT_UNLISTED);
}

static bool sched_ext_has_all(const struct sample *sample)
{
	return sample_schedstat(sample)->sched_ext == STATE_ON &&
	       !sample_schedstat(sample)->sched_ext_partial;
}

int schedstat_check(const struct account *account, const struct sample *sample, struct error *err)
{
	const struct schedstat_state *state = schedstat_state(account);
	const struct snapshot *snap = sample_snapshot(sample);

	if (state->has_domains && snap->domains.len && snap->domain_extras != state->domain_extras)
		return error_set(err,
				 "%s: its domain lines have more or fewer fields than earlier ones",
				 sample->where);
	if (snap->from_sysfs != state->absent)
		return error_set(err, "%s: only some samples of the run have /proc/schedstat",
				 sample->where);
	return 0;
}

void schedstat_book(struct account *account, const struct interval *interval)
{
	const struct booking b = booking_for(account, interval);
	struct schedstat_state *state = b.state;
	uint64_t *cells = account->ledger.cells.at;

	if (state->absent)
		return;
	state->counting = find_counting(&b);
	cells[state->off_cell] += state->counting == COUNTING_OFF;
	cells[state->partly_off_cell] += state->counting == COUNTING_PARTLY;
	cells[state->sched_ext_cell] +=
		sched_ext_has_all(interval->before) || sched_ext_has_all(interval->after);
	cells[state->partial_ext_cell] += sample_schedstat(interval->before)->sched_ext_partial ||
					  sample_schedstat(interval->after)->sched_ext_partial;
	add_level_groups(account, state, interval->new);
	rebuilds_find(&state->rebuilds, interval,
		      &run_topology(account->info)->lists[LIST_ISOLCPUS]);
	book_cpus(&b);
}

/* Any 32-bit counter may have wrapped since boot, so only the times are exact. */
void schedstat_book_since_boot(struct account *account, const struct sample *only)
{
	const struct booking b = booking_for(account, NULL);
	const struct snapshot *snap = sample_snapshot(only);
	uint64_t entries = 0;

	vec_for_each(cpu, &snap->cpus)
		entries |= snapshot_cpu_values(snap, cpu)[CPU_SCHED_COUNT];
	b.state->counting = entries ? COUNTING_ON : COUNTING_OFF;
	b.ledger->cells.at[b.state->off_cell] = !entries;

	vec_for_each(cpu, &snap->cpus) {
		const uint64_t *values = snapshot_cpu_values(snap, cpu);
		const bool exact = schedstat_pcount_is_whole(snap, values);

		add_values(exact ? ledger_book_exact(b.ledger, b.state->runtime_group, cpu->cpu)
				 : ledger_book_bound(b.ledger, b.state->runtime_group, cpu->cpu, 0),
			   values, NR_RUNTIME_FIELDS);
		add_values(book_gated(&b, b.state->gated_group, cpu->cpu, false),
			   values + NR_RUNTIME_FIELDS,
			   snapshot_cpu_width(snap) - NR_RUNTIME_FIELDS);
		for (uint32_t i = 0; i < cpu->nr_counted; i++) {
			const uint32_t level =
				hierarchy_domain(&account->hierarchy, cpu->cpu, i)->level;

			add_domain_values(book_gated(&b, level_group(&b, level), cpu->cpu, false),
					  snap, cpu, i);
		}
	}
}
