#include "schedstats/capture/process_details.h"

#include "schedstats/capture/process.h"

void process_details_forget(struct process_details *details, const struct sysroot *root)
{
	const char *enabled =
		sysroot_read(root, &details->text, "proc/sys/kernel/sched_autogroup_enabled");

	details->root = root;
	details->has_autogroups = enabled && streq(enabled, "1");
	details->autogroup_pid = 0;
	map_free(&details->parents);
}

void process_details_free(struct process_details *details)
{
	map_free(&details->parents);
	vec_free(&details->ancestors);
	buf_free(&details->text);
	buf_free(&details->cpuset);
}

void process_details_set_parent(struct process_details *details, uint32_t pid, uint32_t parent)
{
	map_put(&details->parents, pid, (size_t)parent + 1);
}

/* The leader's own stat file costs less than the process's, which sums every thread. */
static uint32_t parent_of(struct process_details *details, uint32_t pid)
{
	struct process_stat stat;

	if (!map_get(&details->parents, pid))
		process_details_set_parent(
			details, pid,
			process_stat_parse(&stat, sysroot_read(details->root, &details->text,
							       "proc/%u/task/%u/stat", pid, pid))
				? (uint32_t)stat.fields[STAT_PARENT]
				: 0);
	return (uint32_t)(map_get(&details->parents, pid) - 1);
}

const struct pids *process_ancestors(struct process_details *details, uint32_t pid)
{
	details->ancestors.len = 0;
	while (details->ancestors.len < MAX_ANCESTORS && (pid = parent_of(details, pid)))
		*vec_add(&details->ancestors) = pid;
	return &details->ancestors;
}

/* The file has "/autogroup-12 nice 0", or nothing for a process of the first session. */
struct autogroup process_autogroup(struct process_details *details, uint32_t pid)
{
	const char *text, *nice;

	if (!details->has_autogroups)
		return (struct autogroup){ 0 };
	if (details->autogroup_pid == pid)
		return details->autogroup;
	text = sysroot_read(details->root, &details->text, "proc/%u/autogroup", pid);
	nice = text && substr_starts(substr_of(text), "/autogroup-") ? strstr(text, " nice ")
								     : NULL;
	details->autogroup_pid = pid;
	details->autogroup = (struct autogroup){ 0 };
	if (nice)
		details->autogroup =
			(struct autogroup){ (uint32_t)strtoul(text + strlen("/autogroup-"), NULL,
							      10),
					    (int8_t)strtol(nice + strlen(" nice "), NULL, 10) };
	return details->autogroup;
}

const char *thread_cpuset(struct process_details *details, const struct thread_reading *thread)
{
	const char *path = sysroot_read_name(details->root, &details->cpuset,
					     "proc/%u/task/%u/cpuset", thread->pid, thread->tid);

	return path && path[0] == '/' && path[1] ? path : NULL;
}
