#include "report/accounting/rebuild.h"

/* A counter that fell was reset, if a wrap would need this many times the CPU's activity. */
#define WRAP_FACTOR 4
#define WRAP_SLACK 65536
#define PERIODIC_WRAP_SLACK 2000
/* Counters are read without a lock, so identities between them are out by a few. */
#define READ_SKEW 24
#define SKEW_SHARE 1000
#define SUSPEND_NS (10 * NS_PER_MS)

/* What one CPU's own lines show. */
enum sign {
	SIGN_NEW_SPANS = 1 << 0,    /* a domain has another span or name */
	SIGN_NEW_TOP = 1 << 1,	    /* the same spans, with more or fewer domains at the top */
	SIGN_FELL = 1 << 2,	    /* a counter went down, perhaps by a wrap */
	SIGN_ZEROED = 1 << 3,	    /* and no wrap explains it */
	SIGN_INCONSISTENT = 1 << 4, /* its counters grew, but do not add up */
	SIGN_OLDER = 1 << 5,	    /* its domains have counted more than fits in the interval */
	SIGN_MUCH_OLDER = 1 << 6,   /* and far more */
};

/* One CPU's lines at both ends. */
struct cpu_lines {
	const struct interval *interval;
	const struct cpu_pair *pair;
	const struct snapshot *old, *new;
	uint32_t shared; /* domains that have counters at both ends */
};

static uint32_t cpu_gain(const struct cpu_lines *c, enum cpu_field field)
{
	return (uint32_t)(snapshot_cpu_values(c->new, c->pair->after)[field] -
			  snapshot_cpu_values(c->old, c->pair->before)[field]);
}

static unsigned span_signs(const struct cpu_lines *c)
{
	const struct snapshot_cpu *before = c->pair->before, *after = c->pair->after;

	if (c->shared &&
	    memcmp(snapshot_domain(c->old, before, 0), snapshot_domain(c->new, after, 0),
		   c->shared * sizeof(struct snapshot_domain)) != 0)
		return SIGN_NEW_SPANS;
	if ((before->nr_domains < after->nr_domains && !before->cut) ||
	    (after->nr_domains < before->nr_domains && !after->cut))
		return SIGN_NEW_TOP;
	return 0;
}

/*
 * sched_balance_domains() balances a domain at most once a jiffy, so those counts give a least age.
 */
static unsigned age_signs(const struct cpu_lines *c)
{
	const uint64_t jiffies = c->interval->jiffies;
	uint64_t most = 0;

	for (uint32_t i = 0; i < c->pair->after->nr_counted; i++) {
		const uint32_t *after = snapshot_domain_values(c->new, c->pair->after, i);

		most = MAX(most, (uint64_t)after[DOMAIN_LB(TYPE_BUSY, LB_COUNT)] +
					 after[DOMAIN_LB(TYPE_IDLE, LB_COUNT)]);
	}
	if (most <= jiffies + jiffies / 16 + READ_SKEW)
		return 0;
	return SIGN_OLDER | (most / WRAP_FACTOR > jiffies + 1000 ? SIGN_MUCH_OLDER : 0);
}

static unsigned fall_signs(const struct cpu_lines *c, const uint32_t *before, const uint32_t *after)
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
		const bool is_periodic =
			i == DOMAIN_LB(TYPE_BUSY, LB_COUNT) || i == DOMAIN_LB(TYPE_IDLE, LB_COUNT);
		const uint64_t gain = after[i] - before[i];

		if (after[i] >= before[i] || field_is_imbalance(i))
			continue;
		signs |= SIGN_FELL;
		if (is_periodic ? gain / WRAP_FACTOR >
					  c->interval->jiffies + PERIODIC_WRAP_SLACK / WRAP_FACTOR
				: gain / WRAP_FACTOR > activity + WRAP_SLACK / WRAP_FACTOR)
			signs |= SIGN_ZEROED;
	}
	return signs;
}

static bool exceeds_skew(int64_t excess, uint32_t events)
{
	return excess > READ_SKEW + events / SKEW_SHARE;
}

/* sched_balance_rq() never counts an attempt as both balanced and failed. */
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

/*
 * If the top span holds every CPU, ttwu_stat() books each wake-up as local or to one of the
 * domains.
 */
static bool wakeups_went_missing(const struct cpu_lines *c)
{
	const struct span *top = snapshot_partition(c->new, c->pair->after);
	const uint32_t wakeups = cpu_gain(c, CPU_TTWU_COUNT);
	const uint32_t remote = wakeups - cpu_gain(c, CPU_TTWU_LOCAL);
	uint32_t old = 0, new = 0;

	if (!top || top->count != c->new->cpus.len || top->count != c->old->cpus.len ||
	    c->pair->before->cut || c->pair->after->cut || c->shared < c->pair->after->nr_domains)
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
	const struct cpu_lines c = { interval, pair, interval->old, interval->new,
				     MIN(pair->before->nr_counted, pair->after->nr_counted) };
	unsigned signs = age_signs(&c) | span_signs(&c);

	if (signs & SIGN_NEW_SPANS)
		return signs;
	for (uint32_t i = 0; i < c.shared; i++) {
		const uint32_t *before = snapshot_domain_values(c.old, pair->before, i);
		const uint32_t *after = snapshot_domain_values(c.new, pair->after, i);

		signs |= fall_signs(&c, before, after);
		if (!signs && outcomes_exceed_attempts(before, after))
			signs |= SIGN_INCONSISTENT;
	}
	return !signs && wakeups_went_missing(&c) ? SIGN_INCONSISTENT : signs;
}

static void add_partitions(struct cpuset *cpus, const struct interval *interval,
			   const struct cpu_pair *pair)
{
	const struct span *tops[] = { snapshot_partition(interval->old, pair->before),
				      snapshot_partition(interval->new, pair->after) };

	array_for_each(top, tops) {
		if (*top) {
			cpuset_or(cpus, &(*top)->cpus);
			cpuset_add(cpus, pair->cpu);
		}
	}
}

/*
 * True after a suspend, or a CPU that came and went: some domains were rebuilt, but nothing says
 * which.
 */
static bool rebuilt_somewhere(const struct interval *interval, const struct cpuset *isolcpus)
{
	const struct sample *after = interval->after;
	const uint64_t *old = interval->before->clocks.ns, *new = after->clocks.ns;
	AUTO_CPUSET struct cpuset came_and_went = { 0 };
	const int64_t suspended =
		(int64_t)((new[CLOCK_KIND_BOOTTIME] - old[CLOCK_KIND_BOOTTIME]) -
			  (new[CLOCK_KIND_MONOTONIC] - old[CLOCK_KIND_MONOTONIC]));

	if (!cpuset_empty(&sample_schedstat(after)->evidence.bounced)) {
		AUTO_CPUSET struct cpuset listed = { 0 };

		cpuset_copy(&came_and_went, &sample_schedstat(after)->evidence.bounced);
		snapshot_listed(interval->new, &listed);
		cpuset_remove(&came_and_went, &listed);
		cpuset_remove(&came_and_went, isolcpus);
	}
	return sample_schedstat(after)->evidence.somewhere || !cpuset_empty(&came_and_went) ||
	       suspended > (int64_t)(SUSPEND_NS + after->clocks.error_ns +
				     interval->before->clocks.error_ns);
}

static enum rebuild classify(unsigned signs, bool rebuilt, bool mid_rebuild)
{
	if (signs & (SIGN_NEW_SPANS | SIGN_FELL) || (signs & SIGN_NEW_TOP && !mid_rebuild))
		return rebuilt && !(signs & SIGN_MUCH_OLDER) ? REBUILD_CERTAIN : REBUILD_UNKNOWN;
	/* A snapshot taken in the middle of a rebuild may still show the old domains. */
	return rebuilt && !mid_rebuild && !(signs & SIGN_OLDER) ? REBUILD_CERTAIN
								: REBUILD_POSSIBLE;
}

/* Which partitions were rebuilt, going by all their CPUs. */
struct partitions {
	struct cpuset rebuilt;
	struct cpuset kept;	   /* they have a domain that is older than the interval */
	struct cpuset mid_rebuild; /* a snapshot contradicts itself about them */
};

/* Sets the signs of each pair too. */
static void judge_partitions(struct partitions *found, const struct interval *interval,
			     uint8_t *signs)
{
	const struct rebuild_evidence *evidence = &sample_schedstat(interval->after)->evidence;
	AUTO_CPUSET struct cpuset suspected = { 0 };

	for (size_t i = 0; i < interval->pairs.len; i++) {
		const struct cpu_pair *pair = &interval->pairs.at[i];

		if (!pair->before || !pair->after)
			continue;
		signs[i] = (uint8_t)signs_of(interval, pair);
		if (signs[i] & (SIGN_NEW_SPANS | SIGN_NEW_TOP | SIGN_ZEROED) ||
		    cpuset_has(&evidence->bounced, pair->cpu))
			add_partitions(&found->rebuilt, interval, pair);
		else if (signs[i] & SIGN_OLDER && !cpuset_has(&found->kept, pair->cpu))
			add_partitions(&found->kept, interval, pair);
		else if (signs[i] & SIGN_INCONSISTENT ||
			 cpuset_has(&evidence->recreated, pair->cpu))
			add_partitions(&suspected, interval, pair);
	}
	cpuset_remove(&suspected, &found->kept);
	cpuset_or(&found->rebuilt, &suspected);
	if (!cpuset_empty(&found->rebuilt)) {
		snapshot_inconsistent(interval->old, &found->mid_rebuild);
		snapshot_inconsistent(interval->new, &found->mid_rebuild);
	}
}

void rebuilds_find(struct rebuilds *rebuilds, const struct interval *interval,
		   const struct cpuset *isolcpus)
{
	AUTO_FREE uint8_t *signs = xcalloc(interval->pairs.len, sizeof(*signs));
	const bool somewhere = rebuilt_somewhere(interval, isolcpus);
	struct partitions found = { 0 };

	judge_partitions(&found, interval, signs);
	rebuilds->len = 0;
	vec_extend(rebuilds, interval->pairs.len);
	for (size_t i = 0; i < interval->pairs.len; i++) {
		const struct cpu_pair *pair = &interval->pairs.at[i];
		const bool rebuilt = cpuset_has(&found.rebuilt, pair->cpu);
		const bool doubtful = somewhere && !cpuset_has(&found.kept, pair->cpu);

		if (pair->before && pair->after &&
		    (rebuilt || (doubtful && pair->after->nr_domains)))
			rebuilds->at[i] = (uint8_t)classify(
				signs[i], rebuilt, cpuset_has(&found.mid_rebuild, pair->cpu));
	}
	cpuset_free(&found.rebuilt);
	cpuset_free(&found.kept);
	cpuset_free(&found.mid_rebuild);
}
