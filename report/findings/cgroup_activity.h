/* What the cgroups did in a window, as the rules read it. */
#ifndef REPORT_FINDINGS_CGROUP_ACTIVITY_H
#define REPORT_FINDINGS_CGROUP_ACTIVITY_H

#include "report/findings/task_activity.h"
#include "report/sources/cgroups.h"

struct cgroup_activity {
	struct cgroup_reading latest;
	double gains[NR_CGROUP_FIELDS];
	double unsampled_ns; /* what its own tasks ran beyond those that were sampled */
	bool has_workload;   /* it or a descendant */
};

struct cgroup_activities {
	struct cgroup_activity *at;
	size_t len, cap;
};

/* Lists those that were in use. */
void cgroup_activities_list(struct cgroup_activities *cgroups, const struct selection *selection,
			    const struct task_activities *tasks);

#endif
