#include "report/sources/threads/picked_process.h"

#include "parse/sources/trace.h"

void picked_process_choose(struct picked_process *picked, uint32_t pid, uint64_t start_ticks)
{
	picked->pid = pid;
	picked->start_ticks = start_ticks;
	picked->is_another = start_ticks != 0;
}

static bool has_member(const struct picked_process *picked, uint32_t pid)
{
	return (pid == picked->pid && !picked->is_another) || map_get(&picked->descendants, pid);
}

static void follow_process(struct picked_process *picked, const struct thread_reading *thread)
{
	if (thread->tid != picked->pid || thread->start_ticks < picked->start_ticks)
		return;
	if (thread->tid != thread->pid) {
		picked->pid = picked->was_found ? picked->pid : thread->pid;
		return;
	}
	picked->start_ticks = picked->start_ticks ? picked->start_ticks : thread->start_ticks;
	picked->is_another = picked->start_ticks != thread->start_ticks;
}

static void mark_thread(struct picked_process *picked, const struct pids *ancestors,
			struct thread_reading *thread)
{
	bool is_member = has_member(picked, thread->pid);

	for (uint32_t i = 0; i < thread->nr_ancestors && !is_member; i++) {
		is_member = has_member(picked, ancestors->at[thread->first_ancestor + i]);
		if (is_member)
			map_put(&picked->descendants, thread->pid, 1);
	}
	thread->flags &= ~THREAD_IN_WORKLOAD;
	if (is_member && !(thread->flags & THREAD_IS_RECORDER))
		thread->flags |= THREAD_IN_WORKLOAD;
	picked->was_found |= is_member;
	picked->is_recorder |=
		thread->pid == picked->pid && is_member && thread->flags & THREAD_IS_RECORDER;
	picked->has_others |= thread->flags & THREAD_IN_WORKLOAD;
	picked->knows_ancestors |= thread->nr_ancestors > 0;
}

void picked_process_mark(struct picked_process *picked, struct run_info *info,
			 struct sample *sample)
{
	struct thread_readings *threads = sample_edit_threads(sample);

	vec_for_each(thread, threads) {
		if (thread->kind == READING_WHOLE)
			follow_process(picked, thread);
		else if (thread->kind == READING_GONE)
			map_remove(&picked->descendants, thread->tid);
	}
	vec_for_each(thread, threads)
		if (thread->kind == READING_WHOLE)
			mark_thread(picked, &threads->ancestors, thread);
	vec_for_each(holder, &sample_edit_trace(sample)->holders)
		holder->in_workload = has_member(picked, holder->pid) && !holder->is_recorder;
	vec_for_each(thread, threads)
		if (thread->flags & THREAD_EXITED)
			map_remove(&picked->descendants, thread->tid);
	info->pid = picked->pid;
	run_set_tasks(info, run_tasks(info)->set, NULL);
}

int picked_process_check(const struct picked_process *picked, const struct run_info *info,
			 struct error *err)
{
	if (picked->is_recorder && !picked->has_others)
		return error_set(err, "-p %u: that is the recorder, which is never in the workload",
				 picked->pid);
	if (!picked->pid || picked->was_found)
		return 0;
	if (!run_has_threads(info))
		return error_set(err, "-p %u: %s has no threads", picked->pid, info->label);
	return error_set(err,
			 "-p %u: no such process ran or waited in %s%s; '--by process' lists "
			 "those that did",
			 picked->pid, info->label,
			 run_has_all_tasks(info) ? "" : ", which lacks some tasks");
}

void picked_process_add_notes(const struct picked_process *picked, struct notes *notes)
{
	if (picked->pid && !picked->knows_ancestors)
		notes_add(notes, "descendants-unknown", NULL,
			  "The recording does not have each process's parent, so the workload is "
			  "process %u without its descendants.",
			  picked->pid);
}

void picked_process_free(struct picked_process *picked)
{
	map_free(&picked->descendants);
}
