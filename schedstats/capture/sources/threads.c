#include "schedstats/capture/sources/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "parse/sources/threads.h"
#include "schedstats/capture/process.h"

/* A sample may spend a twentieth of its interval on threads. */
#define BUDGET_SHARE 20
#define LEAST_BUDGET_NS (5 * NS_PER_MS)
#define STEPS_BETWEEN_CLOCKS 32

enum membership { MEMBERSHIP_UNKNOWN, OUTSIDE_WORKLOAD, IN_WORKLOAD };

/* A thread to read or, with a tid of 0, a process whose threads to list. */
struct watched {
	uint32_t pid, tid;
	bool reported, gone;
	uint64_t values[NR_RUNTIME_FIELDS];
};

struct threads {
	const struct sysroot *root;
	uint32_t ancestor;     /* 0 until there is one */
	struct map membership; /* an enum membership for each process of the last scan */
	VEC(struct watched) queue;
	size_t cursor; /* the next to read, so that a sample goes on where the last stopped */
	struct map queued;
	struct buf text;
	struct cpuset allowed;
};

struct ids {
	uint32_t *at;
	size_t len, cap;
};

static bool list_ids(int fd, struct ids *ids)
{
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	uint64_t id;

	if (!dir) {
		fd_close(&fd);
		return false;
	}
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (substr_to_u64(substr_of(entry->d_name), &id))
			*vec_add(ids) = (uint32_t)id;
	closedir(dir);
	return true;
}

static uint64_t key_of(uint32_t pid, uint32_t tid)
{
	return (uint64_t)pid << 32 | tid;
}

static void enqueue(struct threads *threads, uint32_t pid, uint32_t tid)
{
	if (map_get(&threads->queued, key_of(pid, tid)))
		return;
	map_put(&threads->queued, key_of(pid, tid), 1);
	*vec_add(&threads->queue) = (struct watched){ pid, tid };
}

/* Each process's parent is read once, when it is first seen, so an orphan stays a member. */
static enum membership classify(struct threads *threads, struct map *now, uint32_t pid)
{
	enum membership membership = map_get(now, pid);
	const char *stat;

	if (!membership)
		membership =
			pid == threads->ancestor ? IN_WORKLOAD : map_get(&threads->membership, pid);
	if (!membership) {
		map_put(now, pid,
			OUTSIDE_WORKLOAD); /* ends the climb, should the parents form a ring */
		stat = pid && threads->ancestor
			       ? sysroot_read(threads->root, &threads->text, "proc/%u/stat", pid)
			       : NULL;
		membership = stat ? classify(threads, now,
					     (uint32_t)process_stat_field(stat, STAT_PARENT))
				  : OUTSIDE_WORKLOAD;
	}
	map_put(now, pid, membership);
	return membership;
}

static void find_processes(struct threads *threads)
{
	struct ids pids = { 0 };
	struct map now = { 0 };

	list_ids(sysroot_openf(threads->root, O_RDONLY | O_DIRECTORY, "proc"), &pids);
	vec_for_each(pid, &pids)
		if (classify(threads, &now, *pid) == IN_WORKLOAD)
			enqueue(threads, *pid, 0);
	map_free(&threads->membership);
	threads->membership = now;
	vec_free(&pids);
}

static bool find_threads(struct threads *threads, uint32_t pid)
{
	struct ids tids = { 0 };
	const bool alive = list_ids(
		sysroot_openf(threads->root, O_RDONLY | O_DIRECTORY, "proc/%u/task", pid), &tids);

	vec_for_each(tid, &tids)
		enqueue(threads, pid, *tid);
	vec_free(&tids);
	return alive;
}

/* sched_getaffinity() costs a tenth of reading the status file. */
static bool read_allowed(struct threads *threads, const struct watched *thread)
{
	cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
	struct error ignored;

	cpuset_clear(&threads->allowed);
	if (!sysroot_is_live(threads->root)) {
		const char *status =
			sysroot_read(threads->root, &threads->text, "proc/%u/task/%u/status",
				     thread->pid, thread->tid);

		cpuset_parse_list(&threads->allowed,
				  process_status_field(status, "\nCpus_allowed_list:"), &ignored);
	} else if (sched_getaffinity((pid_t)thread->tid, sizeof(mask), mask) == 0) {
		for (int cpu = 0, left = CPU_COUNT_S(sizeof(mask), mask); left; cpu++) {
			if (CPU_ISSET_S(cpu, sizeof(mask), mask)) {
				cpuset_add(&threads->allowed, (uint32_t)cpu);
				left--;
			}
		}
	}
	return !cpuset_empty(&threads->allowed);
}

/*
 * Returns false if the thread is gone. For one that has not run, only its schedstat file is read.
 */
static bool read_thread(struct threads *threads, struct watched *thread, struct buf *out)
{
	struct thread_reading reading = { thread->tid, thread->pid };
	const char *text = sysroot_read(threads->root, &threads->text, "proc/%u/task/%u/schedstat",
					thread->pid, thread->tid);
	struct substr rest = substr_of(text ? text : "");

	if (!substr_numbers(&rest, reading.values, NR_RUNTIME_FIELDS))
		return false;
	if (thread->reported && !memcmp(reading.values, thread->values, sizeof(thread->values)))
		return true;
	text = sysroot_read(threads->root, &threads->text, "proc/%u/task/%u/stat", thread->pid,
			    thread->tid);
	if (!text || !strchr(text, '(') || strrchr(text, ')') < strchr(text, '('))
		return false;
	reading.start_ticks = process_stat_field(text, STAT_START_TIME);
	snprintf(reading.name, sizeof(reading.name), "%.*s",
		 (int)(strrchr(text, ')') - strchr(text, '(') - 1), strchr(text, '(') + 1);
	if (!read_allowed(threads, thread))
		return false;
	thread_reading_put(out, &reading, &threads->allowed);
	memcpy(thread->values, reading.values, sizeof(thread->values));
	thread->reported = true;
	return true;
}

static void step(struct threads *threads, size_t index, struct buf *out)
{
	const struct watched item = threads->queue.at[index];

	if (item.gone || (item.tid ? read_thread(threads, &threads->queue.at[index], out)
				   : find_threads(threads, item.pid)))
		return;
	threads->queue.at[index].gone = true;
	if (item.reported)
		thread_reading_put(out, &(struct thread_reading){ item.tid, .gone = true }, NULL);
}

static void drop_gone(struct threads *threads)
{
	const size_t cursor = threads->cursor;
	size_t kept = 0;

	for (size_t i = 0; i < threads->queue.len; i++) {
		if (!threads->queue.at[i].gone)
			threads->queue.at[kept++] = threads->queue.at[i];
		else if (i < cursor)
			threads->cursor--;
	}
	if (kept == threads->queue.len)
		return;
	threads->queue.len = kept;
	map_free(&threads->queued);
	vec_for_each(item, &threads->queue)
		map_put(&threads->queued, key_of(item->pid, item->tid), 1);
}

/* Gives the index that it got to. The queue grows meanwhile, as processes are listed. */
static size_t read_range(struct threads *threads, size_t from, size_t end, uint64_t deadline,
			 struct buf *out)
{
	for (size_t i = from; i < MIN(end, threads->queue.len); i++) {
		step(threads, i, out);
		if ((i + 1 - from) % STEPS_BETWEEN_CLOCKS == 0 && monotonic_ns() > deadline)
			return i + 1;
	}
	return SIZE_MAX;
}

static void close_source(void *state)
{
	struct threads *threads = state;

	map_free(&threads->membership);
	map_free(&threads->queued);
	vec_free(&threads->queue);
	buf_free(&threads->text);
	cpuset_free(&threads->allowed);
	*threads = (struct threads){ 0 };
}

/* Appends a line for each thread that has run, waited or gone. */
static int read_source(void *state, struct sampling *sampling, struct buf *out, struct error *err)
{
	const uint64_t budget_ns =
		MAX(sampling->request.interval_ns / BUDGET_SHARE, LEAST_BUDGET_NS);
	struct threads *threads = state;
	uint64_t deadline;
	size_t start, stopped;

	(void)err;
	if (!sampling->request.threads)
		return 0;
	if (sampling->first)
		close_source(threads);
	threads->root = &sampling->root;
	threads->ancestor = sampling->workload_pid;
	deadline = sampling->exhaustive ? NO_DEADLINE : monotonic_ns() + budget_ns;
	start = sampling->exhaustive ? 0 : threads->cursor;

	find_processes(threads);
	stopped = read_range(threads, start, SIZE_MAX, deadline, out);
	if (stopped == SIZE_MAX)
		stopped = read_range(threads, 0, start, deadline, out);
	threads->cursor = stopped == SIZE_MAX ? 0 : stopped;
	drop_gone(threads);
	if (stopped != SIZE_MAX)
		sample_set_threads_behind(&sampling->sample);
	return 0;
}

static void describe(const void *state, const struct sampling *sampling, struct run_info *info)
{
	(void)state;
	if (sampling->request.threads)
		run_set_has_threads(info);
}

const struct source_sampler threads_sampler = {
	.parser = &threads_parser,
	.state_size = sizeof(struct threads),
	.describe = describe,
	.read = read_source,
	.close = close_source,
};
