/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * When each process changed cgroup. The tracepoint names only the leader, and before Linux 6.2 a
 * program cannot get from there to the other threads. So each reads this log later.
 */
#ifndef TRACE_BPF_CHANGE_LOG_H
#define TRACE_BPF_CHANGE_LOG_H

#include "schedstats/capture/trace/bpf/identity.h"

#define CHANGES_KEPT 64

struct change_log {
	__u64 count;
	struct cgroup_change at[CHANGES_KEPT];
};

/* In the leader. Only a process that has changed with several threads has one. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct change_log);
} change_logs SEC(".maps");

static __always_inline struct cgroup_stamp stamp_of(const struct task_struct *task,
						    const struct control *settings)
{
	return (struct cgroup_stamp){ (__u64)task->cgroups, settings->logged_changes };
}

static __always_inline bool may_have_changed(const struct task_struct *task,
					     const struct cgroup_stamp *since,
					     const struct control *settings)
{
	return since->css_set != (__u64)task->cgroups ||
	       since->logged_changes != settings->logged_changes;
}

static __always_inline bool same_cgroup(const struct cgroup_numbers *a,
					const struct cgroup_numbers *b)
{
	return a->cpu == b->cpu && a->v2 == b->v2;
}

static __always_inline struct change_log *change_log_of(const struct task_struct *task)
{
	return bpf_task_storage_get(&change_logs, task->group_leader, 0, 0);
}

static __always_inline struct cgroup_change *change_at(struct change_log *log, __u64 number)
{
	opaque(number);
	return &log->at[number & (CHANGES_KEPT - 1)];
}

/* The caller has cgroup_mutex. */
static __always_inline void log_change(struct task_struct *leader, __u64 now,
				       struct control *settings)
{
	struct change_log *log =
		bpf_task_storage_get(&change_logs, leader, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
	struct cgroup_change *change;

	if (!log) {
		count_loss(LOST_THREADS);
		return;
	}
	change = change_at(log, log->count);
	change->at = now;
	read_cgroup(&change->cgroup, leader, settings);
	barrier();
	log->count++;
	add(settings->logged_changes, 1);
}

struct change_search {
	struct pending_changes *pending;
	struct change_log *log;
	const struct task_trace *trace;
};

static long find_earlier_change(__u32 index, const struct change_search *search)
{
	struct pending_changes *pending = search->pending;
	const struct cgroup_change *change = change_at(search->log, pending->next - 1);

	if (change->at <= search->trace->followed_until)
		return 1;
	pending->next--;
	if (!same_cgroup(&change->cgroup, &search->trace->cgroup))
		pending->first_at = change->at;
	return 0;
}

static __noinline void find_changes(struct pending_changes *pending, const struct task_struct *task,
				    const struct task_trace *trace, __u64 now,
				    const struct control *settings)
{
	struct change_search search = { pending, 0, trace };

	*pending = (struct pending_changes){ stamp_of(task, settings) };
	barrier();
	search.log = change_log_of(task);
	pending->next = pending->end = search.log ? search.log->count : 0;
	/* The caller may have been held up since it read the clock. */
	now = max(now, trace->followed_until);
	if (search.log)
		now = max(now, change_at(search.log, pending->end - 1)->at);
	pending->present.at = now;
	read_cgroup(&pending->present.cgroup, task, settings);
	if (!same_cgroup(&pending->present.cgroup, &trace->cgroup))
		pending->first_at = now;
	if (search.log)
		bpf_loop(CHANGES_KEPT, find_earlier_change, &search, 0);
}

#endif
