/* What the threads did in a window, as the rules read it. */
#ifndef REPORT_FINDINGS_TASK_ACTIVITY_H
#define REPORT_FINDINGS_TASK_ACTIVITY_H

#include "report/findings/party.h"
#include "report/sources/source.h"

#define TASK_NAME_SIZE 32

/*
 * One thread; or, so that a long run with many takes little memory, the minor threads of one
 * process or program on one CPU. The one that waited most then stands for them.
 */
struct task_activity {
	char name[TASK_NAME_SIZE], process[TASK_NAME_SIZE];
	uint32_t tid, pid;
	uint64_t process_key; /* the same for the threads of a process, or the minor ones of a
				 program */
	uint64_t number;
	size_t threads;
	const char *cgroup;
	const struct span *allowed;
	uint32_t cpu; /* NO_CPU if unknown */
	enum policy policy;
	int priority;
	bool in_workload, of_kernel, is_recorder;
	bool exited;   /* unseen, so its last moments are missing */
	bool is_bound; /* its times are lower bounds */
	double ran_ns, slices;
	double stalled_ns, behind_rt_ns; /* as in struct thread */
	double wait_ns;			 /* that no finding has explained yet */
	double own_wait_ns;		 /* of the thread that stands for them */
};

struct task_activities {
	struct task_activity *at; /* by ascending CPU */
	size_t len, cap;
};

void task_activities_list(struct task_activities *tasks, const struct selection *selection);

static inline double task_own_wait_ns(const struct task_activity *task)
{
	return MIN(task->own_wait_ns, task->wait_ns);
}

/* True if it was on one of the CPUs; or, where its CPU is unknown, may use one. */
bool task_is_on(const struct task_activity *task, const struct cpuset *cpus);

/* True if it was on the CPU; or, where its CPU is unknown, may use no other. */
static inline bool task_is_only_on(const struct task_activity *task, uint32_t cpu)
{
	return task->cpu == NO_CPU
		       ? task->allowed->count == 1 && cpuset_has(&task->allowed->cpus, cpu)
		       : task->cpu == cpu;
}

struct party party_of_thread(const struct task_activity *task, double amount);
struct party party_of_process(const struct task_activity *task, double amount);

#endif
