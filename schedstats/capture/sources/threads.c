/* The machine's threads, or the workload's. */
/*
 * A thread that has not run costs one read of a descriptor that is kept open, and is not in the
 * recording. Its counts cannot show that it is runnable and starved, so when the kernel has more
 * runnable tasks than we know of, we search for them.
 */
#include "schedstats/capture/sources/source.h"
#include <stdio.h>
#include <unistd.h>

#include "parse/cgroup_path.h"
#include "schedstats/capture/process_details.h"
#include "schedstats/capture/process_table.h"
#include "schedstats/capture/thread_files.h"

/* A sample takes at least this many steps of its scan, and reads the clock once in so many. */
#define STEPS_BETWEEN_CLOCKS 16
/* An excess of runnable tasks mostly passes, so the first sample that has one searches only so
 * many. */
#define BRIEF_SEARCH 256
/*
 * A throttled task is on no run queue, and so in no count of runnable tasks. Before a run, up to so
 * many threads are searched whatever that count is.
 */
#define OPENING_SEARCH 1024

struct cursor {
	size_t process, thread;
};

struct state {
	struct sampling *sampling;
	char *cgroup; /* the workload's, or NULL */
	uint32_t own_pid;
	struct thread_files files;
	struct process_table table;
	struct process_details details;
	struct buf gone_lines; /* for the next sample */

	bool pass_is_open;
	struct cursor active, idle;
	size_t steps; /* in this sample */

	struct polled_file loadavg;
	int64_t nr_running; /* at this sample's start; INT32_MAX if unknown */
	bool had_excess;
	struct cursor search;

	uint32_t named_pid; /* whose name `process_name` is, in this sample */
	char process_name[MAX_THREAD_NAME];
};

static bool is_watched(const struct state *state, const struct watched_process *process)
{
	return state->sampling->request.tasks == TASKS_ALL || state->cgroup || process->in_workload;
}

static bool is_out_of_time(struct state *state)
{
	return ++state->steps % STEPS_BETWEEN_CLOCKS == 0 && sampling_is_late(state->sampling);
}

static void name_process(struct state *state, struct thread_reading *reading)
{
	if (state->named_pid != reading->pid) {
		const char *name =
			reading->tid == reading->pid
				? NULL
				: sysroot_read_name(state->files.root, &state->files.text,
						    "proc/%u/comm", reading->pid);

		snprintf(state->process_name, sizeof(state->process_name), "%s",
			 name ? name : reading->name);
		state->named_pid = reading->pid;
	}
	memcpy(reading->process, state->process_name, sizeof(reading->process));
}

/* The first line about a thread that is older than the run says what its counts began at. */
static void report(struct state *state, const struct watched_process *process,
		   struct watched_thread *thread, struct thread_reading *reading, struct buf *out)
{
	if (state->cgroup ? reading->cgroup && cgroup_is_within(reading->cgroup, state->cgroup)
			  : process->in_workload)
		reading->flags |= THREAD_IN_WORKLOAD;
	if (reading->pid == state->own_pid)
		reading->flags = THREAD_IS_RECORDER;
	if (state->sampling->request.tasks != TASKS_ALL && !(reading->flags & THREAD_IN_WORKLOAD) &&
	    !thread->reported_in)
		return;
	if (!thread->reported_in && thread->has_values && state->sampling->number)
		thread_baseline_put(out, thread->tid, thread->values);
	name_process(state, reading);
	process_details_set_parent(&state->details, reading->pid, state->files.parent);
	if (!(reading->flags & THREAD_OF_KERNEL))
		reading->autogroup = process_autogroup(&state->details, reading->pid);
	if (state->files.mounts.is_v1 &&
	    !cpuset_subset(&state->sampling->online, &state->files.allowed))
		reading->cpuset = thread_cpuset(&state->details, reading);
	thread_reading_put(out, reading, &state->files.allowed,
			   process_ancestors(&state->details, reading->pid));
	thread->reported_in = state->sampling->number + 1;
}

/* With `look`, reads its state even if it has not run. Without `out`, only notes what it finds. */
static void read_thread(struct state *state, struct watched_process *process,
			struct watched_thread *thread, bool look, struct buf *out)
{
	struct thread_reading reading = { thread->tid, process->id.pid };
	const bool was_runnable = thread->runnable;
	bool changed;

	thread->read_in = out ? state->sampling->number + 1 : 0;
	/* On a nohz_full CPU, reading the stat file brings the run time up to date. */
	look |= was_runnable;
	thread->gone = (look && !thread_read_stat(&state->files, &reading)) ||
		       !thread_read_counts(&state->files, &thread->fd, &reading);
	reading.runnable.at_ns = monotonic_ns();
	changed = thread->has_values
			  ? memcmp(reading.values, thread->values, sizeof(thread->values)) != 0
			  : out != NULL;
	if (changed && !look && !thread->gone)
		thread->gone = !thread_read_stat(&state->files, &reading);
	/* Only a thread that runs can make another. */
	process->unlisted |= thread->gone || changed;
	if (thread->gone)
		return;

	thread->runnable = reading.state == 'R';
	thread->active = changed || thread->runnable;
	if (out && (thread->active || was_runnable)) {
		thread->gone = !thread_read_rest(&state->files, &reading);
		if (!thread->gone)
			report(state, process, thread, &reading, out);
	}
	memcpy(thread->values, reading.values, sizeof(thread->values));
	thread->has_values = true;
}

static bool is_due(const struct state *state, const struct watched_thread *thread)
{
	return !thread->gone && thread->read_in != state->sampling->number + 1;
}

/* Returns false if time ran out first. */
static bool read_new_threads(struct state *state, struct watched_process *process, struct buf *out)
{
	if (!is_watched(state, process) || !process->unlisted)
		return true;
	process_list_threads(&state->table, process);
	process->listed_in = state->sampling->number + 1;
	vec_for_each(thread, &process->threads) {
		if (thread->has_values || thread->gone)
			continue;
		if (is_out_of_time(state))
			return false;
		read_thread(state, process, thread, false, out);
	}
	return true;
}

/* Goes on through /proc. Returns true if the pass has ended. */
static bool find_new_threads(struct state *state, struct buf *out)
{
	while (!is_out_of_time(state)) {
		struct watched_process *process = process_table_next(&state->table);

		if (!process)
			return true;
		process->unlisted |= state->sampling->exhaustive;
		read_new_threads(state, process, out);
	}
	return false;
}

/* Gives the next thread in turn, or NULL if there is none. */
static struct watched_thread *next_thread(const struct process_table *table, struct cursor *cursor,
					  struct watched_process **process)
{
	for (size_t tried = 0; tried <= table->all.len && table->all.len; tried++) {
		cursor->process %= table->all.len;
		*process = table->all.at[cursor->process];
		if (cursor->thread < (*process)->threads.len)
			return &(*process)->threads.at[cursor->thread++];
		*cursor = (struct cursor){ cursor->process + 1 };
	}
	return NULL;
}

static size_t count_threads(const struct process_table *table)
{
	size_t count = 0;

	vec_for_each(process, &table->all)
		count += (*process)->threads.len;
	return count;
}

/* Starts where the last sample stopped. Returns false if time ran out first. */
static bool read_idle_threads(struct state *state, struct buf *out)
{
	for (size_t left = count_threads(&state->table); left; left--) {
		struct watched_process *process;
		struct watched_thread *thread = next_thread(&state->table, &state->idle, &process);

		if (!is_due(state, thread))
			continue;
		read_thread(state, process, thread, false, out);
		if (is_out_of_time(state))
			return false;
	}
	vec_for_each(process, &state->table.all)
		if (out && (*process)->listed_in != state->sampling->number + 1 &&
		    !read_new_threads(state, *process, out))
			return false;
	return true;
}

/* The fourth word of /proc/loadavg starts with nr_running(), which /proc/stat calls procs_running.
 */
static int64_t read_nr_running(struct state *state)
{
	struct substr rest, word = { 0 };
	uint64_t count;

	if (polled_read(state->files.root, &state->loadavg, &state->files.text) < 0)
		return INT32_MAX;
	rest = substr_of_buf(&state->files.text);
	for (int i = 0; i < 4; i++)
		word = substr_word(&rest);
	return substr_to_u64(substr_cut(&word, '/'), &count) ? (int64_t)MIN(count, INT32_MAX)
							     : INT32_MAX;
}

static void search_for_runnable(struct state *state, struct buf *out)
{
	const bool opening = !out && state->table.pass == 1;
	const int64_t running_now = read_nr_running(state);
	/* We are one of them, and are counted here and not below. */
	int64_t excess = MIN(state->nr_running, running_now) - 1;
	size_t left = count_threads(&state->table);

	vec_for_each(process, &state->table.all)
		vec_for_each(thread, &(*process)->threads)
			excess -= thread->runnable && !thread->gone &&
				  (*process)->id.pid != state->own_pid;
	if (opening && left <= OPENING_SEARCH && state->sampling->request.tasks == TASKS_ALL)
		excess = INT32_MAX;
	if (!state->had_excess && !state->sampling->exhaustive)
		left = MIN(left, BRIEF_SEARCH);
	for (; excess > 0 && left && !is_out_of_time(state); left--) {
		struct watched_process *process;
		struct watched_thread *thread =
			next_thread(&state->table, &state->search, &process);

		if (!thread || thread->gone || thread->active ||
		    (process->id.pid == state->own_pid))
			continue;
		read_thread(state, process, thread, true, out);
		excess -= thread->runnable;
	}
	state->had_excess = excess > 0;
}

/*
 * Reports the threads that are gone, and forgets them. One that has a line in this sample is
 * reported in the next: a checkpoint would take that line for a new thread's, and keep it.
 */
static void sweep(struct state *state, struct buf *out)
{
	const struct sampling *sampling = state->sampling;

	vec_for_each(process, &state->table.all) {
		vec_for_each(thread, &(*process)->threads) {
			const bool is_early = thread->reported_in == sampling->number + 1 &&
					      !sampling->exhaustive;

			if (out && thread->gone && thread->reported_in)
				thread_gone_put(is_early ? &state->gone_lines : out, thread->tid);
		}
	}
	process_table_sweep(&state->table);
}

static void scan(void *data, struct sampling *sampling, struct buf *out)
{
	struct state *state = data;
	const bool resumes = state->pass_is_open && !sampling->exhaustive;
	const bool search_first = state->had_excess && !sampling->exhaustive;
	bool is_whole;

	if (!state->table.root)
		return;
	if (sampling->workload_pid && !state->table.ancestor.pid)
		state->table.ancestor = process_id_of(&sampling->root, sampling->workload_pid);
	if (!out)
		state->nr_running = read_nr_running(state);
	if (!resumes)
		process_table_begin_pass(&state->table);
	state->steps = 0;
	state->pass_is_open = !find_new_threads(state, out);
	if (!state->pass_is_open)
		process_table_end_pass(&state->table);
	/* An excess that lasts is more urgent than the threads that have merely woken. */
	if (search_first)
		search_for_runnable(state, out);
	is_whole = read_idle_threads(state, out);
	if (!search_first)
		search_for_runnable(state, out);
	sweep(state, out);
	if (out && (resumes || state->pass_is_open || !is_whole))
		sample_set_threads_behind(&sampling->sample);
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	struct state *state = data;

	(void)sampling, (void)err;
	if (!state->table.root)
		return 0;
	buf_add(out, state->gone_lines.at, state->gone_lines.len);
	state->gone_lines.len = state->steps = state->named_pid = 0;
	process_details_forget(&state->details, state->table.root);
	state->nr_running = read_nr_running(state);
	for (size_t left = count_threads(&state->table); left; left--) {
		struct watched_process *process;
		struct watched_thread *thread =
			next_thread(&state->table, &state->active, &process);

		if (!thread->active || thread->gone)
			continue;
		read_thread(state, process, thread, false, out);
		if (is_out_of_time(state))
			break;
	}
	return 0;
}

static int check(void *data, struct sampling *sampling, struct error *err)
{
	struct state *state = data;
	struct cgroup_mounts mounts;
	bool is_untraceable;

	if (!sampling->request.cgroup)
		return 0;
	cgroup_mounts_find(&mounts, &sampling->root);
	state->cgroup = cgroup_resolve(&mounts, &sampling->root, sampling->request.cgroup, err);
	is_untraceable = state->cgroup && sampling->request.trace && !mounts.units_are_v2 &&
			 !cgroup_inode(mounts.cpu, &sampling->root, state->cgroup);
	cgroup_mounts_free(&mounts);
	sampling->workload_cgroup = state->cgroup;
	if (is_untraceable)
		return error_set(err,
				 "--cgroup %s is only in systemd's own tree of version 1, which "
				 "--trace cannot see: give the unit a CPUWeight=, or use -p",
				 sampling->request.cgroup);
	return state->cgroup ? 0 : -1;
}

static void describe(const void *data, const struct sampling *sampling, struct run_info *info)
{
	const char *cgroup = ((const struct state *)data)->cgroup;
	const char *hider =
		sampling->request.tasks == TASKS_ALL || cgroup
			? proc_what_hides_tasks(&sampling->root, sampling->request.trace)
			: NULL;
	AUTO_BUF struct buf recorded = { 0 };

	cgroup_put_recorded(&recorded, cgroup ? cgroup : "");
	run_set_tasks(info, sampling->request.tasks, cgroup ? buf_str(&recorded) : NULL);
	if (hider)
		notes_add(&info->notes, "tasks-hidden", NULL,
			  "%s, so they are in no table of tasks and in no finding.", hider);
}

static void end_run(struct state *state)
{
	process_table_free(&state->table);
	process_details_free(&state->details);
	buf_free(&state->gone_lines);
	thread_files_close(&state->files);
	polled_close(&state->loadavg);
}

static void begin_run(void *data, struct sampling *sampling)
{
	struct state *state = data;

	end_run(state);
	*state = (struct state){ sampling, state->cgroup, .loadavg.path = "proc/loadavg" };
	if (sampling->tracer ||
	    (sampling->request.tasks != TASKS_ALL && sampling->request.tasks != TASKS_WORKLOAD))
		return;
	state->table.root = &sampling->root;
	state->own_pid = proc_pid_of(&sampling->root, (uint32_t)getpid());
	thread_files_open(&state->files, &sampling->root);
}

static void close_source(void *data)
{
	struct state *state = data;

	end_run(state);
	free(state->cgroup);
}

const struct source_sampler threads_sampler = {
	.parser = &tasks_parser,
	.state_size = sizeof(struct state),
	.check = check,
	.describe = describe,
	.begin_run = begin_run,
	.read = read_source,
	.scan = scan,
	.close = close_source,
};
