#include "report/findings/cgroup_activity.h"

#include "parse/cgroup_path.h"
#include "report/sources/threads/threads.h"

struct lister {
	struct cgroup_activities *cgroups;
	struct map by_path; /* from a hash of it, to an index plus one */
};

static struct cgroup_activity *find(const struct lister *lister, const char *path, size_t length)
{
	const size_t found = map_get(&lister->by_path, hash_bytes(HASH_START, path, length));

	return found ? &lister->cgroups->at[found - 1] : NULL;
}

static struct cgroup_activity *parent_of(const struct lister *lister,
					 const struct cgroup_activity *cgroup)
{
	return find(lister, cgroup->latest.path, cgroup_parent_length(cgroup->latest.path));
}

static void add_cgroup(void *context, const struct cgroup *cgroup)
{
	const char *path = cgroup->latest->path;
	struct lister *lister = context;
	struct cgroup_activity *activity;

	if (cgroup->idle)
		return;
	activity = find(lister, path, strlen(path));
	if (!activity) {
		activity = vec_add(lister->cgroups);
		map_put(&lister->by_path, hash_bytes(HASH_START, path, strlen(path)),
			lister->cgroups->len);
	}
	activity->latest = *cgroup->latest;
	for (size_t i = 0; i < NR_CGROUP_FIELDS; i++)
		activity->gains[i] += (double)cgroup->counters[i];
}

void cgroup_activities_list(struct cgroup_activities *cgroups, const struct selection *selection,
			    const struct task_activities *tasks)
{
	const char *workload = selection_workload_cgroup(selection);
	struct lister lister = { cgroups };

	cgroups_visit(selection, add_cgroup, &lister);
	vec_for_each(cgroup, cgroups) {
		struct cgroup_activity *parent = parent_of(&lister, cgroup);

		cgroup->unsampled_ns += cgroup->gains[CGROUP_USAGE_NS];
		cgroup->has_workload =
			workload && (cgroup_is_within(cgroup->latest.path, workload) ||
				     cgroup_is_within(workload, cgroup->latest.path));
		if (parent)
			parent->unsampled_ns -= cgroup->gains[CGROUP_USAGE_NS];
	}
	vec_for_each(task, tasks) {
		struct cgroup_activity *cgroup =
			task->cgroup ? find(&lister, task->cgroup, strlen(task->cgroup)) : NULL;

		if (cgroup)
			cgroup->unsampled_ns -= task->ran_ns;
		for (; cgroup && task->in_workload && !cgroup->has_workload;
		     cgroup = parent_of(&lister, cgroup))
			cgroup->has_workload = true;
	}
	map_free(&lister.by_path);
}
