#include "report/sources/trace/state.h"

_Static_assert((int)BALANCE_BUSY == TYPE_BUSY && (int)BALANCE_IDLE == TYPE_IDLE &&
		       (int)BALANCE_NEWIDLE == TYPE_NEWIDLE,
	       "one order of idle types");

static void free_state(void *data)
{
	struct trace_state *state = data;

	interval_log_free(&state->histograms);
	interval_log_free(&state->moves);
	interval_log_free(&state->worst);
	for (size_t i = 0; i < state->cache_size; i++)
		histograms_free(&state->cache[i].by_cpu);
	free(state->cache);
}

const struct attachment_type trace_in_account =
	ATTACHMENT_TYPE(struct trace_state, NULL, free_state);
