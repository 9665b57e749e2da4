/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The members of the kernel's structures that we read. libbpf finds each by its name when it loads
 * us. */
#ifndef TRACE_BPF_KERNEL_H
#define TRACE_BPF_KERNEL_H

#include <linux/types.h>

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#define TASK_RUNNING 0
#define TASK_DEAD 0x80
#define TASK_WAKING 0x200
#define PF_EXITING 0x00000004
#define PF_KTHREAD 0x00200000
#define MAX_RT_PRIO 100
#define DEFAULT_PRIO 120
#define SCHED_FIFO 1
#define SCHED_RR 2
#define SCHED_IDLE 5
#define SCHED_DEADLINE 6
#define CPUHP_OFFLINE 0

enum cpu_idle_type { CPU_IDLE, CPU_NEWLY_IDLE };
enum migration_type { migrate_load };
enum cgroup_subsys_id { cpu_cgrp_id };

/* libbpf adjusts a load to a member's real size only if ours is unsigned. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct sched_class {
	void *enqueue_task;
};

struct sched_domain {
	struct sched_domain *parent;
	unsigned int level, span_weight, nr_balance_failed;
	unsigned int flags, busy_factor, imbalance_pct, cache_nice_tries;
	unsigned long min_interval, max_interval;
	/* With CONFIG_SCHEDSTATS. Linux 6.14 divides the imbalance in four. */
	unsigned int lb_count[3], lb_failed[3], lb_nobusyg[3], lb_nobusyq[3], lb_imbalance[3];
	unsigned int lb_imbalance_load[3], lb_imbalance_util[3], lb_imbalance_task[3];
	unsigned int lb_imbalance_misfit[3];
	unsigned long span[];
};

struct rt_rq {
	unsigned int rt_nr_running;
	unsigned int rt_throttled; /* from Linux 6.12, only with CONFIG_RT_GROUP_SCHED */
};

struct task_group {
	struct cfs_rq **cfs_rq; /* in newer kernels, a per-CPU pointer */
};

struct cfs_rq {
	struct rq *rq;
	struct task_group *tg;
	unsigned int runtime_enabled, throttle_count;
	unsigned int h_nr_queued, h_nr_runnable;   /* from Linux 6.14, and in later 6.12 */
	unsigned int h_nr_idle, idle_h_nr_running; /* its name from Linux 6.14, and before */
	__u64 throttled_clock_self, throttled_clock_self_time; /* from Linux 6.6 */
	__u64 throttled_clock_pelt, throttled_clock_pelt_time;
};

struct rq {
	__u64 clock, clock_task, clock_pelt;
	unsigned long lost_idle_time;
	unsigned int cpu, nr_running, active_balance, online, ttwu_pending;
	struct task_struct *curr, *stop;
	struct sched_domain *sd;
	struct cfs_rq cfs;
	struct rt_rq rt;
};

struct lb_env {
	struct sched_domain *sd;
	struct rq *dst_rq;
	unsigned int dst_cpu;
	enum cpu_idle_type idle;
	enum migration_type migration_type;
};

struct sched_statistics {
	__u64 nr_failed_migrations_affine, nr_failed_migrations_running, nr_failed_migrations_hot;
};

struct sched_entity {
	__u64 sum_exec_runtime;
	unsigned char sched_delayed; /* from Linux 6.12 */
	struct sched_entity *parent;
	struct cfs_rq *cfs_rq;
};

struct sched_rt_entity {
	struct rt_rq *rt_rq; /* with CONFIG_RT_GROUP_SCHED */
};

struct timerqueue_node {
	__s64 expires;
};

struct hrtimer {
	struct timerqueue_node node;
};

struct sched_dl_entity {
	__u64 dl_runtime, dl_period;
	unsigned int dl_throttled : 1, dl_yielded : 1;
	struct hrtimer dl_timer;
};

struct sched_info {
	unsigned long pcount;
	unsigned long long run_delay, last_arrival, last_queued;
};

struct kernfs_node {
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct autogroup {
	unsigned long id;
	int nice;
};

struct signal_struct {
	int nr_threads;
	struct autogroup *autogroup; /* with CONFIG_SCHED_AUTOGROUP */
};

struct cpumask {
	unsigned long bits[1];
};

struct task_struct {
	/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*): the kernel's name. */
	unsigned int __state;
	unsigned int flags, policy, rt_priority;
	unsigned int nr_cpus_allowed, exit_state;
	int prio, static_prio, pid, tgid;
	unsigned int on_rq;
	unsigned int in_execve : 1;
	bool throttled;		    /* from Linux 6.18 */
	unsigned int preferred_llc; /* with CONFIG_SCHED_CACHE */
	struct mutex *blocked_on;
	struct sched_entity se;
	struct sched_statistics stats;
	struct sched_rt_entity rt;
	struct sched_dl_entity dl, *dl_server; /* the second from Linux 6.8 */
	const struct sched_class *sched_class;
	struct cpumask cpus_mask;
	struct sched_info sched_info;
	struct task_struct *real_parent, *group_leader;
	struct pid *thread_pid;
	unsigned long nvcsw, nivcsw;
	__u64 start_time, start_boottime;
	char comm[16];
	struct signal_struct *signal;
	struct css_set *cgroups;
};

struct bpf_iter_meta {
	struct seq_file *seq;
	__u64 session_id;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#pragma clang attribute pop

#endif
