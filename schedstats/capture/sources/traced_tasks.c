/* With --trace, the lines of tasks come from the tracer's records, and /proc is not scanned. */
#include "schedstats/capture/sources/source.h"
#include <unistd.h>

#include "parse/cgroup_path.h"
#include "schedstats/capture/process_details.h"
#include "schedstats/capture/trace/tracer.h"

#define NICE_0_PRIORITY 120
#define TASK_NOLOAD 0x400

struct state {
	struct process_details details;
	struct cpuset allowed;
	struct histogram waits;
	VEC(struct traced_part) parts;
};

/* As task_index_to_char() has it. */
static char state_letter(const struct task_record *record)
{
	static const char letters[] = "SDTtXZP";
	const uint32_t bits = (record->state | record->exit_state) & ((1U << strlen(letters)) - 1);

	if (record->flags & RECORD_EXITED)
		return 'X';
	if (record->state & TASK_NOLOAD)
		return 'I';
	if (!bits)
		return 'R';
	return letters[31 - __builtin_clz(bits)];
}

static bool is_in_workload(const struct sampling *sampling, uint32_t flags, const char *cgroup)
{
	if (flags & TASK_IS_RECORDER)
		return false;
	if (sampling->workload_cgroup)
		return cgroup && cgroup_is_within(cgroup, sampling->workload_cgroup);
	return flags & TASK_IN_WORKLOAD;
}

static struct thread_reading reading_of(const struct sampling *sampling,
					const struct task_record *record)
{
	struct tracer *tracer = sampling->tracer;
	struct thread_reading reading = {
		record->tid,
		record->pid,
		(record->start_ns + (uint64_t)tracer->boottime_offset_ns) /
			(NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK)),
		{ record->counts[0], record->counts[1], record->counts[2] },
		.state = state_letter(record),
		.policy = (uint8_t)record->policy,
		.priority = (int8_t)(policy_has_rt_priority(record->policy)
					     ? (int)record->rt_priority
					     : (int)record->static_priority - NICE_0_PRIORITY),
		.cpu = record->cpu,
		.threads_in_process = record->threads,
		.cgroup = tracer_cgroup_path(tracer, record->cgroup),
		.runnable = { record->at_ns + (uint64_t)tracer->monotonic_offset_ns, record->sleeps,
			      record->sleeps + record->preemptions },
		.runtime_ns = record->runtime_ns,
		.period_ns = record->period_ns,
		.life_ns = record->flags & RECORD_EXITED ? record->age_ns : 0,
	};

	reading.flags =
		(is_in_workload(sampling, record->flags, reading.cgroup) ? THREAD_IN_WORKLOAD : 0) |
		(record->flags & TASK_IS_RECORDER ? THREAD_IS_RECORDER : 0) |
		(record->flags & TASK_OF_KERNEL ? THREAD_OF_KERNEL : 0) |
		(record->flags & RECORD_EXITED ? THREAD_EXITED : 0);
	copy_comm(reading.name, record->comm);
	copy_comm(reading.process, record->process_comm);
	return reading;
}

/* The kernel's mask has every possible CPU, for a task that was never pinned. */
static void read_words(struct state *state, const struct sampling *sampling,
		       const struct task_record *record)
{
	const size_t mask_words = (sampling->tracer->nr_cpus + 63) / 64;

	cpuset_copy(&state->allowed, &sampling->online);
	cpuset_and(&state->allowed,
		   &(const struct cpuset){ (uint64_t *)record->words, mask_words });
	if (cpuset_empty(&state->allowed))
		cpuset_add(&state->allowed, record->cpu);
	state->waits.len = 0;
	state->waits.max = record->max_ns;
	for (size_t i = mask_words; i < record->nr_words - record->nr_parts * PART_WORDS; i++)
		*vec_add(&state->waits) =
			(struct bucket_count){ record->words[i] >> 32, (uint32_t)record->words[i] };
}

/* A process's threads are one holder, unless they are real-time. */
static uint32_t number_holder(const struct sampling *sampling, const struct holder_id *id)
{
	const bool is_merged = id->flags & TASK_HAS_SIBLINGS && !policy_is_real_time(id->policy);
	struct holder holder = {
		id->pid,
		is_merged ? 0 : id->tid,
		tracer_cgroup_path(sampling->tracer, id->cgroup),
		id->policy,
		id->priority,
		.of_kernel = id->flags & TASK_OF_KERNEL,
		.is_recorder = id->flags & TASK_IS_RECORDER,
	};

	holder.in_workload = is_in_workload(sampling, id->flags, holder.cgroup);
	copy_comm(holder.process, id->process_comm);
	copy_comm(holder.name, is_merged ? id->process_comm : id->comm);
	return holder_number(&sampling->tracer->holders, id->key, &holder);
}

static void add_part(struct state *state, struct traced_part part)
{
	vec_for_each(other, &state->parts)
		if (other->cause == part.cause && other->cpu == part.cpu &&
		    other->holder == part.holder) {
			other->ns += part.ns;
			return;
		}
	*vec_add(&state->parts) = part;
}

static void put_waits(struct state *state, const struct sampling *sampling,
		      const struct task_record *record, struct buf *out)
{
	struct thread_waits waits = { { [SUM_WASTED_NS] = record->wasted_ns }, record->open_ns };

	state->parts.len = 0;
	for (size_t i = 0; i < record->nr_parts; i++) {
		const struct part_slot *part = &task_record_parts(record)[i];
		const uint32_t holder =
			part->holder.key ? number_holder(sampling, &part->holder) : NO_HOLDER;

		waits.sums[part->cause == CAUSE_QUOTA ? SUM_THROTTLED_NS : SUM_WAIT_NS] += part->ns;
		if (part->cause != CAUSE_UNKNOWN)
			add_part(state, (struct traced_part){ part->ns, holder, (uint16_t)part->cpu,
							      (uint8_t)part->cause });
	}
	waits.nr_parts = state->parts.len;
	thread_waits_put(out, &waits, &state->waits, state->parts.at);
}

static void put_task(struct state *state, const struct sampling *sampling,
		     const struct task_record *record, struct buf *out)
{
	struct thread_reading reading = reading_of(sampling, record);

	if (sampling->request.tasks != TASKS_ALL && !(reading.flags & THREAD_IN_WORKLOAD))
		return;
	if (record->old_tid)
		thread_gone_put(out, record->old_tid);
	if (sampling->number && record->flags & RECORD_IS_FIRST &&
	    record->counts_at_start[CPU_PCOUNT])
		thread_baseline_put(out, record->tid,
				    (const uint64_t[]){ record->counts_at_start[0],
							record->counts_at_start[1],
							record->counts_at_start[2] });
	read_words(state, sampling, record);
	if (state->details.has_autogroups)
		reading.autogroup =
			(struct autogroup){ record->autogroup, (int8_t)record->autogroup_nice };
	if (sampling->tracer->mounts.is_v1 && !(record->flags & RECORD_EXITED) &&
	    !cpuset_subset(&sampling->online, &state->allowed))
		reading.cpuset = thread_cpuset(&state->details, &reading);
	thread_reading_put(out, &reading, &state->allowed,
			   process_ancestors(&state->details, record->pid));
	if (sampling->number)
		put_waits(state, sampling, record, out);
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	struct state *state = data;

	(void)err;
	if (!sampling->tracer || sampling->request.tasks == TASKS_NONE)
		return 0;
	process_details_forget(&state->details, &sampling->root);
	vec_for_each(record, &sampling->tracer->tasks)
		process_details_set_parent(&state->details, (*record)->pid, (*record)->parent);
	vec_for_each(record, &sampling->tracer->tasks)
		put_task(state, sampling, *record, out);
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	process_details_free(&state->details);
	cpuset_free(&state->allowed);
	histogram_free(&state->waits);
	vec_free(&state->parts);
}

const struct source_sampler traced_tasks_sampler = {
	.parser = &tasks_parser,
	.state_size = sizeof(struct state),
	.read = read_source,
	.close = close_source,
};
