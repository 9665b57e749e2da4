#include "report/accounting/account.h"

#include "report/sources/booking.h"

/* Jiffies start this long before 2^32, to bring wrap-around bugs out early. */
#define BOOT_SECONDS_BEFORE_WRAP 300

_Static_assert(NR_RUN_CELLS - CELL_CLOCKS == NR_CLOCK_KINDS, "a cell for each clock");

void account_init(struct account *account, const struct run_info *info, const struct hints *hints)
{
	*account = (struct account){ .info = info, .hints = hints };
	ledger_init(&account->ledger);
}

static void open_books(struct account *account, const struct sample *sample)
{
	struct ledger *ledger = &account->ledger;

	account->version = sample_snapshot(sample)->version;
	account->layout = sample_snapshot(sample)->layout;
	account->cpu_extras = sample_snapshot(sample)->cpu_extras;
	account->hz = account->info->hz ? account->info->hz : account->hints->hz;
	account->timed = sample->clocks.known || account->hz;

	ledger_expect(ledger,
		      2 * sample_snapshot(sample)->cpus.len + sample_snapshot(sample)->domains.len,
		      sample_snapshot(sample)->cpu_values.len +
			      sample_snapshot(sample)->domain_values.len);
	ledger_add_group(ledger, NR_RUNTIME_FIELDS);
	ledger_add_group(ledger, NR_CPU_FIELDS - NR_RUNTIME_FIELDS + account->cpu_extras);
	ledger_add_group(ledger, NR_STAT_COUNTERS);
	ledger_add_group(ledger, NR_HISTORY_COUNTERS);
	ledger_add_group(ledger, NR_RUNTIME_FIELDS);
	for (size_t i = 0; i < run_events(account->info)->len; i++)
		ledger_add_group(ledger, NR_EVENT_COUNTERS);
}

/* A span can name a CPU that has no lines: in an excerpt, or when perf was given -C. */
static void find_unlisted(struct account *account, const struct sample *sample)
{
	const bool is_excerpt =
		account->info->kind == INPUT_TEXT &&
		(sample_snapshot(sample)->excerpt || vec_last(&sample_snapshot(sample)->cpus)->cut);
	AUTO_CPUSET struct cpuset listed = { 0 };

	cpuset_clear(&account->unlisted);
	/* perf has masks for its second snapshot only; ours can lag behind a hotplug. */
	if (account->info->kind == INPUT_RECORDING ||
	    (account->info->kind == INPUT_PERF && !account->samples))
		return;
	snapshot_listed(sample_snapshot(sample), &listed);
	snapshot_spanned(sample_snapshot(sample), &account->unlisted);
	cpuset_remove(&account->unlisted, &listed);

	cpuset_for_each(cpu, &account->unlisted)
		if (!hierarchy_has_seen(&account->hierarchy, cpu))
			cpuset_add(&account->unseen, cpu);
	cpuset_remove(&account->unseen, &listed);
	/* An excerpt need not show how far its partitions reach, nor the CPUs outside them. */
	for (uint32_t cpu = 0; is_excerpt && cpu < account->hierarchy.cpus.len; cpu++)
		if (!cpuset_has(&listed, cpu) &&
		    (hierarchy_cpu(&account->hierarchy, cpu)->state == CPU_BALANCED ||
		     hierarchy_cpu(&account->hierarchy, cpu)->state == CPU_NO_DOMAINS))
			cpuset_add(&account->unlisted, cpu);
	account->end_unseen |= is_excerpt && !sample_snapshot(sample)->domains.len;
}

/* Moves the account's shape to *old, and builds the sample's. */
static int reshape(struct account *account, const struct sample *sample, struct hierarchy *old,
		   struct error *err)
{
	const struct topology *topology = run_topology(account->info);
	const struct naming naming = { &account->levels,
				       &account->hierarchy,
				       old,
				       sample_snapshot(sample),
				       topology,
				       &account->hints->names,
				       account->info->kernel };

	if (account->levels.len && sample_snapshot(sample)->domains.len &&
	    sample_snapshot(sample)->domain_extras != account->domain_extras)
		return error_set(err,
				 "%s: its domain lines have more or fewer fields than earlier ones",
				 sample->where);
	if (sample_snapshot(sample)->domains.len)
		account->domain_extras = sample_snapshot(sample)->domain_extras;

	find_unlisted(account, sample);
	*old = account->hierarchy;
	account->hierarchy = (struct hierarchy){ 0 };
	hierarchy_build(&account->hierarchy, old, sample_snapshot(sample), topology,
			&account->unlisted);
	if (naming_apply(&naming, err) < 0)
		return error_wrap(err, "%s", sample->where);
	while (account->ledger.groups.len < account_level_group(account, account->levels.len))
		ledger_add_group(&account->ledger, NR_DOMAIN_FIELDS + account->domain_extras);
	for (uint32_t cpu = 0; cpu < topology->cpus.len; cpu++) {
		vec_extend(&account->packages, cpu + 1);
		if (topology_shared(topology, cpu, SHARE_PACKAGE))
			account->packages.at[cpu] = topology_shared(topology, cpu, SHARE_PACKAGE);
	}
	account->reshapes++;
	return 0;
}

static uint64_t jiffies_to_elapsed(const struct account *account, uint64_t jiffies)
{
	const uint64_t hz = account->hz;

	return hz ? jiffies / hz * NS_PER_SECOND + jiffies % hz * NS_PER_SECOND / hz : jiffies;
}

static void book_interval(struct account *account, const struct hierarchy *old,
			  struct cpuset *unlisted)
{
	struct interval *interval = &account->interval;
	const struct sample *before = interval->before, *after = interval->after;
	uint64_t *cells = account->ledger.cells.at;
	const uint64_t jiffies = cells[CELL_JIFFIES] + interval->jiffies;

	interval->elapsed = after->clocks.known
				    ? after->clocks.ns[CLOCK_KIND_MONOTONIC] -
					      before->clocks.ns[CLOCK_KIND_MONOTONIC]
				    : jiffies_to_elapsed(account, jiffies) - cells[CELL_ELAPSED];
	cells[CELL_INTERVALS]++;
	cells[CELL_JIFFIES] = jiffies;
	cells[CELL_ELAPSED] += interval->elapsed;
	cells[CELL_SCHED_EXT] += sample_schedstat(before)->sched_ext == STATE_ON ||
				 sample_schedstat(after)->sched_ext == STATE_ON;
	cells[CELL_THREADS_BEHIND] += sample_threads(after)->behind;

	cpuset_or(unlisted, &account->unlisted);
	book_schedstat(account, old, unlisted);
	book_busy_time(account);
	book_events(account);
}

int account_add(struct account *account, struct sample *sample, struct error *err)
{
	AUTO_CPUSET struct cpuset unlisted = { 0 };
	struct hierarchy old = { 0 };
	bool reshaped;
	int status = 0;

	if (!account->samples)
		open_books(account, sample);
	else if (interval_pair(&account->interval, &account->latest, sample,
			       account->info->kind == INPUT_RECORDING, err) < 0)
		return -1;

	account->interval.topology = run_topology(account->info);
	cpuset_copy(&unlisted, &account->unlisted);
	reshaped = !snapshot_same_hierarchy(sample_snapshot(&account->latest),
					    sample_snapshot(sample)) ||
		   account->info->kind == INPUT_PERF;
	if (reshaped)
		status = reshape(account, sample, &old, err);
	if (status == 0 && account->samples)
		book_interval(account, reshaped ? &old : &account->hierarchy, &unlisted);
	hierarchy_free(&old);
	if (status < 0)
		return -1;

	book_threads(account, sample);
	memcpy(&account->ledger.cells.at[CELL_CLOCKS], sample->clocks.ns,
	       sizeof(sample->clocks.ns));
	if (!account->samples++)
		cells_copy(&account->start, &account->ledger.cells);
	sample_swap(&account->latest, sample);

	return 0;
}

/* Only a 64-bit timestamp, and only with HZ, tells how long ago the boot was. */
static void count_from_boot(struct account *account)
{
	const uint64_t stamp = sample_snapshot(&account->latest)->jiffies;
	uint64_t *cells = account->ledger.cells.at;

	account->since_boot = true;
	account->timed = account->hz && stamp > UINT32_MAX;
	cells[CELL_INTERVALS] = 1;
	if (account->timed) {
		cells[CELL_JIFFIES] =
			stamp - UINT32_MAX - 1 + (uint64_t)BOOT_SECONDS_BEFORE_WRAP * account->hz;
		cells[CELL_ELAPSED] = jiffies_to_elapsed(account, cells[CELL_JIFFIES]);
	}
	book_since_boot(account);
}

int account_finish(struct account *account, struct error *err)
{
	const uint32_t names = account->hints->names.len;

	if (account->samples == 1 && account->info->kind == INPUT_TEXT)
		count_from_boot(account);
	if (names && account->levels.len && account->levels.at[0].origin == NAME_GUESSED)
		return error_set(err, "--names gives %u name%s, but %s has %u level%s", names,
				 plural(names), account->info->label, account->levels.len,
				 plural(account->levels.len));
	return 0;
}

void account_free(struct account *account)
{
	ledger_free(&account->ledger);
	vec_free(&account->start);
	hierarchy_free(&account->hierarchy);
	cpuset_free(&account->unseen);
	cpuset_free(&account->unlisted);
	vec_free(&account->packages);
	vec_free(&account->threads);
	map_free(&account->thread_by_tid);
	sample_free(&account->latest);
	vec_free(&account->interval.pairs);
	vec_free(&account->rebuilds.fates);
}
