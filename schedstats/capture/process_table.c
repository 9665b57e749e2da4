#include "schedstats/capture/process_table.h"

#include <fcntl.h>

#include "lib/fd.h"

#define NOT_FOUND 0

static DIR *open_dir(int fd)
{
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);

	if (!dir)
		fd_close(&fd);
	return dir;
}

static const struct dirent *next_numbered(DIR *dir, uint32_t *number)
{
	uint64_t value;

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		if (substr_to_u64(substr_of(entry->d_name), &value) && value &&
		    value <= INT32_MAX) {
			*number = (uint32_t)value;
			return entry;
		}
	}
	return NULL;
}

static void process_free(struct watched_process *process)
{
	vec_for_each(thread, &process->threads)
		fd_close(&thread->fd);
	vec_free(&process->threads);
	free(process);
}

void process_table_free(struct process_table *table)
{
	vec_for_each(process, &table->all)
		process_free(*process);
	vec_free(&table->all);
	map_free(&table->by_pid);
	buf_free(&table->text);
	if (table->dir)
		closedir(table->dir);
	*table = (struct process_table){ 0 };
}

static struct watched_process *find(const struct process_table *table, uint32_t pid)
{
	const size_t found = map_get(&table->by_pid, pid);

	return found ? table->all.at[found - 1] : NULL;
}

static struct watched_process *add(struct process_table *table, uint32_t pid)
{
	struct watched_process *process = xcalloc(1, sizeof(*process));

	*process =
		(struct watched_process){ .id.pid = pid, .seen_in = table->pass, .unlisted = true };
	*vec_add(&table->all) = process;
	map_put(&table->by_pid, pid, table->all.len);
	return process;
}

static void mark_threads_gone(struct watched_process *process)
{
	vec_for_each(thread, &process->threads)
		thread->gone = true;
}

static bool is_ancestor(const struct process_table *table, struct process_id id)
{
	return id.pid == table->ancestor.pid && id.start_ticks == table->ancestor.start_ticks;
}

/*
 * A member is known by its start time, and stays one when it is orphaned. Any other process is
 * judged by its parent, which is checked in turn if it is new or a member.
 */
static void classify(struct process_table *table, struct watched_process *process, unsigned depth)
{
	enum { DEEPEST_ANCESTRY = 1000 }; /* should the parents form a ring */
	struct watched_process *parent;
	struct process_stat stat;
	uint64_t start_ticks;

	if (!table->ancestor.pid || depth == DEEPEST_ANCESTRY ||
	    !process_stat_parse(&stat, sysroot_read(table->root, &table->text, "proc/%u/stat",
						    process->id.pid)))
		return;
	start_ticks = (uint64_t)stat.fields[STAT_START_TIME];
	if (process->in_workload && start_ticks == process->id.start_ticks)
		return;
	if (process->in_workload)
		mark_threads_gone(process);
	process->unlisted = true;
	process->id.start_ticks = start_ticks;
	process->in_workload = is_ancestor(table, process->id);
	if (process->in_workload || !stat.fields[STAT_PARENT])
		return;
	parent = find(table, (uint32_t)stat.fields[STAT_PARENT]);
	if (!parent || parent->in_workload) {
		parent = parent ? parent : add(table, (uint32_t)stat.fields[STAT_PARENT]);
		classify(table, parent, depth + 1);
	}
	process->in_workload = parent->in_workload;
}

void process_table_begin_pass(struct process_table *table)
{
	table->pass++;
	if (table->dir)
		rewinddir(table->dir);
	else
		table->dir = open_dir(sysroot_openf(table->root, O_RDONLY | O_DIRECTORY, "proc"));
}

struct watched_process *process_table_next(struct process_table *table)
{
	struct watched_process *process;
	uint32_t pid;
	const struct dirent *entry = next_numbered(table->dir, &pid);

	if (!entry)
		return NULL;
	process = find(table, pid);
	if (!process)
		process = add(table, pid);
	/* proc_pid_make_inode() gives a new process a new inode, so one that has kept its own needs
	 * no look. */
	if (process->inode != entry->d_ino || !sysroot_is_live(table->root)) {
		process->unlisted = true;
		classify(table, process, 0);
	}
	process->inode = entry->d_ino;
	process->seen_in = table->pass;
	return process;
}

void process_table_end_pass(struct process_table *table)
{
	vec_for_each(process, &table->all) {
		if ((*process)->seen_in == table->pass)
			continue;
		(*process)->seen_in = NOT_FOUND;
		mark_threads_gone(*process);
	}
}

void process_table_sweep(struct process_table *table)
{
	for (size_t i = table->all.len; i--;) {
		struct watched_process *process = table->all.at[i];
		size_t kept = 0;

		vec_for_each(thread, &process->threads) {
			if (thread->gone)
				fd_close(&thread->fd);
			else
				process->threads.at[kept++] = *thread;
		}
		process->threads.len = kept;
		if (process->seen_in != NOT_FOUND)
			continue;
		table->all.at[i] = table->all.at[--table->all.len];
		map_put(&table->by_pid, table->all.at[i]->id.pid, i + 1);
		map_remove(&table->by_pid, process->id.pid);
		process_free(process);
	}
}

void process_list_threads(const struct process_table *table, struct watched_process *process)
{
	DIR *dir = open_dir(sysroot_openf(table->root, O_RDONLY | O_DIRECTORY, "proc/%u/task",
					  process->id.pid));
	AUTO_MAP struct map known = { 0 };

	process->unlisted = false;
	vec_for_each(thread, &process->threads)
		if (!thread->gone)
			map_put(&known, thread->tid, 1);
	for (uint32_t tid; next_numbered(dir, &tid);)
		if (!map_get(&known, tid))
			*vec_add(&process->threads) = (struct watched_thread){ tid, -1 };
	if (dir)
		closedir(dir);
}
