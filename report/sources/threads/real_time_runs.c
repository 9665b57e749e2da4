#include "report/sources/threads/real_time_runs.h"

void real_time_runs_begin_interval(struct real_time_runs *runs)
{
	*runs = (struct real_time_runs){ .latest = runs->before, .before = runs->latest };
	runs->latest.len = 0;
}

void real_time_runs_add(struct real_time_runs *runs, uint32_t cpu, uint64_t ran_ns)
{
	vec_extend(&runs->latest, (size_t)cpu + 1)[cpu] += ran_ns;
}

static uint64_t ns_of(const struct ns_by_cpu *all, uint32_t cpu)
{
	return cpu < all->len ? all->at[cpu] : 0;
}

uint64_t real_time_runs_on(const struct real_time_runs *runs, uint32_t cpu, bool with_before)
{
	return ns_of(&runs->latest, cpu) + (with_before ? ns_of(&runs->before, cpu) : 0);
}

void real_time_runs_free(struct real_time_runs *runs)
{
	vec_free(&runs->latest);
	vec_free(&runs->before);
}
