#include "report/services.h"

#include "parse/cgroup_path.h"
#include "report/sources/cgroups.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"

/* Usage and run time are read at different moments, so they may differ by this part, and this much.
 */
#define SKEW_PARTS 20
#define SKEW_NS (10 * NS_PER_MS)

/* What the services gained in one window. */
struct gains {
	const struct account *account;
	struct services services; /* at[0] is for the tasks whose cgroup is unknown */
	/* Each gives an index plus one. */
	struct map by_cgroup, by_path, by_thread;
	struct histograms histograms;
};

static void service_free(struct service *service)
{
	free(service->name);
	free(service->path);
	free(service->pod_uid);
}

static struct service new_service(struct substr path)
{
	struct service service = { .path = substr_dup(path) };
	AUTO_BUF struct buf name = { 0 };

	cgroup_put_short_name(&name, service.path);
	service.name = xstrdup(buf_str(&name));
	service.pod_uid = cgroup_pod_uid(service.path);
	return service;
}

/* `cgroup` is a path that the reader stored, or NULL. */
static size_t index_of(struct gains *gains, const char *cgroup)
{
	size_t found = cgroup ? map_get(&gains->by_cgroup, (uintptr_t)cgroup) : 1;

	if (!found) {
		const struct substr path = { cgroup, cgroup_service_length(cgroup) };

		found = 2 + map_number(&gains->by_path, hash_bytes(HASH_START, path.at, path.len));
		if (found > gains->services.len)
			*vec_add(&gains->services) = new_service(path);
		map_put(&gains->by_cgroup, (uintptr_t)cgroup, found);
	}
	return found - 1;
}

static uint64_t *sums_of(struct gains *gains, const char *cgroup)
{
	const size_t index = index_of(gains, cgroup);

	return gains->services.at[index].sums;
}

static void add_thread(void *context, const struct thread *thread)
{
	struct gains *gains = context;
	uint64_t *sums = sums_of(gains, thread->latest->cgroup);
	uint64_t rest_ns = thread->counters[THREAD_WAIT_NS];

	map_put(&gains->by_thread, (uint32_t)thread->number,
		index_of(gains, thread->latest->cgroup) + 1);
	sums[SERVICE_RAN_NS] += thread->counters[CPU_RQ_CPU_TIME];
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		sums[SERVICE_CAUSES + cause] += thread->counters[THREAD_CAUSES + cause];
		rest_ns = minus_or_zero(rest_ns, thread->counters[THREAD_CAUSES + cause]);
	}
	sums[SERVICE_CAUSES + CAUSE_UNKNOWN] += rest_ns;
	vec_for_each(count, histograms_get(&gains->histograms, thread->number)) {
		size_t limit = 0;

		while (limit < NR_WAIT_LIMITS &&
		       bucket_start(count->bucket) >= WAIT_LIMIT_NS(limit))
			limit++;
		sums[SERVICE_WAITS + limit] += count->count;
	}
}

/* As with --cgroup, waiting behind any task of the same service has the cause `own`. */
static void add_holder(void *context, const struct wait_part *part)
{
	struct gains *gains = context;
	const size_t found = map_get(&gains->by_thread, part->thread);
	struct service *holder, *victim;
	uint64_t ns = (uint64_t)part->ns;
	size_t index;

	if (!found || !part->holder || !part->holder->cgroup || part->cause < CAUSE_REAL_TIME ||
	    part->cause > CAUSE_NEIGHBOUR)
		return;
	index = index_of(gains, part->holder->cgroup);
	holder = &gains->services.at[index];
	victim = &gains->services.at[found - 1];
	if (holder != victim) {
		holder->sums[SERVICE_CAUSED_NS] += ns;
	} else if (!streq(victim->path, "/")) {
		ns = MIN(ns, victim->sums[SERVICE_CAUSES + part->cause]);
		victim->sums[SERVICE_CAUSES + part->cause] -= ns;
		victim->sums[SERVICE_CAUSES + CAUSE_OWN] += ns;
	}
}

/* A cgroup's usage includes its children's. The root's is counted in ticks, and is too rough. */
static void add_usage(void *context, const struct cgroup *cgroup)
{
	const char *path = cgroup->latest->path;
	const uint64_t ns = cgroup->counters[CGROUP_USAGE_NS];
	struct gains *gains = context;
	const struct live_cgroup *parent;

	if (!ns || !path[1] || path[cgroup_service_length(path)])
		return;
	sums_of(gains, path)[SERVICE_USAGE_NS] += ns;
	parent = cgroups_find_named(gains->account,
				    (struct substr){ path, cgroup_parent_length(path) });
	if (parent)
		sums_of(gains, parent->latest.path)[SERVICE_NESTED_NS] += ns;
}

static uint64_t missed_ns_of(const uint64_t *sums)
{
	const uint64_t usage_ns = sums[SERVICE_USAGE_NS];

	return minus_or_zero(usage_ns, sums[SERVICE_NESTED_NS] + sums[SERVICE_RAN_NS] +
					       usage_ns / SKEW_PARTS + SKEW_NS);
}

uint64_t service_wait_ns(const struct service *service)
{
	uint64_t ns = 0;

	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++)
		ns += service->sums[SERVICE_CAUSES + cause];
	return ns;
}

static int most_waiting_first(const void *left, const void *right)
{
	return COMPARE(service_wait_ns(right), service_wait_ns(left));
}

/* Two series must never have the same labels. */
static bool has_same_labels(const struct service *a, const struct service *b)
{
	return streq(a->name, b->name) &&
	       streq(a->pod_uid ? a->pod_uid : "", b->pod_uid ? b->pod_uid : "");
}

/* Gives NULL for a new one without tasks of its own, such as system.slice or /docker. */
static struct service *place_of(struct service_totals *totals, const struct service *gain)
{
	if (!gain->name)
		return &totals->other;
	vec_for_each(service, &totals->services)
		if (has_same_labels(service, gain))
			return service;
	if (!gain->sums[SERVICE_RAN_NS] && !gain->sums[SERVICE_CAUSED_NS] &&
	    !service_wait_ns(gain) && !missed_ns_of(gain->sums))
		return NULL;
	if (totals->services.len == MOST_SERVICES)
		return &totals->other;
	*vec_add(&totals->services) = new_service(substr_of(gain->path));
	return vec_last(&totals->services);
}

static void add_gain(struct service *service, const struct service *gain, uint64_t now_ns)
{
	for (size_t i = 0; i < NR_SERVICE_SUMS; i++)
		service->sums[i] += gain->sums[i];
	service->missed_ns = MAX(service->missed_ns, missed_ns_of(service->sums));
	service->seen_ns = now_ns;
}

static void drop_gone(struct service_totals *totals, const struct account *account)
{
	size_t kept = 0;

	vec_for_each(service, &totals->services) {
		if (cgroups_find_named(account, substr_of(service->path)))
			service->seen_ns = totals->elapsed_ns;
		if (totals->elapsed_ns - service->seen_ns < SERVICE_KEPT_NS)
			totals->services.at[kept++] = *service;
		else
			service_free(service);
	}
	totals->services.len = kept;
}

static void add_services(struct service_totals *totals, const struct selection *selection)
{
	struct gains gains = { selection->account };

	vec_extend(&gains.services, 1);
	histograms_sum_ended(&gains.histograms, &threads_state(selection->account)->histograms,
			     selection->window);
	threads_visit(selection, THREADS_ACTIVE, add_thread, &gains);
	waiting_visit_thread_parts(selection->account, selection->window, add_holder, &gains);
	/* A trace misses no thread. */
	if (!totals->is_traced)
		cgroups_visit(selection, add_usage, &gains);

	/* Free places go to the services that waited most. */
	vec_sort(&gains.services, most_waiting_first);
	vec_for_each(gain, &gains.services) {
		struct service *service = place_of(totals, gain);

		if (service)
			add_gain(service, gain, totals->elapsed_ns);
		service_free(gain);
	}
	drop_gone(totals, selection->account);
	vec_free(&gains.services);
	map_free(&gains.by_cgroup);
	map_free(&gains.by_path);
	map_free(&gains.by_thread);
	histograms_free(&gains.histograms);
}

static struct level_totals *level_named(struct service_totals *totals, const char *name)
{
	vec_for_each(level, &totals->levels)
		if (streq(level->name, name))
			return level;
	*vec_add(&totals->levels) = (struct level_totals){ xstrdup(name) };
	return vec_last(&totals->levels);
}

static void add_level(struct service_totals *totals, const struct selection *selection, uint32_t id)
{
	const struct account *account = selection->account;
	const uint32_t group =
		ledger_level_group(&account->ledger, schedstat_state(account)->domain_group, id);
	struct level_totals *level = level_named(totals, account->levels.at[id].name);
	struct counter_sum sum;

	for (size_t field = 0; field < NR_DOMAIN_FIELDS; field++) {
		sum = (struct counter_sum){ 0 };
		window_sum(selection->window, group, field, NULL, 0, &sum);
		level->sums[field] += sum.total;
	}
	level->is_counted |= sum.counted > 0;
	level->incomplete_ns += MIN(sum.gap_time, window_cell(selection->window, CELL_ELAPSED));
}

static void add_machine(struct service_totals *totals, const struct selection *selection)
{
	const struct counter *causes = &waiting_counters(selection->account)[THREAD_CAUSES];

	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		struct counter_sum sum = { 0 };

		window_sum(selection->window, causes[cause].group, causes[cause].index, NULL, 0,
			   &sum);
		totals->causes[cause] += sum.total;
	}
}

void service_totals_add(struct service_totals *totals, const struct account *account,
			const struct window *window)
{
	const struct selection selection = { account, window, .filter = &(const struct cpuset){ 0 },
					     .level = ALL_LEVELS, .all_tasks = true };
	const uint64_t elapsed_ns = window_cell(window, CELL_ELAPSED);

	totals->elapsed_ns += elapsed_ns;
	totals->wall_ns = moment_of(window->to).clocks[CLOCK_KIND_WALL];
	totals->basis = waiting_basis(account);
	totals->is_traced = account_is_traced(account);
	if (threads_bounds(&selection) || threads_were_behind(&selection) ||
	    !run_has_all_tasks(account->info))
		totals->incomplete_ns += elapsed_ns;
	add_machine(totals, &selection);
	add_services(totals, &selection);
	for (uint32_t id = 0; id < account->levels.len && !schedstat_state(account)->absent; id++)
		add_level(totals, &selection, id);
}

void service_totals_free(struct service_totals *totals)
{
	vec_for_each(service, &totals->services)
		service_free(service);
	vec_for_each(level, &totals->levels)
		free(level->name);
	vec_free(&totals->services);
	vec_free(&totals->levels);
}
