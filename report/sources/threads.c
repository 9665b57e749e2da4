#include "report/sources/threads.h"

#include "lib/human.h"
#include "report/accounting/member_pool.h"
#include "report/sources/schedstat_state.h"

struct state {
	struct member_pool pool; /* a thread's identity is its latest reading */
	struct map slot_by_tid;	 /* of the live threads; the slot plus one */
	uint32_t behind_cell;	 /* counts the samples that could not read every thread */
	struct counter counters[NR_RUNTIME_FIELDS];
};

static void free_state(void *data)
{
	struct state *state = data;

	member_pool_free(&state->pool);
	map_free(&state->slot_by_tid);
}

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, free_state);

static const struct state *state_of(const struct account *account)
{
	return attachments_peek(&account->sources, &in_account);
}

/* Gives NULL if no live thread has the tid. */
static struct thread_reading *find_thread(const struct state *state, uint32_t tid, uint32_t *slot)
{
	const size_t found = map_get(&state->slot_by_tid, tid);

	*slot = (uint32_t)found - 1;
	return found ? member_pool_identity(&state->pool, *slot) : NULL;
}

/* What the thread did between its last reading and its exit is lost, which is a gap. */
static void retire(struct state *state, struct ledger *ledger, uint32_t tid, uint32_t slot)
{
	ledger_book_gap(ledger, state->pool.group, slot, 0);
	member_pool_retire(&state->pool, ledger, slot);
	map_remove(&state->slot_by_tid, tid);
}

/* A reading in the run's first sample only sets where the thread starts from. */
static void book_reading(struct state *state, struct account *account,
			 const struct thread_reading *reading)
{
	uint32_t slot;
	struct thread_reading *latest = find_thread(state, reading->tid, &slot);

	if (latest && (reading->gone || latest->start_ticks != reading->start_ticks)) {
		latest->gone = reading->gone;
		retire(state, &account->ledger, reading->tid, slot);
		latest = NULL;
	}
	if (reading->gone)
		return;
	if (!latest) {
		slot = member_pool_add(&state->pool, &account->ledger);
		map_put(&state->slot_by_tid, reading->tid, slot + 1);
		latest = member_pool_identity(&state->pool, slot);
	}
	if (account->samples) {
		uint64_t *sums = ledger_book_exact(&account->ledger, state->pool.group, slot);

		for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
			sums[i] += MAX(reading->values[i], latest->values[i]) - latest->values[i];
	}
	*latest = *reading;
}

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	member_pool_init(&state->pool, &account->ledger, NR_RUNTIME_FIELDS,
			 sizeof(struct thread_reading));
	state->behind_cell = ledger_add_cell(&account->ledger);
	for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
		state->counters[i] = schedstat_cpu_counter(account, i);
	vec_for_each(reading, sample_threads(first))
		book_reading(state, account, reading);
}

static int book(struct account *account, const struct interval *interval, struct error *err)
{
	struct state *state = attachments_get(&account->sources, &in_account);
	const struct thread_readings *readings = sample_threads(interval->after);

	(void)err;
	account->ledger.cells.at[state->behind_cell] += readings->behind;
	vec_for_each(reading, readings)
		book_reading(state, account, reading);
	return 0;
}

struct visitor {
	const struct cpuset *filter;
	void (*visit)(void *context, const struct thread *thread);
	void *context;
};

static void visit_member(void *context, const struct member *member)
{
	const struct visitor *visitor = context;
	const struct thread thread = { member->number, member->identity, member->counters,
				       member->has_gap };

	if (cpuset_empty(visitor->filter) ||
	    cpuset_intersects(visitor->filter, &thread.latest->allowed->cpus))
		visitor->visit(visitor->context, &thread);
}

void threads_visit(const struct selection *selection,
		   void (*visit)(void *context, const struct thread *thread), void *context)
{
	member_pool_visit(&state_of(selection->account)->pool, selection->window, visit_member,
			  &(struct visitor){ selection->filter, visit, context });
}

const struct counter *threads_counters(const struct account *account)
{
	return state_of(account)->counters;
}

bool threads_seen(const struct account *account)
{
	return state_of(account)->pool.added;
}

void threads_note_sampling(const struct selection *selection, struct notes *notes)
{
	const struct run_info *info = selection->account->info;
	const struct state *state = state_of(selection->account);
	AUTO_BUF struct buf more = { 0 };
	struct counter_sum ran = { 0 };

	if (!run_has_threads(info)) {
		notes_add(notes, "threads-sampled", NULL,
			  "This input has no threads: 'record' samples those of its command, or of "
			  "-p PID.");
		return;
	}
	window_sum(selection->window, state->pool.group, CPU_RQ_CPU_TIME, NULL, 0, &ran);
	if (info->outcome.cpu_ns > ran.total + ran.total / 20 && !info->pid)
		buf_printf(
			&more,
			" The samples saw %s of the command's %s on CPUs; a smaller -I sees more.",
			human_time((double)ran.total).text,
			human_time((double)info->outcome.cpu_ns).text);
	if (window_cell(selection->window, state->behind_cell))
		buf_puts(&more, " There were too many to read them all at every sample.");
	notes_add(notes, "threads-sampled", NULL,
		  "Sampling misses threads shorter than an interval, and the last moments of those "
		  "that exit.%s",
		  buf_str(&more));
}

static const struct note_help note_helps[] = {
	{ "threads-sampled",
	  "Threads are read at each sample. One that starts and exits between two samples is "
	  "missed, as is what any thread does between its last sample and its exit. With very many "
	  "threads, a sample reads as many as its time allows and the next goes on from there." },
	{ 0 },
};

const struct source_analyser threads_analyser = {
	.open = open_source,
	.book = book,
	.note_helps = note_helps,
};
