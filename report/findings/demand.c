#include "report/findings/demand.h"

#include <math.h>

#include "lib/clock.h"
#include "parse/cgroup_path.h"
#include "report/sources/threads/threads.h"

/* A wait that is open at either end can pass for sleep, so this much sleep is not counted. */
#define SLACK_NS (100.0 * NS_PER_MS)
#define SLACK_SHARE 0.05

struct filling {
	struct demands *demands;
	double window_ns;
};

/* No path has such an address. */
static uint64_t key_of_thread(uint32_t tid)
{
	return ~(uint64_t)tid;
}

/* It would run and sleep in the proportion that it did between its waits. */
static void add_thread(void *context, const struct thread *thread)
{
	const struct filling *filling = context;
	const struct thread_reading *latest = thread->latest;
	const bool is_deadline = latest->policy == POLICY_DEADLINE;
	const double alive_ns = (double)thread->alive_ns;
	const double ran_ns = (double)thread->counters[CPU_RQ_CPU_TIME];
	const double unhindered_ns = alive_ns - (double)thread->counters[THREAD_WAIT_NS] -
				     fmax(SLACK_NS, SLACK_SHARE * alive_ns);
	struct demand *demand;

	if (!(ran_ns > 0) || latest->flags & THREAD_IS_RECORDER)
		return;
	demand = vec_by_key(&filling->demands->all, &filling->demands->by_key,
			    is_deadline ? key_of_thread(latest->tid) : (uintptr_t)latest->cgroup);
	demand->cgroup = is_deadline ? NULL : latest->cgroup;
	demand->cpus += ran_ns / fmax(ran_ns, unhindered_ns) * alive_ns / filling->window_ns;
}

static void fill(struct demands *demands, const struct selection *selection)
{
	struct filling filling = { demands,
				   (double)MAX(window_cell(selection->window, CELL_ELAPSED), 1) };
	struct selection anywhere = *selection;

	anywhere.filter = &(const struct cpuset){ 0 };
	if (!demands->is_filled)
		threads_visit(&anywhere, THREADS_ACTIVE, add_thread, &filling);
	demands->is_filled = true;
}

double demand_of_cgroup(struct demands *demands, const struct selection *selection,
			const char *path)
{
	double cpus = 0;

	fill(demands, selection);
	vec_for_each(demand, &demands->all)
		cpus += demand->cgroup && cgroup_is_within(demand->cgroup, path) ? demand->cpus : 0;
	return cpus;
}

double demand_of_deadline_thread(struct demands *demands, const struct selection *selection,
				 uint32_t tid)
{
	const struct demand *demand;

	fill(demands, selection);
	demand = vec_by_key(&demands->all, &demands->by_key, key_of_thread(tid));
	return demand->cpus;
}

void demands_free(struct demands *demands)
{
	vec_free(&demands->all);
	map_free(&demands->by_key);
}
