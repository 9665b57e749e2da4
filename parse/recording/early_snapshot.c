#include "parse/recording/early_snapshot.h"

#include "parse/recording/limits.h"
#include "parse/stream.h"

#define FIRST_LINE "\nversion "
/* The recorder writes the snapshot just after the sample's own line. */
#define SEARCHED 4096
/* Far more than a machine's masks take, and little beside the reader's limit on them. */
#define MOST_SPAN_BYTES (16 * MIB)

void early_snapshot_parse(struct early_snapshot *early, struct substr frame,
			  struct span_table *spans)
{
	const char *newline =
		memmem(frame.at, MIN(frame.len, SEARCHED), FIRST_LINE, strlen(FIRST_LINE));
	struct error ignored;
	struct substr rest;

	early->text.len = early->lines = 0;
	if (!newline || frame.at[frame.len - 1] != '\n')
		return;
	rest = substr_from(frame, (size_t)(newline + 1 - frame.at));
	early->parser = (struct snapshot_parser){ &early->snap, spans };
	snapshot_parse_begin(&early->parser);
	for (; rest.len && rest.at[0] != '{'; early->lines++) {
		const struct substr line = substr_cut(&rest, '\n');

		if (line.len > MAX_LINE || spans->bytes > MOST_SPAN_BYTES ||
		    snapshot_parse_line(&early->parser, line, &ignored) < 0)
			return;
	}
	early->text = (struct substr){ newline + 1, (size_t)(rest.at - newline - 1) };
}

static bool translate(struct snapshot_domain *domain, size_t depth, struct span_table *spans,
		      struct span_translation *known)
{
	const uint32_t id = domain->span->id;
	const struct span **span = &vec_extend(&known->spans, id + 1)[id];
	struct error ignored;

	if (!*span)
		*span = span_intern(spans, &domain->span->cpus);
	domain->span = *span;
	if (!domain->name)
		return true;
	depth %= ARRAY_SIZE(known->names);
	if (known->names[depth].early != domain->name) {
		known->names[depth].early = domain->name;
		known->names[depth].own = span_level_name(spans, substr_of(domain->name), &ignored);
	}
	domain->name = known->names[depth].own;
	return domain->name;
}

bool early_snapshot_take(struct early_snapshot *early, struct substr data,
			 struct snapshot_parser *parser, struct span_translation *translation)
{
	const struct snapshot empty = *parser->snap;

	if (data.at != early->text.at || data.len != early->text.len || parser->past_version ||
	    parser->forced_layout)
		return false;
	early->text.len = 0;
	vec_for_each(cpu, &early->snap.cpus)
		for (uint32_t i = 0; i < cpu->nr_domains; i++)
			if (!translate(&early->snap.domains.at[cpu->first_domain + i], i,
				       parser->spans, translation))
				return false;
	*parser->snap = early->snap;
	early->snap = empty;
	early->parser.snap = parser->snap;
	early->parser.spans = parser->spans;
	*parser = early->parser;
	return true;
}
