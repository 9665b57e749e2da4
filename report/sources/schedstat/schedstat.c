/* The counters of /proc/schedstat, for each CPU and each of its domains. */
#include "report/sources/schedstat/book.h"
#include "report/sources/schedstat/notes.h"
#include "report/sources/schedstat/series.h"

static const char *const cpu_titles[NR_CPU_FIELDS] = {
	[CPU_RQ_CPU_TIME] = "RAN",
	[CPU_RUN_DELAY] = "RUN-DELAY",
	[CPU_PCOUNT] = "SLICES",
	[CPU_TTWU_COUNT] = "WAKE-UPS",
};

static struct column_spec spec_of(const struct field *field, struct counter counter)
{
	return (struct column_spec){
		.key = field->name,
		.unit = field->nanoseconds ? UNIT_NS : UNIT_COUNT,
		.help = field->help,
		.kind = COLUMN_COUNTER,
		.field = field,
		.counter = counter,
	};
}

/* `qualified`: a CPU line has an extra counter of this number too. */
static void list_extra(struct column_sink *sink, size_t index, bool qualified,
		       struct counter counter)
{
	AUTO_FREE char *name = xasprintf("extra%zu", index + 1),
		       *domain_key = xasprintf("domain_%s", name);
	const struct column_spec spec = {
		.key = qualified ? domain_key : name,
		.help = "A counter that this kernel appends to its lines, beyond those of its "
			"version.",
		.kind = COLUMN_COUNTER,
		.name = name,
		.is_extra = true,
		.counter = counter,
	};

	sink->add(sink, &spec);
}

void schedstat_list_columns(const struct account *account, struct column_sink *sink)
{
	const struct schedstat_state *state = schedstat_state(account);

	for (size_t i = 0; i < NR_CPU_FIELDS; i++) {
		struct column_spec spec =
			spec_of(&cpu_fields[i], schedstat_cpu_counter(account, i));

		spec.title = cpu_titles[i];
		sink->add(sink, &spec);
	}
	for (size_t i = 0; i < state->cpu_extras; i++)
		list_extra(sink, i, false, schedstat_cpu_counter(account, NR_CPU_FIELDS + i));
	for (size_t i = 0; i < NR_DOMAIN_FIELDS; i++) {
		struct column_spec spec =
			spec_of(&domain_fields[i], schedstat_domain_counter(account, i));

		spec.absent = state->layout && !field_in_layout(&domain_fields[i], state->layout);
		sink->add(sink, &spec);
	}
	for (size_t i = 0; i < state->domain_extras; i++)
		list_extra(sink, i, i < state->cpu_extras,
			   schedstat_domain_counter(account, NR_DOMAIN_FIELDS + i));
}

const struct source_analyser schedstat_analyser = {
	.open = schedstat_open,
	.book = schedstat_book,
	.book_since_boot = schedstat_book_since_boot,
	.add_notes[NOTES_GAPS] = schedstat_note_gaps,
	.add_notes[NOTES_FORMAT] = schedstat_note_format,
	.note_helps = schedstat_note_helps,
	.list_series = schedstat_list_series,
};
