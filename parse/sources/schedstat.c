#include "parse/sources/schedstat.h"

#include "parse/schedstat/snapshot_text.h"

struct state {
	struct schedstat_sample sample;
	struct snapshot_parser parser;
};

static void clear_state(void *data)
{
	struct schedstat_sample *sample = &((struct state *)data)->sample;

	snapshot_clear(&sample->snap);
	sample->enabled = sample->sched_ext = STATE_UNKNOWN;
	sample->sched_ext_partial = false;
	cpuset_clear(&sample->evidence.bounced);
	cpuset_clear(&sample->evidence.recreated);
	sample->evidence.somewhere = false;
}

static void free_state(void *data)
{
	struct schedstat_sample *sample = &((struct state *)data)->sample;

	snapshot_free(&sample->snap);
	cpuset_free(&sample->evidence.bounced);
	cpuset_free(&sample->evidence.recreated);
}

static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct state, clear_state, free_state);

static struct state *state_of(struct sample *sample)
{
	return attachments_get(&sample->sources, &in_sample);
}

const struct schedstat_sample *sample_schedstat(const struct sample *sample)
{
	return &((const struct state *)attachments_peek(&sample->sources, &in_sample))->sample;
}

struct schedstat_sample *sample_edit_schedstat(struct sample *sample)
{
	return &state_of(sample)->sample;
}

struct snapshot_parser *sample_snapshot_parser(struct sample *sample)
{
	return &state_of(sample)->parser;
}

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	struct state *state = state_of(in->sample);

	if (!streq(type, "sample"))
		return;
	state->parser = (struct snapshot_parser){ &state->sample.snap, in->spans, in->layout };
	state->sample.enabled = meta_state(line, "schedstats");
	state->sample.sched_ext = meta_state(line, "sched_ext");
	state->sample.sched_ext_partial = meta_flag(line, "sched_ext_partial");
	meta_cpus(line, "bounced", &state->sample.evidence.bounced);
	meta_cpus(line, "recreated", &state->sample.evidence.recreated);
}

static void add_sample_keys(const struct sample *sample, struct meta *line)
{
	const struct schedstat_sample *schedstat = sample_schedstat(sample);

	meta_add_state(line, "schedstats", schedstat->enabled);
	meta_add_state(line, "sched_ext", schedstat->sched_ext);
	meta_add_flag(line, "sched_ext_partial", schedstat->sched_ext_partial);
	meta_add_cpus(line, "bounced", &schedstat->evidence.bounced);
	meta_add_cpus(line, "recreated", &schedstat->evidence.recreated);
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	return snapshot_parse_line(&state_of(in->sample)->parser, line, err);
}

static int end_sample(const struct source_input *in, struct error *err)
{
	return snapshot_parse_end(&state_of(in->sample)->parser, err);
}

const struct source_parser schedstat_parser = {
	.name = "/proc/schedstat",
	.needs_every_line = true,
	.read_keys = read_keys,
	.read_line = read_line,
	.end_sample = end_sample,
	.add_sample_keys = add_sample_keys,
};
