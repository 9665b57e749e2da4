#include "report/accounting/account.h"

#include "report/topology/naming.h"

/* INITIAL_JIFFIES is this long before 2^32, to bring wrap-around bugs out early. */
#define BOOT_SECONDS_BEFORE_WRAP 300

void account_init(struct account *account, const struct run_info *info, const struct hints *hints)
{
	*account = (struct account){ .info = info, .hints = hints };
	ledger_init(&account->ledger);
}

void account_free(struct account *account)
{
	vec_for_each(log, &account->logs)
		interval_log_free(*log);
	vec_for_each(pool, &account->pools)
		member_pool_free(*pool);
	vec_free(&account->logs);
	vec_free(&account->pools);
	attachments_free(&account->sources);
	ledger_free(&account->ledger);
	vec_free(&account->start);
	hierarchy_free(&account->hierarchy);
	hierarchy_free(&account->previous_hierarchy);
	sample_free(&account->previous);
	vec_free(&account->interval.pairs);
}

void account_add_log(struct account *account, struct interval_log *log)
{
	*vec_add(&account->logs) = log;
}

void account_add_pool(struct account *account, struct member_pool *pool, size_t width,
		      size_t identity_size)
{
	member_pool_init(pool, &account->ledger, width, identity_size);
	*vec_add(&account->pools) = pool;
}

void account_forget(struct account *account, const struct cells *mark)
{
	vec_for_each(log, &account->logs)
		interval_log_forget(*log, mark);
	vec_for_each(pool, &account->pools)
		member_pool_forget(*pool, mark);
}

static int replace_hierarchy(struct account *account, const struct sample *sample,
			     struct error *err)
{
	const struct hierarchy_input input = { sample_snapshot(sample), run_topology(account->info),
					       account->info->kind, &account->previous_hierarchy };
	const struct naming naming = {
		.levels = &account->levels,
		.hierarchy = &account->hierarchy,
		.input = &input,
		.user_names = &account->hints->names,
		.kernel = account->info->kernel,
		.arch = account->info->arch,
	};

	hierarchy_free(&account->previous_hierarchy);
	account->previous_hierarchy = account->hierarchy;
	account->hierarchy = (struct hierarchy){ 0 };
	hierarchy_build(&account->hierarchy, &input);
	if (naming_apply(&naming, err) < 0)
		return error_wrap(err, "%s", sample->where);
	hierarchy_complete(&account->hierarchy, &account->levels);
	return 0;
}

static uint64_t jiffies_to_elapsed(const struct account *account, uint64_t jiffies)
{
	const uint64_t hz = account->hz;

	return hz ? jiffies / hz * NS_PER_SECOND + jiffies % hz * NS_PER_SECOND / hz : jiffies;
}

static void advance_clock(struct account *account)
{
	struct interval *interval = &account->interval;
	const struct clocks *before = &interval->before->clocks, *after = &interval->after->clocks;
	uint64_t *cells = account->ledger.cells.at;

	cells[CELL_INTERVALS]++;
	cells[CELL_JIFFIES] += interval->jiffies;
	/* Converting the total, not each interval, keeps rounding from adding up. */
	interval->elapsed =
		after->known
			? after->ns[CLOCK_KIND_MONOTONIC] - before->ns[CLOCK_KIND_MONOTONIC]
			: jiffies_to_elapsed(account, cells[CELL_JIFFIES]) - cells[CELL_ELAPSED];
	cells[CELL_ELAPSED] += interval->elapsed;
}

int account_begin_sample(struct account *account, const struct sample *sample, struct error *err)
{
	const enum input_kind kind = account->info->kind;
	struct interval *interval = &account->interval;

	if (!account->samples) {
		account->hz = account->info->hz ? account->info->hz : account->hints->hz;
		account->lacks_timestamps = sample_snapshot(sample)->lacks_timestamp;
		account->timed =
			sample->clocks.known || (account->hz && !account->lacks_timestamps);
		return replace_hierarchy(account, sample, err);
	}
	if (interval_pair(interval, &account->previous, sample, kind == INPUT_RECORDING, err) < 0)
		return -1;
	interval->old_hierarchy = interval->new_hierarchy = &account->hierarchy;
	/*
	 * perf's masks are those of its second snapshot, so only that one shows which CPUs it left
	 * out.
	 */
	if (kind == INPUT_PERF || !snapshot_same_hierarchy(interval->old, interval->new)) {
		if (replace_hierarchy(account, sample, err) < 0)
			return -1;
		interval->old_hierarchy = &account->previous_hierarchy;
	}
	advance_clock(account);
	return 0;
}

void account_end_sample(struct account *account, struct sample *sample)
{
	memcpy(&account->ledger.cells.at[CELL_CLOCKS], sample->clocks.ns,
	       sizeof(sample->clocks.ns));
	account->timestamp = sample_snapshot(sample)->jiffies;
	if (!account->samples++)
		cells_copy(&account->start, &account->ledger.cells);
	sample_swap(&account->previous, sample);
}

/* Only a 64-bit timestamp, and only with HZ, tells how long ago the boot was. */
void account_count_from_boot(struct account *account)
{
	uint64_t *cells = account->ledger.cells.at;

	account->since_boot = true;
	account->timed = account->hz && account->timestamp > UINT32_MAX;
	cells[CELL_INTERVALS] = 1;
	if (account->timed) {
		cells[CELL_JIFFIES] = account->timestamp - UINT32_MAX - 1 +
				      (uint64_t)BOOT_SECONDS_BEFORE_WRAP * account->hz;
		cells[CELL_ELAPSED] = jiffies_to_elapsed(account, cells[CELL_JIFFIES]);
	}
}

int account_check_names(const struct account *account, struct error *err)
{
	const uint32_t names = account->hints->names.len;

	if (names && account->levels.len && account->levels.at[0].origin == NAME_GUESSED)
		return error_set(err, "--names gives %u name%s, but %s has %u level%s", names,
				 plural(names), account->info->label, account->levels.len,
				 plural(account->levels.len));
	return 0;
}
