#include "report/sources/threads/subject.h"

#include "parse/cgroup_path.h"

bool subject_has(const struct subject *subject, const struct thread_reading *thread)
{
	if (subject->kind == SUBJECT_CGROUP)
		return thread->cgroup && cgroup_is_within(thread->cgroup, subject->cgroup);
	return (subject->kind == SUBJECT_THREAD ? thread->tid : thread->pid) == subject->id &&
	       thread->start_ticks >= subject->from_ticks &&
	       (!subject->until_ticks || thread->start_ticks < subject->until_ticks);
}
