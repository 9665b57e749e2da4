#include "schedstats/capture/thread_files.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/fd.h"
#include "schedstats/capture/process.h"

/* Each descriptor that is kept holds a page of the kernel's. */
#define MOST_KEPT 16384
#define SPARE_DESCRIPTORS 256
#define COUNTS_SIZE 96

static int find_fd_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return 0;
	if (limit.rlim_cur < MOST_KEPT + SPARE_DESCRIPTORS) {
		limit.rlim_cur = MIN(limit.rlim_max, MOST_KEPT + SPARE_DESCRIPTORS);
		if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
			return 0;
	}
	return (int)MIN(limit.rlim_cur, MOST_KEPT + SPARE_DESCRIPTORS) - SPARE_DESCRIPTORS;
}

void thread_files_open(struct thread_files *files, const struct sysroot *root)
{
	*files = (struct thread_files){ root, .has_our_pids = proc_has_our_pids(root) };
	/* In a tree of plain files, one may be replaced between samples. */
	files->fd_limit = sysroot_is_live(root) ? find_fd_limit() : 0;
	cgroup_mounts_find(&files->mounts, root);
	wait_start_open(&files->wait_start, root);
}

void thread_files_close(struct thread_files *files)
{
	cgroup_mounts_free(&files->mounts);
	wait_start_close(&files->wait_start);
	cpuset_free(&files->allowed);
	buf_free(&files->cgroup);
	buf_free(&files->text);
}

static const char *read_file(struct thread_files *files, const struct thread_reading *thread,
			     const char *name)
{
	return sysroot_read_name(files->root, &files->text, "proc/%u/task/%u/%s", thread->pid,
				 thread->tid, name);
}

/* A descriptor stays with its thread, so reading it fails even if the tid has been used again. */
bool thread_read_counts(struct thread_files *files, int *fd, struct thread_reading *reading)
{
	char text[COUNTS_SIZE];
	struct substr line;
	ssize_t got;

	if (*fd < 0)
		*fd = sysroot_openf(files->root, O_RDONLY, "proc/%u/task/%u/schedstat",
				    reading->pid, reading->tid);
	got = *fd < 0 ? -1 : pread(*fd, text, sizeof(text), 0);
	if (got <= 0 || *fd >= files->fd_limit)
		fd_close(fd);
	line = substr_trim((struct substr){ text, got > 0 ? (size_t)got : 0 });
	return substr_numbers(&line, reading->values, NR_RUNTIME_FIELDS);
}

bool thread_read_stat(struct thread_files *files, struct thread_reading *reading)
{
	struct process_stat stat;

	if (!process_stat_parse(&stat, read_file(files, reading, "stat")))
		return false;
	snprintf(reading->name, sizeof(reading->name), "%.*s", (int)stat.name.len, stat.name.at);
	files->parent = (uint32_t)stat.fields[STAT_PARENT];
	reading->state = stat.state;
	reading->start_ticks = (uint64_t)stat.fields[STAT_START_TIME];
	reading->cpu = (uint32_t)stat.fields[STAT_CPU] % MAX_CPUS;
	reading->threads_in_process = (uint32_t)stat.fields[STAT_THREADS];
	reading->policy = (uint8_t)stat.fields[STAT_POLICY];
	reading->priority =
		(int8_t)stat.fields[policy_has_rt_priority(reading->policy) ? STAT_RT_PRIORITY
									    : STAT_NICE];
	reading->flags = stat.fields[STAT_FLAGS] & PF_KTHREAD ? THREAD_OF_KERNEL : 0;
	return true;
}

/* sched_getaffinity() costs a tenth of reading the status file. */
static void ask_allowed(struct cpuset *allowed, uint32_t tid)
{
	cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];

	if (sched_getaffinity((pid_t)tid, sizeof(mask), mask) < 0)
		return;
	for (int cpu = 0, left = CPU_COUNT_S(sizeof(mask), mask); left; cpu++) {
		if (CPU_ISSET_S(cpu, sizeof(mask), mask)) {
			cpuset_add(allowed, (uint32_t)cpu);
			left--;
		}
	}
}

/* Before 2.41, glibc has neither sched_getattr() nor its structure. */
static void ask_reservation(struct thread_reading *reading)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} attr = { 0 };

	if (syscall(SYS_sched_getattr, reading->tid, &attr, sizeof(attr), 0) < 0 ||
	    attr.policy != POLICY_DEADLINE)
		return;
	reading->runtime_ns = attr.runtime;
	reading->period_ns = attr.period;
}

static void read_status(struct thread_files *files, struct thread_reading *reading)
{
	const char *status = read_file(files, reading, "status");
	uint64_t preemptions = 0;
	struct error ignored;

	cpuset_parse_list(&files->allowed, process_status_field(status, "\nCpus_allowed_list:"),
			  &ignored);
	substr_to_u64(process_status_field(status, "\nvoluntary_ctxt_switches:"),
		      &reading->runnable.sleeps);
	substr_to_u64(process_status_field(status, "\nnonvoluntary_ctxt_switches:"), &preemptions);
	reading->runnable.switches = reading->runnable.sleeps + preemptions;
}

bool thread_read_rest(struct thread_files *files, struct thread_reading *reading)
{
	/* Version 1 shows an exiting thread in the root, so a zombie's cgroup is left unknown. */
	const bool has_cgroup =
		files->mounts.cpu && !(files->mounts.is_v1 && reading->state == 'Z');

	files->cgroup.len = 0;
	if (has_cgroup && read_file(files, reading, "cgroup"))
		cgroup_put_path_in(&files->cgroup, &files->mounts, files->root,
				   buf_str(&files->text));
	reading->cgroup = files->cgroup.len ? buf_str(&files->cgroup) : NULL;

	cpuset_clear(&files->allowed);
	if (reading->state == 'R' || !files->has_our_pids)
		read_status(files, reading);
	else
		ask_allowed(&files->allowed, reading->tid);
	if (reading->policy == POLICY_DEADLINE && files->has_our_pids)
		ask_reservation(reading);
	if (thread_is_queued(reading))
		reading->runnable.wait_age_ns =
			wait_start_age(&files->wait_start, reading->pid, reading->tid);
	return !cpuset_empty(&files->allowed);
}
