#include "report/sources/trace/book_decisions.h"

void decisions_open(struct decision_state *state, struct account *account, uint32_t probes)
{
	state->domain_group = ledger_add_group(&account->ledger, 0);
	state->wakeup_group = ledger_add_group(&account->ledger, NR_WAKEUP_FIELDS);
	state->nohz_group =
		ledger_add_group(&account->ledger, NR_CPU_DECISIONS - ATTEMPTS_FOR_OTHERS);
	if (probes & PROBE_REFUSALS)
		account_add_log(account, &state->refused);
}

/* A CPU that has no line had nothing to count. */
static void book_zeros(const struct decision_state *state, struct trace_booking *b, uint32_t probes,
		       uint32_t cpu)
{
	const struct hierarchy *hierarchy = b->interval->new_hierarchy;

	if (probes & PROBE_PLACEMENTS)
		counters_of(b, state->wakeup_group, cpu, LOST_PLACEMENTS);
	if (!(probes & PROBE_OUTCOMES))
		return;
	counters_of(b, state->nohz_group, cpu, LOST_DECISIONS);
	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu)->nr_domains; i++)
		level_counters_of(b, state->domain_group, cpu,
				  hierarchy_domain(hierarchy, cpu, i)->level, LOST_DECISIONS);
}

static void book_placements(uint64_t *sums, uint32_t index, uint64_t count)
{
	const uint32_t idle_cpu = index % NR_IDLE_CPUS, target = index / NR_IDLE_CPUS % NR_TARGETS,
		       choice = index / NR_IDLE_CPUS / NR_TARGETS;

	sums[index] += count;
	sums[WAKEUPS_BY_CHOICE + choice] += count;
	sums[WAKEUPS_BY_TARGET + target] += count;
	if (target == TARGET_BUSY && idle_cpu != IDLE_CPU_NONE)
		sums[WAKEUPS_BESIDE_IDLE] += count;
}

static void book_count(const struct decision_state *state, struct trace_booking *b, uint32_t probes,
		       const struct decision_count *count)
{
	const bool is_placement = !count->weight && count->index < ATTEMPTS_FOR_OTHERS;
	uint32_t level;

	if (!(probes & (is_placement ? PROBE_PLACEMENTS : PROBE_OUTCOMES)))
		return;
	if (is_placement) {
		book_placements(counters_of(b, state->wakeup_group, count->cpu, LOST_PLACEMENTS),
				count->index, count->count);
	} else if (!count->weight) {
		counters_of(b, state->nohz_group, count->cpu,
			    LOST_DECISIONS)[count->index - ATTEMPTS_FOR_OTHERS] += count->count;
	} else if ((level = find_level(b, count->cpu, NO_CPU, count->weight)) != NO_LEVEL) {
		level_counters_of(b, state->domain_group, count->cpu, level,
				  LOST_DECISIONS)[count->index] += count->count;
	}
}

static void log_refused(struct decision_state *state, const struct trace_booking *b)
{
	vec_for_each(process, &b->trace->decisions.refused) {
		struct logged_refusal entry;

		/* The spool writes the padding too. */
		memset(&entry, 0, sizeof(entry));
		entry.process = *process;
		entry.level = find_level(b, process->cpu, NO_CPU, process->weight);
		buf_add(&state->refused.record, &entry, sizeof(entry));
	}
	interval_log_end(&state->refused);
}

void decisions_book(struct decision_state *state, struct trace_booking *b, uint32_t probes)
{
	if (probes & PROBE_OUTCOMES)
		ledger_add_levels(&b->account->ledger, state->domain_group, b->account->levels.len,
				  NR_DOMAIN_DECISIONS);
	vec_for_each(pair, &b->interval->pairs)
		book_zeros(state, b, probes, pair->cpu);
	vec_for_each(count, &b->trace->decisions.counts)
		book_count(state, b, probes, count);
	if (probes & PROBE_REFUSALS)
		log_refused(state, b);
	for (size_t i = 0; i < NR_TUNABLES; i++)
		if (b->trace->decisions.tunables[i].is_known)
			tunable_range_add(&state->tunables[i],
					  b->trace->decisions.tunables[i].latest);
}
