/* /proc/interrupts and /proc/softirqs. */
#include "parse/sources/interrupts.h"
#include "schedstats/capture/sources/source.h"

/*
 * On a large machine the text takes megabytes. Between a run's ends and checkpoints, it is read
 * only as often as this part of the budget pays for.
 */
#define BUDGET_PARTS 4

struct counter {
	uint64_t total; /* since the run began */
	uint32_t last;
	bool known;
};

struct interrupt {
	uint64_t read_in; /* the number of the latest reading that had it */
	VEC(struct counter) by_cpu;
};

struct state {
	struct polled_file files[2];
	VEC(struct interrupt) all;
	struct map by_name; /* from a hash of it, to an index plus one */
	struct cpuset seen_cpus;
	uint64_t readings, cost_ns, saved_ns;
	struct buf name;
	VEC(uint32_t) columns; /* the CPU of each */
	struct buf text, counts;
};

/* The kernel's counters have 32 bits, and start again when an interrupt's descriptor is freed. */
static uint32_t gain(uint32_t before, uint32_t after)
{
	return after < before && after - before > INT32_MAX ? after : after - before;
}

static struct interrupt *find_interrupt(struct state *state, struct substr name)
{
	const uint64_t key = hash_bytes(HASH_START, name.at, name.len);

	if (!map_get(&state->by_name, key)) {
		vec_extend(&state->all, state->all.len + 1);
		map_put(&state->by_name, key, state->all.len);
	}
	return &state->all.at[map_get(&state->by_name, key) - 1];
}

/* powerpc has two rows called LOC. The second becomes "LOC#2", which is left in `state->name`. */
static struct interrupt *find_row(struct state *state, struct substr name)
{
	struct interrupt *interrupt = find_interrupt(state, name);

	state->name.len = 0;
	buf_add(&state->name, name.at, name.len);
	for (unsigned number = 2; interrupt->read_in == state->readings; number++) {
		state->name.len = name.len;
		buf_printf(&state->name, "#%u", number);
		interrupt = find_interrupt(state, substr_of_buf(&state->name));
	}
	interrupt->read_in = state->readings;
	return interrupt;
}

static void put_words(struct buf *out, struct substr words)
{
	const size_t start = out->len;
	AUTO_BUF struct buf joined = { 0 };

	for (struct substr word; (word = substr_word(&words)).len;) {
		if (joined.len)
			buf_putc(&joined, ' ');
		buf_add(&joined, word.at, word.len);
	}
	text_put_safe(out, buf_str(&joined), false);
	/* A line has two of these. */
	out->len = MIN(out->len, start + MAX_INTERRUPT_TEXT / 2);
	buf_putc(out, '\t');
}

static void read_row(struct state *state, struct substr line, bool is_softirq, struct buf *out)
{
	const struct substr name = substr_trim(substr_cut(&line, ':'));
	struct interrupt *interrupt;

	/* These count errors, for the whole machine. */
	if (!name.len || substr_is(name, "ERR") || substr_is(name, "Err") || substr_is(name, "MIS"))
		return;
	interrupt = find_row(state, name);
	state->counts.len = 0;
	vec_for_each(cpu, &state->columns) {
		struct counter *counter = &vec_extend(&interrupt->by_cpu, *cpu + 1)[*cpu];
		uint64_t now;
		uint32_t gained;

		if (!substr_numbers(&line, &now, 1))
			return;
		/* A new interrupt starts from zero, but an offline CPU keeps its counts. */
		gained = counter->known || cpuset_has(&state->seen_cpus, *cpu)
				 ? gain(counter->last, (uint32_t)now)
				 : 0;
		*counter = (struct counter){ counter->total + gained, (uint32_t)now, true };
		if (!gained)
			continue;
		if (state->counts.len)
			buf_putc(&state->counts, ' ');
		buf_put_u64(&state->counts, *cpu);
		buf_putc(&state->counts, ':');
		buf_put_u64(&state->counts, counter->total);
	}
	if (!state->counts.len)
		return;
	put_words(out, substr_of_buf(&state->name));
	put_words(out, is_softirq ? substr_of(SOFTIRQ_DESCRIPTION) : line);
	buf_add(out, state->counts.at, state->counts.len);
	buf_putc(out, '\n');
}

static void read_table(struct state *state, bool is_softirq, struct buf *out)
{
	struct substr rest = substr_of_buf(&state->text), head = substr_cut(&rest, '\n');
	uint64_t cpu;

	state->columns.len = 0;
	for (struct substr word = substr_word(&head);
	     substr_skip(&word, "CPU") && substr_to_u64(word, &cpu) && cpu < MAX_CPUS;
	     word = substr_word(&head))
		*vec_add(&state->columns) = (uint32_t)cpu;
	while (rest.len)
		read_row(state, substr_cut(&rest, '\n'), is_softirq, out);
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	struct state *state = data;
	uint64_t start_ns;

	(void)err;
	state->saved_ns += sampling->budget_ns / BUDGET_PARTS;
	if (sampling->request.tasks == TASKS_UNSET ||
	    (!sampling->exhaustive && !sampling->sample.is_checkpoint &&
	     state->saved_ns < state->cost_ns))
		return 0;
	start_ns = cpu_time_ns();
	state->readings++;
	array_for_each(file, state->files) {
		if (polled_read(&sampling->root, file, &state->text) < 0 || !state->text.len)
			continue;
		read_table(state, file != state->files, out);
		sample_set_interrupts_read(&sampling->sample);
	}
	cpuset_or(&state->seen_cpus, &sampling->online);
	state->cost_ns = cpu_time_ns() - start_ns;
	state->saved_ns = 0;
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	array_for_each(file, state->files)
		polled_close(file);
	vec_for_each(interrupt, &state->all)
		vec_free(&interrupt->by_cpu);
	vec_free(&state->all);
	vec_free(&state->columns);
	map_free(&state->by_name);
	cpuset_free(&state->seen_cpus);
	buf_free(&state->text);
	buf_free(&state->counts);
	buf_free(&state->name);
}

static void begin_run(void *data, struct sampling *sampling)
{
	(void)sampling;
	close_source(data);
	*(struct state *)data = (struct state){ { { "proc/interrupts" }, { "proc/softirqs" } } };
}

const struct source_sampler interrupts_sampler = {
	.parser = &interrupts_parser,
	.state_size = sizeof(struct state),
	.begin_run = begin_run,
	.read = read_source,
	.close = close_source,
};
