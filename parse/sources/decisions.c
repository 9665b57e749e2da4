#include "parse/sources/decisions.h"

#include <inttypes.h>

const char *const outcome_names[NR_OUTCOMES] = {
	"moved",      "not-its-turn", "serialised", "no-busiest-group", "no-busiest-queue",
	"all-pinned", "one-task",     "too-big",    "all-refused",	"failed",
};
const char *const refusal_names[NR_REFUSALS] = {
	"affinity", "cache-hot",      "throttled", "per-cpu",
	"delayed",  "llc-preference", "other",	   "running",
};
const char *const wake_choice_names[NR_CHOICES] = { "previous", "waker", "same-cache",
						    "other-cache" };
const char *const wake_target_names[NR_TARGETS] = { "idle", "busy", "sched-idle", "sync",
						    "not-chosen" };

const char *const tunable_names[NR_TUNABLES] = { "migration_cost_ns", "nr_migrate" };

/* Each has the counts from `first` up to `end`. */
static const struct line_kind {
	const char *name;
	bool is_of_domain;
	uint32_t first, end;
} kinds[] = {
	{ "outcomes", true, FIRST_OUTCOME, FIRST_REFUSAL },
	{ "refusals", true, FIRST_REFUSAL, ATTEMPTS_BY_OTHERS },
	{ "by-others", true, ATTEMPTS_BY_OTHERS, NR_DOMAIN_DECISIONS },
	{ "placements", false, FIRST_PLACEMENT, ATTEMPTS_FOR_OTHERS },
	{ "for-others", false, ATTEMPTS_FOR_OTHERS, NR_CPU_DECISIONS },
};

static bool read_place(struct substr *line, bool is_of_domain, uint16_t *cpu, uint16_t *weight)
{
	uint64_t n[2] = { 0 };

	if (!substr_numbers(line, n, 1 + is_of_domain) || n[0] >= MAX_CPUS || n[1] > MAX_CPUS)
		return false;
	*cpu = (uint16_t)n[0];
	*weight = (uint16_t)n[1];
	return !is_of_domain || *weight;
}

static bool read_counts(struct decisions *decisions, const struct line_kind *kind,
			struct substr line)
{
	uint64_t counts[MAX((int)NR_DOMAIN_DECISIONS, (int)NR_CPU_DECISIONS)];
	uint16_t cpu, weight;

	if (!read_place(&line, kind->is_of_domain, &cpu, &weight) ||
	    !substr_numbers(&line, counts + kind->first, kind->end - kind->first))
		return false;
	for (uint32_t i = kind->first; i < kind->end; i++)
		if (counts[i])
			*vec_add(&decisions->counts) =
				(struct decision_count){ cpu, weight, i, counts[i] };
	return true;
}

/* A reason that a later release adds is "other" to this one. */
static bool read_refused(struct decisions *decisions, struct substr line)
{
	struct substr words = substr_cut(&line, '\t'), reason;
	struct refused_process refused = { .reason = REFUSAL_OTHER };
	uint64_t n[2];

	if (!read_place(&words, true, &refused.cpu, &refused.weight))
		return false;
	reason = substr_word(&words);
	if (!substr_numbers(&words, n, ARRAY_SIZE(n)) || n[0] > INT32_MAX)
		return false;
	for (enum refusal i = 0; i < NR_REFUSALS; i++)
		if (substr_is(reason, refusal_names[i]))
			refused.reason = (uint8_t)i;
	refused.pid = (uint32_t)n[0];
	refused.count = n[1];
	memcpy(refused.name, line.at, MIN(line.len, COMM_SIZE - 1));
	*vec_add(&decisions->refused) = refused;
	return true;
}

void tunable_range_add(struct tunable_range *range, uint64_t value)
{
	*range = (struct tunable_range){ true, value,
					 range->is_known ? MIN(range->least, value) : value,
					 MAX(range->most, value) };
}

static bool read_tunable(struct decisions *decisions, struct substr line)
{
	const struct substr name = substr_word(&line);
	uint64_t value;

	if (!substr_numbers(&line, &value, 1))
		return false;
	for (size_t i = 0; i < NR_TUNABLES; i++)
		if (substr_is(name, tunable_names[i]))
			tunable_range_add(&decisions->tunables[i], value);
	return true;
}

bool decisions_read_line(struct decisions *decisions, struct substr kind, struct substr line)
{
	array_for_each(known, kinds)
		if (substr_is(kind, known->name))
			return read_counts(decisions, known, line);
	if (substr_is(kind, "tunable"))
		return read_tunable(decisions, line);
	return !substr_is(kind, "refused") || read_refused(decisions, line);
}

void decisions_put_counts(struct buf *out, uint32_t cpu, uint32_t weight, const uint64_t *counts)
{
	const uint64_t place[] = { cpu, weight };

	array_for_each(kind, kinds) {
		uint64_t any = 0;

		if (kind->is_of_domain != (weight != 0))
			continue;
		for (uint32_t i = kind->first; i < kind->end; i++)
			any |= counts[i];
		if (!any)
			continue;
		buf_printf(out, "%s ", kind->name);
		buf_put_numbers(out, place, 1 + kind->is_of_domain, ' ');
		buf_put_numbers(out, counts + kind->first, kind->end - kind->first, '\n');
	}
}

void refused_process_put(struct buf *out, const struct refused_process *refused)
{
	buf_printf(out, "refused %u %u %s %" PRIu32 " %" PRIu64 "\t", refused->cpu, refused->weight,
		   refusal_names[refused->reason], refused->pid, refused->count);
	text_put_safe(out, refused->name, false);
	buf_putc(out, '\n');
}
