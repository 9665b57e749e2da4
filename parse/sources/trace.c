#include "parse/sources/trace.h"

#include <inttypes.h>

#include "parse/cgroup_path.h"

#define NO_IDLE_CPU "-"
#define MOST_HOLDERS_SKIPPED 16

const char *const move_cause_names[NR_MOVE_CAUSES] = { "wakeup",   "fork",   "exec",
						       "balance",  "active", "numa",
						       "affinity", "class",  "other" };
const char *const loss_names[NR_LOSSES] = { "waits",	 "threads",   "worst",	 "moves",
					    "balancing", "decisions", "refused", "placements" };

/* In the line of a sample. */
static const struct {
	enum probe probe;
	const char *key;
} probe_keys[] = {
	{ PROBE_TIMING, "balancing_timed" }, { PROBE_OUTCOMES, "outcomes" },
	{ PROBE_REFUSALS, "refusals" },	     { PROBE_LLC, "llc_refusals" },
	{ PROBE_PLACEMENTS, "placements" },
};

static void clear_trace(void *data)
{
	struct trace_sample *trace = data;

	trace->is_traced = trace->wants_decisions = trace->has_causes = false;
	trace->probes = 0;
	trace->decisions.counts.len = trace->decisions.refused.len = 0;
	trace->causes.len = trace->holders.len = 0;
	trace->cpus.len = trace->buckets.len = trace->pairs.len = trace->balancing.len =
		trace->waits.len = 0;
	memset(trace->decisions.tunables, 0, sizeof(trace->decisions.tunables));
	memset(trace->lost, 0, sizeof(trace->lost));
}

static void free_trace(void *data)
{
	struct trace_sample *trace = data;

	vec_free(&trace->cpus);
	vec_free(&trace->causes);
	vec_free(&trace->holders);
	vec_free(&trace->buckets);
	vec_free(&trace->pairs);
	vec_free(&trace->balancing);
	vec_free(&trace->waits);
	vec_free(&trace->decisions.counts);
	vec_free(&trace->decisions.refused);
}

static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct trace_sample, clear_trace, free_trace);

const struct trace_sample *sample_trace(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

struct trace_sample *sample_edit_trace(struct sample *sample)
{
	return attachments_get(&sample->sources, &in_sample);
}

void sample_set_traced(struct sample *sample, uint32_t probes, bool has_causes)
{
	struct trace_sample *trace = sample_edit_trace(sample);

	trace->is_traced = true;
	trace->probes = probes;
	trace->has_causes = has_causes;
}

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	uint32_t probes = 0;

	if (!streq(type, "sample") || !meta_flag(line, "traced"))
		return;
	array_for_each(known, probe_keys)
		probes |= meta_flag(line, known->key) ? known->probe : 0;
	sample_set_traced(in->sample, probes, meta_flag(line, "causes"));
	sample_edit_trace(in->sample)->wants_decisions = meta_flag(line, "decisions");
}

static void add_sample_keys(const struct sample *sample, struct meta *line)
{
	meta_add_flag(line, "traced", sample_trace(sample)->is_traced);
	array_for_each(known, probe_keys)
		meta_add_flag(line, known->key, sample_trace(sample)->probes & known->probe);
	meta_add_flag(line, "causes", sample_trace(sample)->has_causes);
	meta_add_flag(line, "decisions", sample_trace(sample)->wants_decisions);
}

static bool read_cpu_waits(struct trace_sample *trace, struct substr line, bool are_open)
{
	struct pooled_histogram histogram;
	uint64_t n[3] = { 0 };

	if (!substr_numbers(&line, n, are_open ? 1 : ARRAY_SIZE(n)) || n[0] >= MAX_CPUS ||
	    !histogram_parse(&histogram, &trace->buckets, line))
		return false;
	*vec_add(&trace->cpus) =
		(struct cpu_waits){ (uint32_t)n[0], are_open, n[1], n[2], histogram };
	return true;
}

static bool read_causes(struct trace_sample *trace, struct substr line)
{
	struct cpu_causes causes;
	uint64_t cpu;

	if (!substr_numbers(&line, &cpu, 1) || cpu >= MAX_CPUS ||
	    !substr_numbers(&line, causes.ns, ARRAY_SIZE(causes.ns)))
		return false;
	causes.cpu = (uint32_t)cpu;
	*vec_add(&trace->causes) = causes;
	return true;
}

void cpu_causes_put(struct buf *out, const struct cpu_causes *causes)
{
	buf_puts(out, "causes ");
	buf_put_u64(out, causes->cpu);
	buf_putc(out, ' ');
	buf_put_numbers(out, causes->ns, ARRAY_SIZE(causes->ns), '\n');
}

static bool read_holder(struct trace_sample *trace, struct substr line, struct span_table *spans)
{
	struct holder holder;
	const uint32_t number = holder_parse(&holder, line, spans);

	/* The numbers count up, so a larger step would only be a way to take memory and time. */
	if (!number || number > trace->holders.len + MOST_HOLDERS_SKIPPED)
		return false;
	vec_extend(&trace->holders, number + 1)[number] = holder;
	return true;
}

static bool read_pair(struct trace_sample *trace, struct substr line, uint32_t cause)
{
	uint64_t n[3];

	if (!substr_numbers(&line, n, ARRAY_SIZE(n)) || n[0] >= MAX_CPUS || n[1] >= MAX_CPUS)
		return false;
	*vec_add(&trace->pairs) =
		(struct cpu_pair_count){ (uint16_t)n[0], (uint16_t)n[1], cause, n[2] };
	return true;
}

static bool read_balancing(struct trace_sample *trace, struct substr line)
{
	struct balancing balancing;
	uint64_t n[2];

	if (!substr_numbers(&line, n, ARRAY_SIZE(n)) || n[0] >= MAX_CPUS || n[1] > MAX_CPUS)
		return false;
	balancing = (struct balancing){ (uint32_t)n[0], (uint32_t)n[1] };
	if (!substr_numbers(&line, balancing.counts, ARRAY_SIZE(balancing.counts)))
		return false;
	*vec_add(&trace->balancing) = balancing;
	return true;
}

/* A kind of loss that a later release adds is of something that this one does not read. */
static bool read_loss(struct trace_sample *trace, struct substr line)
{
	const struct substr name = substr_word(&line);

	for (enum loss loss = 0; loss < NR_LOSSES; loss++)
		if (substr_is(name, loss_names[loss]))
			return substr_numbers(&line, &trace->lost[loss], 1);
	return true;
}

static void copy_name(char *name, struct substr text)
{
	memcpy(name, text.at, MIN(text.len, COMM_SIZE - 1));
}

static bool parse_wait(struct long_wait *wait, struct substr line, struct span_table *spans)
{
	struct substr words = substr_cut(&line, '\t'), idle;
	const struct substr cgroup = substr_cut(&line, '\t');
	struct error ignored;
	uint64_t n[8], idle_cpu = NO_CPU;

	if (!substr_numbers(&words, n, ARRAY_SIZE(n)) || n[0] > INT32_MAX || n[1] > INT32_MAX ||
	    n[2] >= MAX_CPUS)
		return false;
	idle = substr_word(&words);
	if (!substr_is(idle, NO_IDLE_CPU) &&
	    (!substr_to_u64(idle, &idle_cpu) || idle_cpu >= MAX_CPUS))
		return false;
	*wait = (struct long_wait){ (uint32_t)n[0],
				    (uint32_t)n[1],
				    (uint32_t)n[2],
				    (uint32_t)idle_cpu,
				    n[3],
				    n[4],
				    n[5] + n[6],
				    n[6],
				    0,
				    cgroup.len ? span_text(spans, cgroup, &ignored) : NULL,
				    n[7] };
	substr_to_u64(substr_word(&words), &wait->budget_ns);
	copy_name(wait->name, substr_cut(&line, '\t'));
	while (line.len && wait->nr_ran_instead < MOST_RAN_INSTEAD) {
		struct ran_instead *other = &wait->ran_instead[wait->nr_ran_instead++];

		words = substr_cut(&line, '\t');
		if (!substr_numbers(&words, n, 2) || n[0] > INT32_MAX)
			return false;
		*other = (struct ran_instead){ n[1], (uint32_t)n[0] };
		substr_skip(&words, " ");
		copy_name(other->name, words);
	}
	return true;
}

static bool read_wait(struct trace_sample *trace, struct substr line, struct span_table *spans)
{
	const bool is_good = parse_wait(vec_add(&trace->waits), line, spans);

	/* Release 0.2.0 listed those that ran while a quota held the task too. */
	if (!trace->has_causes && vec_last(&trace->waits)->throttled_ns)
		vec_last(&trace->waits)->nr_ran_instead = 0;
	trace->waits.len -= !is_good;
	return is_good;
}

void long_wait_put(struct buf *out, const struct long_wait *wait)
{
	const uint64_t numbers[] = { wait->tid,		 wait->pid,
				     wait->cpu,		 wait->number,
				     wait->start_ns,	 wait->wait_ns - wait->throttled_ns,
				     wait->throttled_ns, wait->is_open };

	buf_puts(out, "wait ");
	buf_put_numbers(out, numbers, ARRAY_SIZE(numbers), ' ');
	if (wait->idle_cpu == NO_CPU)
		buf_puts(out, NO_IDLE_CPU);
	else
		buf_put_u64(out, wait->idle_cpu);
	buf_putc(out, ' ');
	buf_put_u64(out, wait->budget_ns);
	buf_putc(out, '\t');
	cgroup_put_recorded(out, wait->cgroup ? wait->cgroup : "");
	buf_putc(out, '\t');
	text_put_safe(out, wait->name, false);
	for (uint32_t i = 0; i < wait->nr_ran_instead; i++) {
		buf_printf(out, "\t%" PRIu32 " %" PRIu64 " ", wait->ran_instead[i].tid,
			   wait->ran_instead[i].ns);
		text_put_safe(out, wait->ran_instead[i].name, false);
	}
	buf_putc(out, '\n');
}

static bool read_kind(const struct source_input *in, struct trace_sample *trace, struct substr kind,
		      struct substr line)
{
	for (uint32_t cause = 0; cause < NR_MOVE_CAUSES; cause++)
		if (substr_is(kind, move_cause_names[cause]))
			return read_pair(trace, line, cause);
	if (substr_is(kind, "wasted"))
		return read_pair(trace, line, PAIR_IS_WASTED);
	if (substr_is(kind, "cpu") || substr_is(kind, "open"))
		return read_cpu_waits(trace, line, substr_is(kind, "open"));
	if (substr_is(kind, "causes"))
		return read_causes(trace, line);
	if (substr_is(kind, "holder"))
		return read_holder(trace, line, in->spans);
	if (substr_is(kind, "balancing"))
		return read_balancing(trace, line);
	if (substr_is(kind, "wait"))
		return read_wait(trace, line, in->spans);
	if (substr_is(kind, "lost"))
		return read_loss(trace, line);
	return decisions_read_line(&trace->decisions, kind, line);
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct trace_sample *trace = attachments_get(&in->sample->sources, &in_sample);
	const struct substr kind = substr_word(&line);

	if (trace->cpus.len + trace->causes.len + trace->balancing.len + trace->waits.len >=
	    MAX_MEMBERS)
		return line_over_limit(err, MAX_MEMBERS, "lines of waits and balancing");
	if (trace->pairs.len >= MAX_CPU_PAIRS)
		return line_over_limit(err, MAX_CPU_PAIRS, "pairs of CPUs");
	if (trace->decisions.refused.len > MAX_MEMBERS)
		return line_over_limit(err, MAX_MEMBERS, "lines of refused processes");
	if (trace->decisions.counts.len > MAX_DECISION_COUNTS)
		return line_over_limit(err, MAX_DECISION_COUNTS, "counts of decisions");
	if (trace->buckets.len > MAX_BUCKETS)
		return line_over_limit(err, MAX_BUCKETS, "buckets of waits");
	return read_kind(in, trace, kind, line)
		       ? 0
		       : error_set(err, "not a trace's line of the kind '%.*s'", SUBSTR_ARG(kind));
}

const struct source_parser trace_parser = {
	.name = "trace",
	.read_keys = read_keys,
	.read_line = read_line,
	.add_sample_keys = add_sample_keys,
};
