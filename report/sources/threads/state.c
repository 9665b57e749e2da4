#include "report/sources/threads/state.h"

static void free_state(void *data)
{
	struct threads_state *state = data;

	member_pool_free(&state->pool);
	map_free(&state->slot_by_tid);
	interval_log_free(&state->histograms);
	real_time_runs_free(&state->real_time);
	vec_free(&state->exited);
	map_free(&state->exited_by_pid);
}

const struct attachment_type threads_in_account =
	ATTACHMENT_TYPE(struct threads_state, NULL, free_state);
