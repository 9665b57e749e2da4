#include "report/accounting/rebuild.h"

/* A wrap that needs more events than the CPU's activity explains, by this much, is a reset. */
#define WRAP_FACTOR 4
#define WRAP_SLACK 65536
#define CLOCK_WRAP_SLACK 2000
/* Counters are read without a lock, so identities between them are out by a few. */
#define READ_SKEW 24
#define SKEW_SHARE 1000
#define SUSPEND_NS (10 * NS_PER_MS)

/* What one CPU's own lines show. */
enum sign {
	SIGN_NEW_CHAIN = 1 << 0,
	SIGN_NEW_LENGTH = 1 << 1, /* the same chain, with more or fewer domains at the top */
	SIGN_FELL = 1 << 2,	  /* a counter went down, be it by a wrap */
	SIGN_ZEROED = 1 << 3,	  /* and no wrap explains it */
	SIGN_SUSPECT = 1 << 4,	  /* its counters grew, but do not add up */
	SIGN_TOO_OLD = 1 << 5,	  /* it has counted more than fits in the interval */
	SIGN_ANCIENT = 1 << 6,	  /* and far more */
};

/* One CPU's lines at both ends. */
struct chains {
	const struct interval *interval;
	const struct cpu_pair *pair;
	const struct snapshot *old, *new;
	uint32_t shared; /* domains that both ends list */
};

static uint32_t cpu_gain(const struct chains *c, enum cpu_field field)
{
	return (uint32_t)(snapshot_cpu_values(c->new, c->pair->after)[field] -
			  snapshot_cpu_values(c->old, c->pair->before)[field]);
}

static unsigned chain_signs(const struct chains *c)
{
	const struct snapshot_cpu *before = c->pair->before, *after = c->pair->after;

	if (c->shared &&
	    memcmp(snapshot_domain(c->old, before, 0), snapshot_domain(c->new, after, 0),
		   c->shared * sizeof(struct snapshot_domain)) != 0)
		return SIGN_NEW_CHAIN;
	if ((before->nr_domains < after->nr_domains && !before->cut) ||
	    (after->nr_domains < before->nr_domains && !after->cut))
		return SIGN_NEW_LENGTH;
	return 0;
}

/* Periodic balancing runs at most once a jiffy in each domain, which makes it a clock. */
static unsigned age_signs(const struct chains *c)
{
	const uint64_t jiffies = c->interval->jiffies;
	uint64_t most = 0;

	for (uint32_t i = 0; i < c->pair->after->nr_domains; i++) {
		const uint32_t *after = snapshot_domain_values(c->new, c->pair->after, i);

		most = MAX(most, (uint64_t)after[DOMAIN_LB(TYPE_BUSY, LB_COUNT)] +
					 after[DOMAIN_LB(TYPE_IDLE, LB_COUNT)]);
	}
	if (most <= jiffies + jiffies / 16 + READ_SKEW)
		return 0;
	return SIGN_TOO_OLD | (most / WRAP_FACTOR > jiffies + 1000 ? SIGN_ANCIENT : 0);
}

static unsigned fall_signs(const struct chains *c, const uint32_t *before, const uint32_t *after)
{
	uint64_t activity;
	unsigned signs = 0, falls = 0;

	for (size_t i = 0; i < NR_DOMAIN_FIELDS; i++)
		falls += after[i] < before[i];
	if (!falls)
		return 0;

	activity =
		c->interval->jiffies + cpu_gain(c, CPU_SCHED_COUNT) + cpu_gain(c, CPU_TTWU_COUNT);
	for (size_t i = 0; i < NR_DOMAIN_FIELDS; i++) {
		const bool is_clock =
			i == DOMAIN_LB(TYPE_BUSY, LB_COUNT) || i == DOMAIN_LB(TYPE_IDLE, LB_COUNT);
		const uint64_t gain = after[i] - before[i];

		if (after[i] >= before[i] || field_is_imbalance(i))
			continue;
		signs |= SIGN_FELL;
		if (is_clock ? gain / WRAP_FACTOR >
				       c->interval->jiffies + CLOCK_WRAP_SLACK / WRAP_FACTOR
			     : gain / WRAP_FACTOR > activity + WRAP_SLACK / WRAP_FACTOR)
			signs |= SIGN_ZEROED;
	}
	return signs;
}

static bool exceeds_skew(int64_t excess, uint32_t events)
{
	return excess > READ_SKEW + events / SKEW_SHARE;
}

/* No attempt is both balanced and failed. */
static bool outcomes_exceed_attempts(const uint32_t *before, const uint32_t *after)
{
	for (size_t type = 0; type < NR_IDLE_TYPES; type++) {
		const uint32_t *old = before + DOMAIN_LB(type, 0),
			       *new = after + DOMAIN_LB(type, 0);
		const uint32_t attempts = new[LB_COUNT] - old[LB_COUNT];
		const uint32_t outcomes =
			new[LB_BALANCED] - old[LB_BALANCED] + new[LB_FAILED] - old[LB_FAILED];

		if (exceeds_skew((int32_t)(outcomes - attempts), attempts))
			return true;
	}
	return false;
}

/* Where the top span holds every CPU, each wake-up is local or booked to one of the domains. */
static bool wakeups_went_missing(const struct chains *c)
{
	const struct span *top = snapshot_partition(c->new, c->pair->after);
	const uint32_t wakeups = cpu_gain(c, CPU_TTWU_COUNT);
	const uint32_t remote = wakeups - cpu_gain(c, CPU_TTWU_LOCAL);
	uint32_t old = 0, new = 0;

	if (!top || top->count != c->new->cpus.len || top->count != c->old->cpus.len ||
	    c->pair->before->cut || c->pair->after->cut)
		return false;
	for (uint32_t i = 0; i < c->shared; i++) {
		old += snapshot_domain_values(c->old, c->pair->before, i)[DOMAIN_TTWU_WAKE_REMOTE];
		new += snapshot_domain_values(c->new, c->pair->after, i)[DOMAIN_TTWU_WAKE_REMOTE];
	}
	/* After a reset, the domains can hold no more than this interval's wake-ups. */
	return exceeds_skew((int32_t)(remote - (new - old)), wakeups) &&
	       !exceeds_skew((int64_t) new - remote, 0);
}

static unsigned signs_of(const struct interval *interval, const struct cpu_pair *pair)
{
	const struct chains c = { interval, pair, sample_snapshot(interval->before),
				  sample_snapshot(interval->after),
				  MIN(pair->before->nr_domains, pair->after->nr_domains) };
	unsigned signs = age_signs(&c) | chain_signs(&c);

	if (signs & SIGN_NEW_CHAIN)
		return signs;
	for (uint32_t i = 0; i < c.shared; i++) {
		const uint32_t *before = snapshot_domain_values(c.old, pair->before, i);
		const uint32_t *after = snapshot_domain_values(c.new, pair->after, i);

		signs |= fall_signs(&c, before, after);
		if (!signs && outcomes_exceed_attempts(before, after))
			signs |= SIGN_SUSPECT;
	}
	return !signs && wakeups_went_missing(&c) ? SIGN_SUSPECT : signs;
}

static void add_partitions(struct cpuset *cpus, const struct interval *interval,
			   const struct cpu_pair *pair)
{
	const struct span *tops[] = {
		snapshot_partition(sample_snapshot(interval->before), pair->before),
		snapshot_partition(sample_snapshot(interval->after), pair->after)
	};

	array_for_each(top, tops) {
		if (*top) {
			cpuset_or(cpus, &(*top)->cpus);
			cpuset_add(cpus, pair->cpu);
		}
	}
}

/* Whether something that rebuilds domains happened, but not where it shows which. */
static bool rebuilt_somewhere(const struct interval *interval)
{
	const struct sample *after = interval->after;
	const uint64_t *old = interval->before->clocks.ns, *new = after->clocks.ns;
	AUTO_CPUSET struct cpuset visitors = { 0 };
	const int64_t suspended =
		(int64_t)((new[CLOCK_KIND_BOOTTIME] - old[CLOCK_KIND_BOOTTIME]) -
			  (new[CLOCK_KIND_MONOTONIC] - old[CLOCK_KIND_MONOTONIC]));

	if (!cpuset_empty(&sample_schedstat(after)->evidence.bounced)) {
		AUTO_CPUSET struct cpuset listed = { 0 };

		cpuset_copy(&visitors, &sample_schedstat(after)->evidence.bounced);
		snapshot_listed(sample_snapshot(after), &listed);
		cpuset_remove(&visitors, &listed);
		cpuset_remove(&visitors, &interval->topology->lists[LIST_ISOLCPUS]);
	}
	return sample_schedstat(after)->evidence.somewhere || !cpuset_empty(&visitors) ||
	       suspended > (int64_t)(SUSPEND_NS + after->clocks.error_ns +
				     interval->before->clocks.error_ns);
}

static enum fate fate_of(unsigned signs, bool rebuilt, bool torn)
{
	if (signs & (SIGN_NEW_CHAIN | SIGN_FELL) || (signs & SIGN_NEW_LENGTH && !torn))
		return rebuilt && !(signs & SIGN_ANCIENT) ? FATE_RESET : FATE_INSCRUTABLE;
	/* Where a snapshot contradicts itself, these may still be the domains that they were. */
	return rebuilt && !torn && !(signs & SIGN_TOO_OLD) ? FATE_RESET : FATE_MAYBE_RESET;
}

void rebuilds_find(struct rebuilds *rebuilds, const struct interval *interval)
{
	const struct rebuild_evidence *evidence = &sample_schedstat(interval->after)->evidence;
	AUTO_CPUSET struct cpuset rebuilt = { 0 }, suspected = { 0 }, cleared = { 0 }, torn = { 0 };
	const bool anywhere = rebuilt_somewhere(interval);
	uint8_t *fate;

	rebuilds->fates.len = 0;
	fate = vec_extend(&rebuilds->fates, interval->pairs.len);
	for (size_t i = 0; i < interval->pairs.len; i++) {
		const struct cpu_pair *pair = &interval->pairs.at[i];
		const unsigned signs = pair->before && pair->after ? signs_of(interval, pair) : 0;

		fate[i] = (uint8_t)signs;
		if (!pair->before || !pair->after)
			continue;
		if (signs & (SIGN_NEW_CHAIN | SIGN_NEW_LENGTH | SIGN_ZEROED) ||
		    cpuset_has(&evidence->bounced, pair->cpu))
			add_partitions(&rebuilt, interval, pair);
		else if (signs & SIGN_TOO_OLD && !cpuset_has(&cleared, pair->cpu))
			add_partitions(&cleared, interval, pair);
		else if (signs & SIGN_SUSPECT || cpuset_has(&evidence->recreated, pair->cpu))
			add_partitions(&suspected, interval, pair);
	}
	cpuset_remove(&suspected, &cleared);
	cpuset_or(&rebuilt, &suspected);
	if (!cpuset_empty(&rebuilt)) {
		snapshot_inconsistent(sample_snapshot(interval->before), &torn);
		snapshot_inconsistent(sample_snapshot(interval->after), &torn);
	}

	for (size_t i = 0; i < interval->pairs.len; i++) {
		const struct cpu_pair *pair = &interval->pairs.at[i];
		const bool doubted = anywhere && pair->after && pair->after->nr_domains &&
				     !cpuset_has(&cleared, pair->cpu);

		fate[i] = cpuset_has(&rebuilt, pair->cpu) || doubted
				  ? fate_of(fate[i], cpuset_has(&rebuilt, pair->cpu),
					    cpuset_has(&torn, pair->cpu))
				  : FATE_KEPT;
	}
}
