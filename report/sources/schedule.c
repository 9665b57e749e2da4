/* Whether the recorder took its samples when it was asked to. */
#include "lib/human.h"
#include "report/sources/source.h"

/* An interval of this many times -I, or more, has lost a sample's place on the schedule. */
#define LATE_FACTOR 1.5

struct state {
	uint32_t late_cell;   /* counts such intervals */
	uint32_t missed_cell; /* and the samples that should have been taken within them */
};

static const struct attachment_type in_account = ATTACHMENT_TYPE(struct state, NULL, NULL);

static void open_source(struct account *account, const struct sample *first)
{
	struct state *state = attachments_get(&account->sources, &in_account);

	(void)first;
	state->late_cell = ledger_add_cell(&account->ledger);
	state->missed_cell = ledger_add_cell(&account->ledger);
}

static void book(struct account *account, const struct interval *interval)
{
	const struct state *state = attachments_peek(&account->sources, &in_account);
	const uint64_t wanted = account->info->interval_ns;

	if (!wanted || interval->after->follows_damage ||
	    (double)interval->elapsed < LATE_FACTOR * (double)wanted)
		return;
	account->ledger.cells.at[state->late_cell]++;
	account->ledger.cells.at[state->missed_cell] +=
		(interval->elapsed + wanted / 2) / wanted - 1;
}

static void add_notes(const struct selection *selection, struct notes *notes)
{
	const struct state *state = attachments_peek(&selection->account->sources, &in_account);
	const uint64_t late = window_cell(selection->window, state->late_cell);
	const uint64_t missed = window_cell(selection->window, state->missed_cell);

	if (late)
		notes_add(notes, "samples-late", NULL,
			  "The recorder fell behind its schedule by about %s sample%s, so %s "
			  "interval%s "
			  "longer than %s. No counts are lost by that.",
			  human_count(missed).text, plural(missed), human_count(late).text,
			  late == 1 ? " is" : "s are",
			  human_time((double)selection->account->info->interval_ns).text);
}

static const struct note_help note_helps[] = {
	{ "samples-late",
	  "Some intervals are at least half again as long as -I asked for: the recorder was "
	  "stopped or "
	  "starved, or a sample takes longer than an interval. Counts and rates use the real "
	  "times, but a burst is placed less closely." },
	{ 0 },
};

const struct source_analyser schedule_analyser = {
	.open = open_source,
	.book = book,
	.add_notes[NOTES_ESTIMATES] = add_notes,
	.note_helps = note_helps,
};
