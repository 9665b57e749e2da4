#include "report/sources/threads/book.h"

#include "lib/clock.h"
#include "parse/recording/bad_lines.h"
#include "parse/sources/schedstat.h"
#include "report/sources/cpu_time.h"
#include "report/sources/schedstat/state.h"
#include "report/sources/threads/open_wait.h"
#include "report/sources/threads/state.h"
#include "report/sources/threads/wait_corrections.h"

/* Start times are rounded down to a tick, and a thread may start during the first sample. */
#define START_SLACK_TICKS 2

struct booking {
	struct account *account;
	struct threads_state *state;
	const struct interval *interval;       /* NULL for the first sample */
	const struct thread_waits *waits;      /* of the reading; NULL if it has none */
	const struct thread_reading *baseline; /* the line before, if it was one */
};

/* One thread's step from its last reading to the next. */
struct step {
	struct thread_identity *thread;
	const struct thread_reading *now;
	uint64_t from[NR_RUNTIME_FIELDS];
	bool is_new, has_gap;
};

static uint64_t tick_ns(const struct account *account)
{
	return account->info->user_hz ? NS_PER_SECOND / account->info->user_hz : 0;
}

static uint64_t run_elapsed_ns(const struct booking *b)
{
	return b->account->ledger.cells.at[CELL_ELAPSED];
}

/* Gives NULL if no live thread has the tid. */
static struct thread_identity *find_thread(const struct threads_state *state, uint32_t tid,
					   uint32_t *slot)
{
	const size_t found = map_get(&state->slot_by_tid, tid);

	*slot = (uint32_t)found - 1;
	return found ? member_pool_identity(&state->pool, *slot) : NULL;
}

static void book_incident(const struct booking *b, uint32_t cpu, size_t incident)
{
	ledger_book_exact(&b->account->ledger, b->state->incident_group, cpu)[incident]++;
}

/* For an open wait whose end we did not see: its CPU books what we have counted already. */
static void settle_open_wait(const struct booking *b, struct thread_identity *thread)
{
	if (!thread->unbooked_ns)
		return;
	wait_correction_edit(b->account, thread->latest.cpu)->booked_ns += thread->unbooked_ns;
	book_incident(b, thread->latest.cpu, WAITS_LATE);
	thread->unbooked_ns = 0;
}

/* Unless a trace read it at its exit, what the thread did since its last reading is lost, which is
 * a gap. */
static void retire(const struct booking *b, uint32_t tid)
{
	struct threads_state *state = b->state;
	struct exited_thread *exited;
	uint32_t slot;
	struct thread_identity *thread = find_thread(state, tid, &slot);

	if (!thread)
		return;
	exited = vec_add(&state->exited);
	memcpy(exited->values, thread->latest.values, sizeof(exited->values));
	exited->next = map_get(&state->exited_by_pid, thread->latest.pid);
	map_put(&state->exited_by_pid, thread->latest.pid, state->exited.len);

	thread->exited = true;
	settle_open_wait(b, thread);
	if (!(thread->latest.flags & THREAD_EXITED))
		ledger_book_gap(&b->account->ledger, state->pool.group, slot, 0);
	member_pool_retire(&state->pool, &b->account->ledger, slot);
	map_remove(&state->slot_by_tid, tid);
}

static bool none_above(const uint64_t *values, const uint64_t *limits)
{
	for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
		if (values[i] > limits[i])
			return false;
	return true;
}

static void lose_step(struct step *step)
{
	memcpy(step->from, step->now->values, sizeof(step->from));
	step->has_gap = true;
}

static bool is_older_than_run(const struct booking *b, const struct thread_reading *reading)
{
	return reading->start_ticks + START_SLACK_TICKS < b->state->start_ticks;
}

static void find_start_of_new(const struct booking *b, struct step *step)
{
	if (b->baseline && b->baseline->tid == step->now->tid &&
	    step->now->start_ticks <= b->state->start_ticks)
		memcpy(step->from, b->baseline->values, sizeof(step->from));
	else if (is_older_than_run(b, step->now))
		lose_step(step);
}

/*
 * de_thread() gives a thread that calls exec its leader's tid and start time, and it keeps its own
 * counters. So the leader's may now go on from those of a thread that is gone.
 */
static void allow_for_exec(const struct booking *b, struct step *step)
{
	const struct threads_state *state = b->state;
	const uint64_t *now = step->now->values;

	for (size_t i = map_get(&state->exited_by_pid, step->now->pid); i;
	     i = state->exited.at[i - 1].next) {
		const uint64_t *gone = state->exited.at[i - 1].values;

		if (!none_above(gone, now) || none_above(gone, step->from))
			continue;
		for (size_t field = 0; field < NR_RUNTIME_FIELDS; field++)
			step->from[field] = MAX(step->from[field], gone[field]);
		step->has_gap = true;
	}
	/* Or from those of one that had not run until now, and so was never recorded. */
	if (minus_or_zero(now[CPU_RQ_CPU_TIME], step->from[CPU_RQ_CPU_TIME]) >
	    2 * run_elapsed_ns(b) + NS_PER_SECOND)
		lose_step(step);
}

/* Only the reading of a runnable thread has a time of its own. */
static uint64_t between_readings_ns(const struct step *step)
{
	const struct thread_reading *old = &step->thread->latest, *now = step->now;

	if (old->state != 'R' || now->state != 'R')
		return 0;
	return minus_or_zero(now->runnable.at_ns, old->runnable.at_ns);
}

static uint64_t runnable_ns(const struct booking *b, const struct step *step)
{
	const struct thread_reading *old = &step->thread->latest, *now = step->now;
	const uint64_t *clocks = b->interval->after->clocks.ns;

	if (now->state != 'R' || step->has_gap)
		return 0;
	if (old->state == 'R' && old->runnable.sleeps == now->runnable.sleeps)
		return between_readings_ns(step);
	if (!step->is_new || now->runnable.sleeps || !tick_ns(b->account))
		return 0;
	/* It has never slept. Its start time is on the boottime clock. */
	return minus_or_zero(now->runnable.at_ns + clocks[CLOCK_KIND_BOOTTIME] -
				     clocks[CLOCK_KIND_MONOTONIC],
			     (now->start_ticks + 1) * tick_ns(b->account));
}

/* A trace leaves throttled time out of an open wait, and gives it when the wait ends. */
static uint64_t age_before_ns(const struct booking *b, const struct thread_identity *thread)
{
	if (!thread->open_ns)
		return thread->latest.runnable.wait_age_ns;
	return thread->open_ns + (b->waits ? b->waits->sums[SUM_THROTTLED_NS] : 0);
}

/*
 * Whether a wait that began before its interval counts for the run. From Linux 6.12, migrating a
 * task whose dequeue is delayed starts its wait, in sched_info_enqueue(), though it sleeps on. So
 * what began before the thread was last seen asleep is not waiting.
 */
static bool is_wait_of_run(const struct booking *b, const struct step *step, uint64_t delay_ns)
{
	const struct thread_identity *thread = step->thread;

	if (!step->is_new && thread->latest.state != 'R' &&
	    delay_ns > run_elapsed_ns(b) - thread->read_ns)
		return false;
	return !thread->queued_since_start;
}

static uint32_t cpu_that_booked(const struct booking *b, const struct step *step, uint64_t delay_ns,
				const struct wait_verdict *verdict)
{
	const struct thread_reading *old = &step->thread->latest, *now = step->now;

	if (old->state == 'R')
		return old->cpu;
	if (now->cpu != NO_CPU && !verdict->earlier_ns)
		return now->cpu;
	return cpu_that_gained(b->interval, delay_ns, &now->allowed->cpus, now->cpu);
}

static void correct_cpus(const struct booking *b, const struct step *step,
			 const struct wait_evidence *evidence, const struct wait_verdict *verdict)
{
	const bool of_run = is_wait_of_run(b, step, evidence->delay_ns);
	const uint32_t booked_on = cpu_that_booked(b, step, evidence->delay_ns, verdict);
	const uint32_t waited_on = evidence->queued_after ? step->now->cpu : booked_on;
	struct wait_correction *correction;

	if (of_run)
		step->thread->earlier_ns += verdict->earlier_ns;
	if (booked_on == NO_CPU)
		return;
	/* A thread that some samples had no time for can have waited for several intervals. */
	correction = wait_correction_edit(b->account, waited_on);
	correction->waited_ns += MIN(verdict->wait_ns, b->interval->elapsed);
	correction->earlier_ns += minus_or_zero(verdict->wait_ns, b->interval->elapsed);
	if (verdict->is_open)
		book_incident(b, waited_on, WAITS_OPEN);
	if (!evidence->delay_ns)
		return;
	correction = wait_correction_edit(b->account, booked_on);
	correction->booked_ns += evidence->delay_ns;
	correction->earlier_ns += of_run ? verdict->earlier_ns : 0;
	correction->drops_rest |= !of_run && verdict->earlier_ns > WAIT_TOLERANCE_NS &&
				  run_tasks(b->account->info)->set != TASKS_ALL;
	if (evidence->delay_ns > verdict->wait_ns)
		book_incident(b, booked_on, WAITS_LATE);
}

/* Boyer and Moore's majority vote, weighted. */
static void vote_for_cpu(struct thread_identity *thread, uint32_t cpu, uint64_t weight)
{
	if (cpu == thread->usual_cpu) {
		thread->cpu_votes += weight;
	} else if (weight < thread->cpu_votes) {
		thread->cpu_votes -= weight;
	} else {
		thread->usual_cpu = cpu;
		thread->cpu_votes = weight - thread->cpu_votes;
	}
}

static void book_by_cpu(const struct booking *b, uint32_t cpu, uint64_t ran_ns, uint64_t wait_ns)
{
	struct ledger *ledger = &b->account->ledger;
	const uint32_t head = ledger_entry(ledger, b->state->by_cpu_group, cpu)->exact;

	ledger->cells.at[head + ENTRY_HEAD + CPU_RQ_CPU_TIME] += ran_ns;
	ledger->cells.at[head + ENTRY_HEAD + CPU_RUN_DELAY] += wait_ns;
}

/* Before any thread is booked, since a waiter's line may come before the holder's. */
static void sum_real_time(const struct booking *b, const struct thread_readings *readings)
{
	struct real_time_runs *runs = &b->state->real_time;

	real_time_runs_begin_interval(runs);
	vec_for_each(now, readings) {
		const struct thread_identity *thread;
		uint64_t ran_ns = b->interval->elapsed; /* for one that went unseen */
		uint32_t slot;

		if (now->kind != READING_GONE && !policy_is_real_time(now->policy))
			continue;
		thread = find_thread(b->state, now->tid, &slot);
		if (now->kind == READING_WHOLE) {
			ran_ns = now->values[CPU_RQ_CPU_TIME];
			if (thread && thread->latest.start_ticks == now->start_ticks)
				ran_ns = minus_or_zero(ran_ns,
						       thread->latest.values[CPU_RQ_CPU_TIME]);
			real_time_runs_add(runs, now->cpu, ran_ns);
		}
		if (thread && policy_is_real_time(thread->latest.policy) &&
		    (now->kind == READING_GONE || thread->latest.cpu != now->cpu))
			real_time_runs_add(runs, thread->latest.cpu, ran_ns);
	}
}

/* A wait that was open at the last sample may have been behind what ran before that. */
static uint64_t most_behind_rt_ns(const struct booking *b, const struct step *step,
				  uint64_t wait_ns)
{
	const struct thread_reading *old = &step->thread->latest, *now = step->now;
	const struct real_time_runs *runs = &b->state->real_time;
	uint64_t ran_ns;

	/* If some threads were not read, a holder's time may come in another interval. */
	if (sample_threads(b->interval->after)->behind ||
	    b->state->all_read_ns + b->interval->elapsed < run_elapsed_ns(b))
		return wait_ns;
	ran_ns = real_time_runs_on(runs, now->cpu, thread_is_queued(old));
	if (!step->is_new && old->cpu != now->cpu)
		ran_ns += real_time_runs_on(runs, old->cpu, thread_is_queued(old));
	return MIN(wait_ns, ran_ns);
}

static void book_waits(const struct booking *b, uint64_t number, uint64_t *cells)
{
	const struct thread_waits *waits = b->waits;
	const struct bucket_count *counts =
		waits->histogram.len
			? &sample_threads(b->interval->after)->buckets.at[waits->histogram.first]
			: NULL;

	histogram_log_add(&b->state->histograms, number, counts, waits->histogram.len,
			  waits->histogram.max, false);
	if (waits->open_ns)
		histogram_log_add(&b->state->histograms, number,
				  &(struct bucket_count){ bucket_of(waits->open_ns), 1 }, 1,
				  waits->open_ns, true);
	for (size_t i = 0; i < waits->histogram.len; i++)
		cells[TRACE_WAITS] += counts[i].count;
	for (size_t i = 0; i < NR_WAIT_SUMS; i++)
		cells[TRACE_WAIT_NS + i] += waits->sums[i];
}

static void book_step(const struct booking *b, const struct step *step, uint32_t slot)
{
	const struct thread_reading *now = step->now;
	struct thread_identity *thread = step->thread;
	struct wait_evidence evidence = {
		/* More than the interval, if the samples before had no time for this thread. */
		.elapsed_ns = run_elapsed_ns(b) - MAX(thread->read_ns, b->state->all_read_ns),
		.ran_ns = now->values[CPU_RQ_CPU_TIME] - step->from[CPU_RQ_CPU_TIME],
		.delay_ns = now->values[CPU_RUN_DELAY] - step->from[CPU_RUN_DELAY],
		.slices = now->values[CPU_PCOUNT] - step->from[CPU_PCOUNT],
		.runnable_ns = runnable_ns(b, step),
		.unbooked_ns = thread->unbooked_ns,
		.queued_before = thread_is_queued(&thread->latest),
		.queued_after = thread_is_queued(now),
		.open_ns = b->waits ? b->waits->open_ns : 0,
		.age_before_ns = step->has_gap ? 0 : age_before_ns(b, thread),
		.age_after_ns = now->runnable.wait_age_ns,
		.between_readings_ns = between_readings_ns(step),
	};
	struct wait_verdict verdict;
	uint64_t *cells;

	if (evidence.runnable_ns)
		evidence.stolen_ns = cpu_time_not_for_tasks(b->account, b->interval, now->cpu);
	verdict = wait_judge(&evidence);
	if (verdict.is_bound)
		correct_cpus(b, step, &evidence, &verdict);
	if (b->interval->new->from_sysfs)
		book_by_cpu(b, now->cpu, evidence.ran_ns, verdict.wait_ns);
	thread->unbooked_ns = verdict.unbooked_ns;
	thread->open_ns = evidence.open_ns;
	thread->queued_since_start &= !evidence.slices;
	vote_for_cpu(thread, now->cpu, evidence.ran_ns + verdict.wait_ns);

	if (verdict.is_bound || step->has_gap)
		ledger_book_gap(&b->account->ledger, b->state->pool.group, slot, 0);
	cells = ledger_book_exact(&b->account->ledger, b->state->pool.group, slot);
	cells[CPU_RQ_CPU_TIME] += evidence.ran_ns;
	cells[CPU_RUN_DELAY] += verdict.wait_ns;
	cells[CPU_PCOUNT] += evidence.slices;
	cells[THREAD_STALLED_NS] += verdict.stalled_ns;
	cells[THREAD_BEHIND_RT_NS] += most_behind_rt_ns(b, step, verdict.wait_ns);
	cells[THREAD_CPU] = now->cpu;
	cells[THREAD_STATE] = (uint8_t)now->state;
	if (b->waits && account_is_traced(b->account))
		book_waits(b, thread->number, cells + THREAD_TRACE);
}

/* A reading in the run's first sample only sets where the thread starts from. */
static void book_reading(const struct booking *b, const struct thread_reading *reading)
{
	struct threads_state *state = b->state;
	uint32_t slot;
	struct step step = { find_thread(state, reading->tid, &slot), reading };
	const char *cgroup;

	if (step.thread && step.thread->latest.start_ticks != reading->start_ticks) {
		retire(b, reading->tid);
		step.thread = NULL;
	}
	step.is_new = !step.thread;
	if (step.is_new) {
		slot = member_pool_add(&state->pool, &b->account->ledger);
		map_put(&state->slot_by_tid, reading->tid, slot + 1);
		step.thread = member_pool_identity(&state->pool, slot);
		step.thread->number = state->pool.added;
		step.thread->usual_cpu = reading->cpu;
		step.thread->queued_since_start =
			b->interval ? is_older_than_run(b, reading) : thread_is_queued(reading);
	}
	if (b->interval) {
		memcpy(step.from, step.thread->latest.values, sizeof(step.from));
		if (step.is_new)
			find_start_of_new(b, &step);
		if (reading->tid == reading->pid)
			allow_for_exec(b, &step);
		if (!none_above(step.from, reading->values))
			lose_step(&step);
		if (step.has_gap)
			settle_open_wait(b, step.thread);
		book_step(b, &step, slot);
	}
	cgroup = reading->cgroup ? reading->cgroup : step.thread->latest.cgroup;
	step.thread->read_ns = run_elapsed_ns(b);
	step.thread->latest = *reading;
	step.thread->latest.cgroup = cgroup;
	if (reading->flags & THREAD_EXITED)
		retire(b, reading->tid);
}

static void book_sample(struct booking *b, const struct thread_readings *readings)
{
	size_t next = 0;

	b->state->exited.len = 0;
	map_free(&b->state->exited_by_pid);
	vec_for_each(reading, readings)
		if (reading->kind == READING_GONE)
			retire(b, reading->tid);
	vec_for_each(reading, readings) {
		const bool has_waits =
			next < readings->waits.len &&
			readings->waits.at[next].reading == (size_t)(reading - readings->at);

		b->waits = has_waits ? &readings->waits.at[next++] : NULL;
		if (reading->kind == READING_WHOLE)
			book_reading(b, reading);
		b->baseline = reading->kind == READING_BASELINE ? reading : NULL;
	}
}

/* For those whose end was in a sample that is lost. */
static void retire_unread(const struct booking *b)
{
	for (uint32_t slot = 0; slot < member_pool_slots(&b->state->pool); slot++) {
		const struct thread_identity *thread = member_pool_identity(&b->state->pool, slot);

		if (!thread->exited && thread->read_ns < run_elapsed_ns(b))
			retire(b, thread->latest.tid);
	}
}

void threads_open(struct account *account, const struct sample *first)
{
	struct threads_state *state = attachments_get(&account->sources, &threads_in_account);

	member_pool_init(&state->pool, &account->ledger,
			 THREAD_TRACE + (account_is_traced(account) ? NR_TRACE_FIELDS : 0),
			 sizeof(struct thread_identity));
	state->behind_cell = ledger_add_cell(&account->ledger);
	state->lacking_cell = ledger_add_cell(&account->ledger);
	state->lacked_last_cell = ledger_add_cell(&account->ledger);
	state->incident_group = ledger_add_group(&account->ledger, NR_WAIT_INCIDENTS);
	state->by_cpu_group = ledger_add_group(&account->ledger, CPU_RUN_DELAY + 1);
	state->start_ticks =
		tick_ns(account) ? first->clocks.ns[CLOCK_KIND_BOOTTIME] / tick_ns(account) : 0;
	for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
		state->counters[i] = schedstat_cpu_counter(account, i);
	for (enum trace_field field = 0; field < NR_TRACE_FIELDS; field++)
		state->counters[NR_RUNTIME_FIELDS + field] = trace_counter(account, field);
	book_sample(&(struct booking){ account, state }, sample_threads(first));
}

void threads_book(struct account *account, const struct interval *interval)
{
	struct threads_state *state = attachments_get(&account->sources, &threads_in_account);
	const struct thread_readings *readings = sample_threads(interval->after);
	const struct cpuset *deferred = wait_corrections_begin(account);
	struct booking b = { account, state, interval };

	cpuset_for_each(cpu, deferred)
		book_incident(&b, cpu, WAITS_LATE);
	account->ledger.cells.at[state->behind_cell] += readings->behind;
	account->ledger.cells.at[state->lacking_cell] +=
		sample_lacks_lines(interval->after, &tasks_parser);
	account->ledger.cells.at[state->lacked_last_cell] =
		sample_lacks_lines(interval->after, &tasks_parser) &&
		!interval->after->follows_damage;
	if (interval->new->from_sysfs && run_tasks(account->info)->set == TASKS_ALL)
		vec_for_each(pair, &interval->pairs)
			ledger_book_exact(&account->ledger, state->by_cpu_group, pair->cpu);
	sum_real_time(&b, readings);
	book_sample(&b, readings);
	if (interval->after->lists_all_members)
		retire_unread(&b);
	if (account_is_traced(account))
		interval_log_end(&state->histograms);
	if (!readings->behind)
		state->all_read_ns = account->ledger.cells.at[CELL_ELAPSED];
}
