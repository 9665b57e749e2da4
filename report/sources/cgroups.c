#include "report/sources/cgroups.h"

#include <math.h>

#include "lib/clock.h"
#include "parse/cgroup_path.h"
#include "parse/recording/bad_lines.h"
#include "parse/sources/threads.h"
#include "report/sources/threads/threads.h"

struct state {
	struct member_pool pool; /* a cgroup's identity is a struct live_cgroup */
	/* The reader stores each path once, so its address is a key. */
	struct map slot_by_path;	      /* the slot plus one, or REMOVED */
	struct cgroup_paths paths;	      /* every one so far */
	struct map path_by_hash;	      /* an index of those, plus one */
	struct cgroup_paths changed, removed; /* in the latest sample */
	const char *chosen;
	uint32_t behind_cell; /* not a sum: 1 if the latest sample had no time to read them all */
};

#define REMOVED SIZE_MAX
/* A cell after a cgroup's counters. */
#define QUOTA_CHANGES NR_CGROUP_FIELDS

static void free_state(void *data)
{
	struct state *state = data;

	map_free(&state->slot_by_path);
	vec_free(&state->paths);
	map_free(&state->path_by_hash);
	vec_free(&state->changed);
	vec_free(&state->removed);
}

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, free_state);

static const struct state *state_of(const struct account *account)
{
	return attachments_peek(&account->sources, &in_account);
}

static struct live_cgroup *find(const struct state *state, const char *path)
{
	const size_t found = map_get(&state->slot_by_path, (uintptr_t)path);

	return found && found != REMOVED ? member_pool_identity(&state->pool, (uint32_t)found - 1)
					 : NULL;
}

const struct live_cgroup *cgroups_find(const struct account *account, const char *path)
{
	return find(state_of(account), path);
}

const struct cgroup_paths *cgroups_changed(const struct account *account)
{
	return &state_of(account)->changed;
}

const char *cgroups_chosen(const struct account *account)
{
	return state_of(account)->chosen;
}

static void retire(struct state *state, struct ledger *ledger, uint32_t slot)
{
	struct cgroup_reading *latest = member_pool_identity(&state->pool, slot);

	latest->gone = true;
	map_put(&state->slot_by_path, (uintptr_t)latest->path, REMOVED);
	ledger_book_gap(ledger, state->pool.group, slot, 0);
	member_pool_retire(&state->pool, ledger, slot);
}

/* The most that a counter can gain in a time. */
static uint64_t most_gain(const struct account *account, const struct cgroup_reading *reading,
			  enum cgroup_field field, uint64_t ns)
{
	const uint64_t cpus = MAX(account->hierarchy.cpus.len, 1);

	if (field == CGROUP_PERIODS || field == CGROUP_NR_THROTTLED)
		return ns && reading->period_us ? ns / NS_PER_US / reading->period_us + 1 : 0;
	return field == CGROUP_PRESSURE_NS ? ns : MIN(ns, UINT64_MAX / cpus) * cpus;
}

/* Release 0.2.0 took a renamed cgroup for a new one. */
static bool began_in_run(const struct account *account, const struct cgroup_reading *reading)
{
	const uint64_t usage_ns = reading->values[CGROUP_USAGE_NS];
	const uint64_t run_ns = account->ledger.cells.at[CELL_ELAPSED] + reading->outside_ns;

	return reading->flags & CGROUP_IS_NEW &&
	       (usage_ns == CGROUP_ABSENT ||
		usage_ns <= most_gain(account, reading, CGROUP_USAGE_NS, run_ns + NS_PER_SECOND));
}

static uint32_t add_cgroup(struct state *state, struct account *account,
			   const struct cgroup_reading *reading)
{
	const uint32_t slot = member_pool_add(&state->pool, &account->ledger);
	struct live_cgroup *cgroup = member_pool_identity(&state->pool, slot);

	map_put(&state->slot_by_path, (uintptr_t)reading->path, slot + 1);
	for (size_t i = 0; i < NR_CGROUP_FIELDS && !began_in_run(account, reading); i++)
		cgroup->latest.values[i] = CGROUP_ABSENT;
	cgroup->latest.quota_us = reading->quota_us;
	cgroup->latest.period_us = reading->period_us;
	return slot;
}

static bool quota_differs(const struct cgroup_reading *old, const struct cgroup_reading *new)
{
	return old->quota_us != new->quota_us || old->period_us != new->period_us;
}

/* Switching the cpu controller on or off makes the throttling counters appear, vanish or start
 * again. */
static void book_gains(struct state *state, struct account *account, uint32_t slot,
		       const struct cgroup_reading *new)
{
	struct live_cgroup *cgroup = member_pool_identity(&state->pool, slot);
	const struct cgroup_reading *old = &cgroup->latest;
	uint64_t *sums = ledger_book_exact(&account->ledger, state->pool.group, slot);
	const uint64_t outside_ns = old->early_ns + new->outside_ns;
	bool has_gap = old->outside_ns || outside_ns;

	for (enum cgroup_field i = 0; i < NR_CGROUP_FIELDS; i++) {
		cgroup->gains[i] = 0;
		if (new->values[i] >= old->values[i] && new->values[i] != CGROUP_ABSENT)
			cgroup->gains[i] = minus_or_zero(new->values[i] - old->values[i],
							 most_gain(account, new, i, outside_ns));
		else
			has_gap |= new->values[i] != CGROUP_ABSENT;
		sums[i] += cgroup->gains[i];
	}
	sums[QUOTA_CHANGES] += quota_differs(old, new);
	if (has_gap)
		ledger_book_gap(&account->ledger, state->pool.group, slot, 0);
}

static void add_path(struct state *state, const struct account *account, const char *path)
{
	struct error ignored;

	*vec_add(&state->paths) = path;
	map_put(&state->path_by_hash, hash_bytes(HASH_START, path, strlen(path)), state->paths.len);
	if (account->chosen_cgroup && cgroup_answers_to(path, account->chosen_cgroup) &&
	    (!state->chosen || !cgroup_is_within(path, state->chosen)))
		state->chosen =
			cgroup_choose((const char *[]){ path, state->chosen },
				      state->chosen ? 2 : 1, account->chosen_cgroup, &ignored);
}

/* The stored path that equals the start of this one, or NULL. */
static const char *stored_prefix(const struct state *state, const char *path, size_t length)
{
	const size_t found = map_get(&state->path_by_hash, hash_bytes(HASH_START, path, length));

	return found && strlen(state->paths.at[found - 1]) == length ? state->paths.at[found - 1]
								     : NULL;
}

const struct live_cgroup *cgroups_find_named(const struct account *account, struct substr path)
{
	return cgroups_find(account, stored_prefix(state_of(account), path.at, path.len));
}

const struct live_cgroup *cgroups_find_nearest(const struct account *account, const char *path)
{
	const struct state *state = state_of(account);
	const struct live_cgroup *cgroup = find(state, path);

	for (size_t length = path ? strlen(path) : 0; !cgroup && length > 1;)
		if (path[--length] == '/')
			cgroup = find(state, stored_prefix(state, path, length));
	return cgroup;
}

/* After the sample's readings, of which a parent's may come after its child's. */
static void link_parents(struct state *state)
{
	vec_for_each(path, &state->changed) {
		struct live_cgroup *cgroup = find(state, *path);

		if (cgroup && !cgroup->parent)
			cgroup->parent = stored_prefix(state, *path, cgroup_parent_length(*path));
	}
}

static void clear_gains(struct state *state)
{
	vec_for_each(path, &state->changed) {
		struct live_cgroup *cgroup = find(state, *path);

		if (cgroup)
			memset(cgroup->gains, 0, sizeof(cgroup->gains));
	}
	state->changed.len = 0;
}

static bool hits_quota(const struct account *account, const struct live_cgroup *old, bool is_live,
		       const struct cgroup_reading *new)
{
	const uint64_t throttles = new->values[CGROUP_NR_THROTTLED];

	if (!account->samples)
		return throttles && throttles != CGROUP_ABSENT;
	if (!is_live || quota_differs(&old->latest, new))
		return true;
	return old->gains[CGROUP_PERIODS] ? old->gains[CGROUP_NR_THROTTLED] > 0 : old->hits_quota;
}

static void book_sample(struct account *account, const struct sample *sample)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	account->ledger.cells.at[state->behind_cell] = sample_cgroups(sample)->behind;
	clear_gains(state);
	vec_for_each(reading, sample_cgroups(sample)) {
		const size_t found = map_get(&state->slot_by_path, (uintptr_t)reading->path);
		struct live_cgroup *old = find(state, reading->path);
		const bool is_live = old && !old->latest.gone;
		struct live_cgroup *cgroup;
		uint32_t slot = (uint32_t)found - 1;

		if (reading->gone && is_live) {
			old->latest.gone = true;
			/* It may have been in use since its last reading. */
			ledger_book_exact(&account->ledger, state->pool.group, slot);
			*vec_add(&state->removed) = reading->path;
		}
		if (reading->gone)
			continue;
		if (old && !is_live)
			retire(state, &account->ledger, slot);
		if (!found)
			add_path(state, account, reading->path);
		*vec_add(&state->changed) = reading->path;
		if (!is_live)
			slot = add_cgroup(state, account, reading);
		if (account->samples)
			book_gains(state, account, slot, reading);
		cgroup = member_pool_identity(&state->pool, slot);
		cgroup->hits_quota = hits_quota(account, cgroup, is_live, reading);
		cgroup->latest = *reading;
		/* Only a late reading at the start leaves the next step short. */
		cgroup->latest.outside_ns = account->samples ? 0 : reading->outside_ns;
		if (!isnan(cgroup_quota_cpus(reading))) {
			cgroup->last_quota_ns = reading->quota_us * NS_PER_US;
			cgroup->last_period_ns = reading->period_us * NS_PER_US;
		}
	}
	link_parents(state);
}

static void retire_removed(struct account *account)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	vec_for_each(path, &state->removed) {
		const struct live_cgroup *cgroup = find(state, *path);

		if (cgroup && cgroup->latest.gone)
			retire(state, &account->ledger,
			       (uint32_t)map_get(&state->slot_by_path, (uintptr_t)*path) - 1);
	}
	state->removed.len = 0;
}

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	account_add_pool(account, &state->pool, QUOTA_CHANGES + 1, sizeof(struct live_cgroup));
	state->behind_cell = ledger_add_cell(&account->ledger);
	book_sample(account, first);
}

/* For those whose removal was in a sample that is lost. */
static void retire_unlisted(struct account *account, const struct sample *sample)
{
	struct state *state = attachments_get(&account->sources, &in_account);
	AUTO_MAP struct map listed = { 0 };

	vec_for_each(reading, sample_cgroups(sample))
		map_put(&listed, (uintptr_t)reading->path, 1);
	for (uint32_t slot = 0; slot < member_pool_slots(&state->pool); slot++) {
		const struct cgroup_reading *latest = member_pool_identity(&state->pool, slot);

		if (!latest->gone && !map_get(&listed, (uintptr_t)latest->path))
			retire(state, &account->ledger, slot);
	}
}

static void book_gap_for_all(struct account *account)
{
	const struct member_pool *pool = &state_of(account)->pool;

	for (uint32_t slot = 0; slot < member_pool_slots(pool); slot++)
		ledger_book_gap(&account->ledger, pool->group, slot, 0);
}

static void book(struct account *account, const struct interval *interval)
{
	book_sample(account, interval->after);
	if (interval->after->lists_all_members)
		retire_unlisted(account, interval->after);
	if (sample_lacks_lines(interval->after, &cgroups_parser))
		book_gap_for_all(account);
}

struct visitor {
	void (*visit)(void *context, const struct cgroup *cgroup);
	void *context;
	bool idle;
};

static void visit_member(void *context, const struct member *member)
{
	const struct visitor *visitor = context;
	const struct cgroup_reading *latest = member->identity;

	visitor->visit(visitor->context,
		       &(struct cgroup){ member->number, latest, member->counters, member->has_gap,
					 latest->gone, visitor->idle,
					 member->counters[QUOTA_CHANGES] });
}

void cgroups_visit(const struct selection *selection,
		   void (*visit)(void *context, const struct cgroup *cgroup), void *context)
{
	const struct member_pool *pool = &state_of(selection->account)->pool;

	member_pool_visit(pool, selection->window, MEMBERS_BOOKED, visit_member,
			  &(struct visitor){ visit, context, false });
	member_pool_visit(pool, selection->window, MEMBERS_IDLE, visit_member,
			  &(struct visitor){ visit, context, true });
}

struct count {
	const char *path;
	enum cgroup_field field;
	uint64_t sum;
};

static void add_count(void *context, const struct cgroup *cgroup)
{
	struct count *count = context;

	if (streq(cgroup->latest->path, count->path))
		count->sum += cgroup->counters[count->field];
}

uint64_t cgroups_count(const struct selection *selection, const char *path, enum cgroup_field field)
{
	struct count count = { path, field };

	cgroups_visit(selection, add_count, &count);
	return count.sum;
}

struct counter cgroups_counter(const struct account *account, enum cgroup_field field)
{
	return (struct counter){ OF_CGROUP, (uint16_t)state_of(account)->pool.group,
				 (uint8_t)field };
}

bool cgroups_seen(const struct account *account)
{
	return state_of(account)->pool.added;
}

const char *cgroups_resolve(const struct account *account, const char *word, struct error *err)
{
	const char *chosen = run_tasks(account->info)->cgroup;
	VEC(const char *) found = { 0 };

	if (chosen && cgroup_answers_to(chosen, word))
		return chosen;
	vec_for_each(path, &state_of(account)->paths)
		if (cgroup_answers_to(*path, word))
			*vec_add(&found) = *path;
	chosen = found.len ? cgroup_choose(found.at, found.len, word, err) : NULL;
	if (!found.len)
		error_format(err, "--cgroup %s: %s has %s", word, account->info->label,
			     cgroups_seen(account)
				     ? "no such cgroup; '--by cgroup --all' lists them"
				     : "no cgroups");
	vec_free(&found);
	return chosen;
}

double cgroup_quota_cpus(const struct cgroup_reading *reading)
{
	if (reading->quota_us == CGROUP_ABSENT || reading->period_us == CGROUP_ABSENT ||
	    !reading->period_us)
		return NAN;
	return (double)reading->quota_us / (double)reading->period_us;
}

void cgroups_list_columns(const struct account *account, struct column_sink *sink)
{
	/* clang-format off */
	static const struct column_spec columns[NR_CGROUP_FIELDS] = {
		[CGROUP_USAGE_NS] = { "usage_ns", "USED", UNIT_NS,
		  .help = "CPU time that a cgroup and its descendants used, from cpu.stat or cpuacct.usage. "
			  "The root's is counted in ticks; where that is less than its children's sum, the sum is its lower bound." },
		[CGROUP_PERIODS] = { "nr_periods", "PERIODS", UNIT_COUNT,
		  .help = "Periods of a cgroup's quota in which it had work." },
		[CGROUP_NR_THROTTLED] = { "nr_throttled", "THROTTLES", UNIT_COUNT,
		  .help = "Periods in which a cgroup used up its own quota." },
		[CGROUP_THROTTLED_NS] = { "throttled_ns", "THROTTLED", UNIT_NS,
		  .help = "Time that a cgroup's own quota held it back, summed over the CPUs." },
		[CGROUP_PRESSURE_NS] = { "pressure_ns", "PRESSURE", UNIT_NS,
		  .help = "Time in which some task of a cgroup or its descendants waited for a CPU. "
			  "It is the 'some' line of cpu.pressure, a mean over the CPUs that had work. "
			  "Version 1 lacks it." },
		[CGROUP_LOCAL_THROTTLED_NS] = { "local_throttled_ns", "LOCAL-THROTTLED", UNIT_NS,
		  .help = "Time that any quota, its own or one above, held a cgroup back, summed over the CPUs. "
			  "It is from cpu.stat.local, which came with Linux 6.6." },
	};
	/* clang-format on */

	for (enum cgroup_field field = 0; field < NR_CGROUP_FIELDS; field++) {
		struct column_spec spec = columns[field];

		spec.kind = COLUMN_COUNTER;
		spec.counter = cgroups_counter(account, field);
		sink->add(sink, &spec);
	}
}

bool cgroups_are_behind(const struct selection *selection)
{
	const uint32_t cell = state_of(selection->account)->behind_cell;

	return cells_get(selection->window->from, cell) || cells_get(selection->window->to, cell);
}

void cgroups_note_sampling(const struct selection *selection, struct notes *notes)
{
	if (!cgroups_seen(selection->account))
		notes_add(notes, "cgroups-sampled", NULL,
			  "This input has no cgroups: only 'record' reads them, where they are "
			  "mounted.");
	else if (cgroups_are_behind(selection))
		notes_add(notes, "cgroups-sampled", NULL,
			  "Reading the cgroups took too long to do it at every sample, so some of "
			  "these counts may be from outside this part of the run.");
	if (cgroups_seen(selection->account) && !cpuset_empty(selection->filter))
		notes_add(notes, "cgroups-sampled", NULL,
			  "The kernel does not split a cgroup's counters by CPU, so -C applies "
			  "only to those of its threads.");
}

static void note_workload_gone(const struct selection *selection, struct notes *notes)
{
	const struct state *state = state_of(selection->account);
	const char *workload = selection_workload_cgroup(selection);

	vec_for_each(path, &state->paths)
		if (workload && streq(*path, workload) &&
		    map_get(&state->slot_by_path, (uintptr_t)*path) == REMOVED)
			notes_add(notes, "workload-gone", NULL,
				  "%s was removed or renamed before the run's end.", workload);
}

static const struct note_help note_helps[] = {
	{ "workload-gone", "The workload is a cgroup's path. Once no cgroup has that path, the "
			   "workload has no threads, even if they still run under another." },
	{ "cgroups-sampled", "Cgroups are read at each sample, and all of them at a run's ends. "
			     "With very many, a sample reads as many as its time allows, and "
			     "the others' counts go to a later interval. A cgroup's WAITED is the "
			     "sum over its sampled threads." },
	{ 0 },
};

const struct source_analyser cgroups_analyser = {
	.open = open_source,
	.book = book,
	.retire = retire_removed,
	.add_notes[NOTES_GAPS] = note_workload_gone,
	.note_helps = note_helps,
};
