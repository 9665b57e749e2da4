#include "report/waiting/stages.h"

#include "parse/sources/trace.h"
#include "report/sources/threads/open_wait.h"
#include "report/sources/trace/book.h"

static struct split_cpu *cpu_at(struct split *split, uint32_t cpu)
{
	return &vec_extend(&split->cpus, (size_t)cpu + 1)[cpu];
}

static void from_trace(struct split *split)
{
	const struct trace_sample *trace = sample_trace(split->interval->after);
	const struct trace_state *state = trace_state(split->account);

	vec_for_each(pair, &split->interval->pairs)
		cpu_at(split, pair->cpu)->is_counted = true;
	vec_for_each(waits, &trace->cpus) {
		struct split_cpu *cpu = cpu_at(split, waits->cpu);

		cpu->is_counted = true;
		cpu->wait_ns += waits->wait_ns + waits->throttled_ns;
		cpu->measured[CAUSE_QUOTA] += waits->throttled_ns;
	}
	vec_for_each(causes, &trace->causes) {
		struct split_cpu *cpu = cpu_at(split, causes->cpu);

		/* The recorder reads the counters one by one, while they go on counting. */
		for (size_t cause = CAUSE_QUOTA + 1; cause < CAUSE_UNKNOWN; cause++)
			cpu->measured[cause] += MIN(causes->ns[cause], split_cpu_rest(cpu));
	}
	vec_for_each(cpu, &split->cpus)
		cpu->is_bound = state->lost_waits;
}

static void from_threads(struct split *split)
{
	const enum task_set set = run_tasks(split->account->info)->set;

	vec_for_each(pair, &split->interval->pairs) {
		cpu_at(split, pair->cpu)->is_counted = set == TASKS_ALL || set == TASKS_WORKLOAD;
		cpu_at(split, pair->cpu)->is_bound = set != TASKS_ALL;
	}
	vec_for_each(step, split->steps) {
		const uint32_t cpu = step->reading->cpu;

		if (cpu >= split->cpus.len)
			continue;
		split->cpus.at[cpu].wait_ns += step->wait_ns;
		split->cpus.at[cpu].is_open |= step->is_open;
		split->cpus.at[cpu].is_late |= step->is_late;
	}
}

/* The CPU whose run_delay has the thread's: its last, or an allowed one that gained enough. */
static uint32_t cpu_that_booked(const struct split *split, const struct thread_step *step)
{
	const uint32_t likely = step->reading->cpu;
	uint64_t most_ns = MAX(minus_or_zero(step->miscounted_ns, WAIT_TOLERANCE_NS), 1);
	uint32_t best = likely;

	if (step->previous_cpu != NO_CPU)
		return step->previous_cpu;
	if (likely < split->cpus.len &&
	    (!step->is_late || split->cpus.at[likely].wait_ns >= most_ns))
		return likely;
	cpuset_for_each(cpu, &step->reading->allowed->cpus) {
		if (cpu < split->cpus.len && split->cpus.at[cpu].wait_ns >= most_ns) {
			best = cpu;
			most_ns = split->cpus.at[cpu].wait_ns;
		}
	}
	return best;
}

/*
 * True if its CPU's other waiting may be from before the run too: that of threads that are not
 * sampled, or a wait that ended during the first sample, between its CPU's reading and its own.
 */
static bool casts_doubt(const struct split *split, const struct thread_step *step)
{
	if (run_tasks(split->account->info)->set != TASKS_ALL)
		return step->is_from_before;
	return step->is_open && step->previous_cpu != NO_CPU && split->account->samples == 1;
}

static void add_correction(struct split *split, const struct thread_step *step)
{
	const uint32_t booked_on = cpu_that_booked(split, step);
	const uint32_t open_on = thread_is_queued(step->reading) ? step->reading->cpu : booked_on;
	const uint64_t open_ns = MIN(step->open_ns, step->uncounted_ns);
	struct split_cpu *cpus = split->cpus.at;

	if (booked_on >= split->cpus.len || open_on >= split->cpus.len)
		return;
	cpus[booked_on].miscounted_ns += step->miscounted_ns;
	cpus[booked_on].pinned_ns += step->is_pinned ? step->miscounted_ns : 0;
	cpus[booked_on].is_late |= step->is_late;
	cpus[booked_on].is_bound |= step->is_bound && step->is_late;
	cpus[booked_on].drops_rest |= casts_doubt(split, step);
	cpus[booked_on].uncounted_ns += step->uncounted_ns - open_ns;
	cpus[open_on].uncounted_ns += open_ns;
	cpus[open_on].is_open |= step->is_open;
	cpus[open_on].is_bound |= step->is_open;
}

/*
 * Threads can have booked more than their CPU gained. Either they also waited on other CPUs, which
 * count that already, or a wait ended after the CPU was read and before its thread was. So a large
 * surplus is taken from the CPU's next interval. Gives what is left of it after that.
 */
static uint64_t correct(struct split_cpu *cpu)
{
	const uint64_t wrong_ns = cpu->miscounted_ns + cpu->deferred_ns;
	const uint64_t booked_ns = cpu->drops_rest ? MIN(cpu->wait_ns, wrong_ns) : cpu->wait_ns;
	const bool defers = !cpu->deferred_ns &&
			    MAX(minus_or_zero(wrong_ns, cpu->uncounted_ns), cpu->pinned_ns) >
				    booked_ns + WAIT_TOLERANCE_NS;
	const uint64_t left_ns =
		MIN(cpu->deferred_ns, minus_or_zero(wrong_ns, booked_ns + cpu->uncounted_ns));

	cpu->wait_ns =
		defers ? cpu->uncounted_ns : minus_or_zero(booked_ns + cpu->uncounted_ns, wrong_ns);
	cpu->is_bound |= cpu->deferred_ns > 0;
	cpu->is_late |= cpu->deferred_ns > 0;
	cpu->deferred_ns = defers ? wrong_ns - booked_ns : 0;
	return left_ns > WAIT_TOLERANCE_NS ? left_ns : 0;
}

/* Another CPU booked it, then. Which is not known, but the machine must not count it twice. */
static void take_from_longest(struct split *split, uint64_t ns)
{
	while (ns) {
		struct split_cpu *longest = split->cpus.at;
		uint64_t taken_ns;

		vec_for_each(cpu, &split->cpus)
			longest = cpu->wait_ns > longest->wait_ns ? cpu : longest;
		taken_ns = MIN(ns, longest->wait_ns);
		if (!taken_ns)
			return;
		longest->wait_ns -= taken_ns;
		longest->is_bound = longest->is_late = true;
		ns -= taken_ns;
	}
}

static bool needs_correction(const struct thread_step *step)
{
	return step->miscounted_ns != step->uncounted_ns || step->is_open || step->is_late ||
	       (step->is_pinned && step->miscounted_ns > WAIT_TOLERANCE_NS);
}

static void from_run_delay(struct split *split)
{
	uint64_t left_ns = 0;

	vec_for_each(pair, &split->interval->pairs) {
		struct split_cpu *cpu = cpu_at(split, pair->cpu);

		cpu->is_counted =
			pair->before && pair->after && !interval_cpu_fell(split->interval, pair);
		cpu->wait_ns = cpu->is_counted
				       ? interval_cpu_gain(split->interval, pair, CPU_RUN_DELAY)
				       : 0;
	}
	vec_for_each(step, split->steps)
		if (needs_correction(step))
			add_correction(split, step);
	vec_for_each(step, split->steps)
		if (!needs_correction(step) && step->reading->cpu < split->cpus.len &&
		    split->cpus.at[step->reading->cpu].drops_rest)
			add_correction(split, step);
	vec_for_each(cpu, &split->cpus)
		if (cpu->is_counted)
			left_ns += correct(cpu);
	take_from_longest(split, left_ns);
}

void totals_find(struct split *split)
{
	const struct interval *interval = split->interval;
	const uint32_t last = interval->pairs.len ? vec_last(&interval->pairs)->cpu : 0;

	cpu_at(split, last);
	split->cpus.len = last + 1;
	vec_for_each(cpu, &split->cpus)
		*cpu = (struct split_cpu){ .deferred_ns = cpu->deferred_ns };
	if (account_is_traced(split->account))
		from_trace(split);
	else if (interval->new->from_sysfs)
		from_threads(split);
	else
		from_run_delay(split);
	vec_for_each(pair, &interval->pairs)
		if (!interval->new->from_sysfs)
			split->cpus.at[pair->cpu].slices =
				interval_cpu_gain(interval, pair, CPU_PCOUNT);
	vec_for_each(step, split->steps)
		if (interval->new->from_sysfs && step->reading->cpu < split->cpus.len)
			split->cpus.at[step->reading->cpu].slices += step->slices;
}
