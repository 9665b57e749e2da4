#include "report/sources/trace/book.h"

#include "parse/recording/bad_lines.h"

/* The cache holds about so many CPUs' histograms. The browser's timeline asks for many windows. */
#define CACHED_HISTOGRAMS 65536
#define MOST_CACHED_WINDOWS 257

_Static_assert((int)BALANCE_BUSY == TYPE_BUSY && (int)BALANCE_IDLE == TYPE_IDLE &&
		       (int)BALANCE_NEWIDLE == TYPE_NEWIDLE,
	       "one order of idle types");

static void free_state(void *data)
{
	struct trace_state *state = data;

	for (size_t i = 0; i < state->cache_size; i++)
		histograms_free(&state->cache[i].by_cpu);
	free(state->cache);
}

const struct attachment_type trace_in_account =
	ATTACHMENT_TYPE(struct trace_state, NULL, free_state);

void trace_open(struct account *account, const struct sample *first)
{
	struct trace_state *state = attachments_get(&account->sources, &trace_in_account);
	struct ledger *ledger = &account->ledger;

	state->is_traced = sample_trace(first)->is_traced;
	state->probes = sample_trace(first)->probes;
	state->wants_decisions =
		sample_trace(first)->wants_decisions || state->probes & DECISION_PROBES;
	state->has_causes = state->is_traced && sample_trace(first)->has_causes;
	state->wait_group = ledger_add_group(ledger, NR_TRACE_FIELDS);
	state->outside_group = ledger_add_group(ledger, 1);
	state->move_group = ledger_add_group(ledger, 0);
	state->balance_group = ledger_add_group(ledger, 0);
	decisions_open(&state->decisions, account, state->probes);
	if (!state->is_traced)
		return;
	account_add_log(account, &state->histograms);
	account_add_log(account, &state->moves);
	account_add_log(account, &state->worst);
	state->damage_cell = ledger_add_cell(&account->ledger);
	array_for_each(cell, state->loss_cells)
		*cell = ledger_add_cell(ledger);
	state->cache_size =
		MIN(CACHED_HISTOGRAMS / MAX(account->hierarchy.cpus.len, 1), MOST_CACHED_WINDOWS);
	state->cache = xcalloc(state->cache_size, sizeof(*state->cache));
}

static uint64_t *moves_of(struct trace_booking *b, uint32_t cpu, uint32_t level)
{
	return level_counters_of(b, b->state->move_group, cpu, level, LOST_MOVES);
}

static uint64_t *balancing_of(struct trace_booking *b, uint32_t cpu, uint32_t level)
{
	return level_counters_of(b, b->state->balance_group, cpu, level, LOST_BALANCING);
}

/* A CPU that has no line had nothing to count. */
static void book_zeros(struct trace_booking *b, uint32_t cpu)
{
	const struct hierarchy *hierarchy = b->interval->new_hierarchy;

	counters_of(b, b->state->wait_group, cpu, LOST_WAITS);
	counters_of(b, b->state->outside_group, cpu, LOST_MOVES);
	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu)->nr_domains; i++) {
		moves_of(b, cpu, hierarchy_domain(hierarchy, cpu, i)->level);
		if (b->state->probes & PROBE_TIMING)
			balancing_of(b, cpu, hierarchy_domain(hierarchy, cpu, i)->level);
	}
}

static void book_waits(struct trace_booking *b, const struct cpu_waits *waits)
{
	const struct bucket_count *counts =
		waits->histogram.len ? &b->trace->buckets.at[waits->histogram.first] : NULL;
	uint64_t *sums = counters_of(b, b->state->wait_group, waits->cpu, LOST_WAITS);

	histogram_log_add(&b->state->histograms, waits->cpu, counts, waits->histogram.len,
			  waits->histogram.max, waits->are_open);
	for (size_t i = 0; i < waits->histogram.len && !waits->are_open; i++)
		sums[TRACE_WAITS] += counts[i].count;
}

static void book_wasted(struct trace_booking *b, const struct cpu_pair_count *pair)
{
	const uint32_t level = find_level(b, pair->from, pair->to, 0);

	counters_of(b, b->state->wait_group, pair->from, LOST_WAITS)[TRACE_WASTED_NS] +=
		pair->amount;
	if (level != NO_LEVEL)
		moves_of(b, pair->from, level)[MOVES_WASTED_NS] += pair->amount;
}

static void book_move(struct trace_booking *b, const struct cpu_pair_count *pair)
{
	static const enum move_field fields[NR_MOVE_CAUSES] = {
		[MOVE_WAKEUP] = MOVES_WAKEUP,	[MOVE_FORK] = MOVES_FORK,
		[MOVE_EXEC] = MOVES_FORK,	[MOVE_BALANCE] = MOVES_BALANCER,
		[MOVE_ACTIVE] = MOVES_BALANCER, [MOVE_NUMA] = MOVES_OTHER,
		[MOVE_AFFINITY] = MOVES_OTHER,	[MOVE_CLASS] = MOVES_OTHER,
		[MOVE_OTHER] = MOVES_OTHER,
	};
	const uint32_t level = find_level(b, pair->to, pair->from, 0);
	const struct logged_move move = { pair->from, pair->to, (uint16_t)pair->cause,
					  level == NO_LEVEL ? UINT16_MAX : (uint16_t)level,
					  pair->amount };

	buf_add(&b->state->moves.record, &move, sizeof(move));
	if (level == NO_LEVEL)
		*counters_of(b, b->state->outside_group, pair->to, LOST_MOVES) += pair->amount;
	else
		moves_of(b, pair->to, level)[fields[pair->cause]] += pair->amount;
}

static void book_balancing(struct trace_booking *b, const struct balancing *balancing)
{
	const uint32_t level = find_level(b, balancing->cpu, NO_CPU, balancing->weight);
	uint64_t *sums = level == NO_LEVEL ? NULL : balancing_of(b, balancing->cpu, level);

	for (size_t i = 0; sums && i < ARRAY_SIZE(balancing->counts); i++)
		sums[i] += balancing->counts[i];
}

static void count_losses(struct trace_booking *b)
{
	/* A sample holds only its own interval's counts, so they are lost with it. */
	const bool is_damaged = b->interval->after->follows_damage || !b->trace->is_traced ||
				sample_lacks_lines(b->interval->after, &trace_parser);

	b->account->ledger.cells.at[b->state->damage_cell] += is_damaged;
	for (enum loss loss = 0; loss < NR_LOSSES; loss++)
		b->lost[loss] = b->trace->lost[loss] + is_damaged;
	vec_for_each(balancing, &b->trace->balancing)
		b->lost[LOST_BALANCING] +=
			find_level(b, balancing->cpu, NO_CPU, balancing->weight) == NO_LEVEL;
	vec_for_each(count, &b->trace->decisions.counts)
		b->lost[LOST_DECISIONS] += count->weight && find_level(b, count->cpu, NO_CPU,
								       count->weight) == NO_LEVEL;
	for (enum loss loss = 0; loss < NR_LOSSES; loss++)
		b->account->ledger.cells.at[b->state->loss_cells[loss]] += b->lost[loss];
}

void trace_book(struct account *account, const struct interval *interval)
{
	struct trace_booking b = { account, attachments_get(&account->sources, &trace_in_account),
				   interval, sample_trace(interval->after) };

	if (!b.state->is_traced)
		return;
	ledger_add_levels(&account->ledger, b.state->move_group, account->levels.len,
			  NR_MOVE_FIELDS);
	ledger_add_levels(&account->ledger, b.state->balance_group, account->levels.len,
			  (size_t)2 * NR_BALANCE_TYPES);
	count_losses(&b);
	b.state->lost_waits = b.lost[LOST_WAITS];
	vec_for_each(pair, &interval->pairs)
		book_zeros(&b, pair->cpu);
	vec_for_each(waits, &b.trace->cpus)
		book_waits(&b, waits);
	vec_for_each(pair, &b.trace->pairs)
		(pair->cause == PAIR_IS_WASTED ? book_wasted : book_move)(&b, pair);
	vec_for_each(balancing, &b.trace->balancing)
		if (b.state->probes & PROBE_TIMING)
			book_balancing(&b, balancing);
	decisions_book(&b.state->decisions, &b, b.state->probes);
	buf_add(&b.state->worst.record, b.trace->waits.at,
		b.trace->waits.len * sizeof(*b.trace->waits.at));
	interval_log_end(&b.state->histograms);
	interval_log_end(&b.state->moves);
	interval_log_end(&b.state->worst);
	map_free(&b.booked);
}
