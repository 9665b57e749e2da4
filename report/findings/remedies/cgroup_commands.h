/* Changes a cgroup's setting through what manages it: systemd, a container runtime, or its file. */
#ifndef REPORT_FINDINGS_REMEDIES_CGROUP_COMMANDS_H
#define REPORT_FINDINGS_REMEDIES_CGROUP_COMMANDS_H

#include "report/findings/remedies/remedy.h"
#include "report/sources/cgroups.h"

/* Of cpu.weight. Version 1's cpu.shares is scaled to that. */
#define LEAST_CGROUP_WEIGHT 1

bool cgroups_are_v1(const struct account *account);
/* True for a unit of the system's manager. */
bool cgroup_is_unit(const struct account *account, const char *path);

void command_set_quota(struct remedy *remedy, const struct account *account,
		       const struct live_cgroup *cgroup, uint64_t quota_us);
/* It also ends cpu.idle. */
void command_set_weight(struct remedy *remedy, const struct account *account,
			const struct live_cgroup *cgroup, uint64_t weight);
void command_set_idle(struct remedy *remedy, const struct account *account,
		      const struct live_cgroup *cgroup);
void command_set_cpus(struct remedy *remedy, const struct account *account, const char *path,
		      const struct cpuset *cpus);
/* For a cpuset of version 1 whose CPUs were not recorded. It adds them to those above it too. */
void command_add_cpus(struct remedy *remedy, const struct account *account, const char *path,
		      const struct cpuset *cpus);
/* For a file of the cpuset controller's tree that no manager has a setting for. */
void command_write_cpuset(struct remedy *remedy, const struct account *account, const char *path,
			  const char *file, const char *value);

#endif
