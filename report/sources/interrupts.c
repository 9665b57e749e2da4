#include "report/sources/interrupts.h"

#include "parse/recording/bad_lines.h"
#include "parse/sources/interrupts.h"

struct cpu_cell {
	uint32_t cpu, cell;
};

struct line {
	const char *name, *description;
	VEC(struct cpu_cell) cells;
	uint64_t seen_in; /* the number of a sample, from 1 */
	bool is_mixed;	  /* release 0.2.0 gave two rows of one name one counter */
};

/* Few interrupts come on more than a few CPUs, so a pair gets a cell when it first counts. */
struct state {
	VEC(struct line) lines;
	struct map line_by_name; /* by its address */
	struct map cell_by_pair;
	uint32_t read_cell; /* not a sum: the number of the latest sample that read them, from 1 */
	bool starts_unread; /* as a part of a run may */
	struct cells first_reading; /* the mark of that, for such a run */
	uint32_t lacking_cell;	    /* counts the samples that had a bad line */
	uint32_t group;		    /* has no entries; it names the counter */
};

static void free_state(void *data)
{
	struct state *state = data;

	vec_for_each(line, &state->lines)
		vec_free(&line->cells);
	vec_free(&state->lines);
	vec_free(&state->first_reading);
	map_free(&state->line_by_name);
	map_free(&state->cell_by_pair);
}

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, free_state);

static const struct state *state_of(const struct account *account)
{
	return attachments_peek(&account->sources, &in_account);
}

static size_t find_cell(struct state *state, struct account *account,
			const struct interrupt_count *count)
{
	struct line *line = vec_by_key(&state->lines, &state->line_by_name, (uintptr_t)count->name);
	const uint64_t pair = (uint64_t)(line - state->lines.at) * MAX_CPUS + count->cpu;
	size_t cell = map_get(&state->cell_by_pair, pair);

	line->name = count->name;
	line->is_mixed |= line->seen_in == account->samples + 1 &&
			  line->description != count->description && !is_digit(line->name[0]);
	line->seen_in = account->samples + 1;
	line->description = count->description;
	if (!cell) {
		cell = ledger_add_cell(&account->ledger);
		map_put(&state->cell_by_pair, pair, cell);
		*vec_add(&line->cells) = (struct cpu_cell){ count->cpu, (uint32_t)cell };
	}
	return cell;
}

static void book_sample(struct account *account, const struct sample *sample)
{
	struct state *state = attachments_get(&account->sources, &in_account);
	struct cells *cells = &account->ledger.cells;

	if (sample_interrupts(sample)->were_read)
		cells->at[state->read_cell] = cells->at[CELL_INTERVALS] + 1;
	cells->at[state->lacking_cell] += sample_lacks_lines(sample, &interrupts_parser);
	vec_for_each(count, sample_interrupts(sample)) {
		const size_t cell = find_cell(state, account, count);

		cells->at[cell] = MAX(cells->at[cell], count->count);
	}
	state->starts_unread |= !account->samples && !sample_interrupts(sample)->were_read;
	if (state->starts_unread && !state->first_reading.len &&
	    sample_interrupts(sample)->were_read)
		cells_copy(&state->first_reading, cells);
}

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	state->read_cell = ledger_add_cell(&account->ledger);
	state->lacking_cell = ledger_add_cell(&account->ledger);
	state->group = ledger_add_group(&account->ledger, 1);
	book_sample(account, first);
}

static void book(struct account *account, const struct interval *interval)
{
	book_sample(account, interval->after);
}

static bool were_read_at(const struct account *account, const struct cells *mark)
{
	return cells_get(mark, state_of(account)->read_cell) == cells_get(mark, CELL_INTERVALS) + 1;
}

/* The part of the window that has counts. Its `from` is NULL if there is none. */
static struct window counted_part(const struct selection *selection)
{
	const struct cells *first = &state_of(selection->account)->first_reading;
	struct window window = *selection->window;

	if (!were_read_at(selection->account, window.from))
		window.from =
			cells_get(window.from, CELL_INTERVALS) < cells_get(first, CELL_INTERVALS) &&
					cells_get(first, CELL_INTERVALS) <
						cells_get(window.to, CELL_INTERVALS)
				? first
				: NULL;
	return window;
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct interrupt *a = left, *b = right;

	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->number, b->number);
}

/* s390 counts each interrupt in the row of its class too, and a device's in that of MSI. */
static bool is_sum_of_others(const struct line *line)
{
	return (!line->description[0] && (streq(line->name, "EXT") || streq(line->name, "I/O") ||
					  streq(line->name, "AIO"))) ||
	       (line->description[0] == '[' && streq(line->name, "MSI"));
}

void interrupts_list(struct interrupts *list, const struct selection *selection,
		     const struct cpuset *cpus)
{
	const struct state *state = state_of(selection->account);
	const struct window window = counted_part(selection);

	if (!window.from)
		return;
	list->is_bound = window_cell(&window, state->lacking_cell) ||
			 window.from != selection->window->from ||
			 !were_read_at(selection->account, window.to);
	vec_for_each(line, &state->lines) {
		struct interrupt interrupt = { line->name, line->description,
					       (uint32_t)(line - state->lines.at) };

		if (line->is_mixed || is_sum_of_others(line))
			continue;
		vec_for_each(pair, &line->cells) {
			const uint64_t count = window_cell(&window, pair->cell);

			if (count && (cpuset_empty(cpus) || cpuset_has(cpus, pair->cpu))) {
				interrupt.count += count;
				cpuset_add(&interrupt.cpus, pair->cpu);
			}
		}
		if (!cpuset_empty(&interrupt.cpus))
			*vec_add(list) = interrupt;
	}
	vec_sort(list, most_frequent_first);
}

void interrupts_free(struct interrupts *list)
{
	vec_for_each(interrupt, list)
		cpuset_free(&interrupt->cpus);
	vec_free(list);
}

enum interrupt_kind interrupt_kind_of(const struct interrupt *interrupt)
{
	/* As arch_show_interrupts() names them on x86, arm64, riscv, powerpc and s390. */
	static const char *const ipis[] = {
		"RES", "CAL", "TLB", "IWI", "IPI", "DBL", "EMS", "EXC"
	};

	if (streq(interrupt->description, SOFTIRQ_DESCRIPTION))
		return INTERRUPT_SOFTIRQ;
	if (strcasestr(interrupt->description, "timer") ||
	    strstr(interrupt->description, "Clock Comparator"))
		return INTERRUPT_TIMER;
	if (strstr(interrupt->description, " IPI"))
		return INTERRUPT_IPI;
	array_for_each(ipi, ipis)
		if (substr_starts(substr_of(interrupt->name), *ipi))
			return INTERRUPT_IPI;
	return INTERRUPT_DEVICE;
}

void interrupt_put_name(struct buf *out, const struct interrupt *interrupt)
{
	const char *action = strrchr(interrupt->description, ' ');

	if (is_digit(interrupt->name[0]))
		buf_printf(out, "irq %s (%s)", interrupt->name,
			   action ? action + 1 : interrupt->description);
	else
		buf_puts(out, interrupt->name);
}

struct counter interrupts_counter(const struct account *account)
{
	return (struct counter){ OF_INTERRUPT, (uint16_t)state_of(account)->group };
}

void interrupts_list_columns(const struct account *account, struct column_sink *sink)
{
	sink->add(sink,
		  &(struct column_spec){ "interrupts", "COUNT", UNIT_COUNT, .kind = COLUMN_COUNTER,
					 .counter = interrupts_counter(account),
					 .help = "How often an interrupt or a softirq came, from "
						 "/proc/interrupts and /proc/softirqs." });
}

bool interrupts_were_read(const struct selection *selection)
{
	return were_read_at(selection->account, selection->window->from) &&
	       were_read_at(selection->account, selection->window->to);
}

void interrupts_note_sampling(const struct selection *selection, struct notes *notes)
{
	const struct window window = counted_part(selection);

	vec_for_each(line, &state_of(selection->account)->lines)
		if (line->is_mixed)
			notes_add(
				notes, "interrupts-sampled", NULL,
				"The recorder mixed the counts of two rows called %s, so those are "
				"left out.",
				line->name);
	if (!window.from && run_is_whole(selection->account->info))
		notes_add(notes, "interrupts-sampled", NULL,
			  "This input has no interrupts: only 'record' reads them.");
	else if (!window.from)
		notes_add(notes, "interrupts-sampled", NULL,
			  "Interrupts were not read twice in this time, so they have no counts.");
	else if (window.from != selection->window->from ||
		 !were_read_at(selection->account, window.to))
		notes_add(notes, "interrupts-sampled", NULL,
			  "Interrupts were not read at both ends of this time, so their counts are "
			  "lower bounds.");
}

static const struct note_help note_helps[] = {
	{ "interrupts-sampled",
	  "Interrupts are read at a run's ends, and in between as often as "
	  "the time for a sample allows. "
	  "A time that lacks a reading at either end has lower bounds, or no counts." },
	{ 0 },
};

const struct source_analyser interrupts_analyser = {
	.open = open_source,
	.book = book,
	.note_helps = note_helps,
};
