#include "report/sources/schedstat/state.h"

static void free_state(void *state)
{
	vec_free(&((struct schedstat_state *)state)->rebuilds);
}

const struct attachment_type schedstat_in_account =
	ATTACHMENT_TYPE(struct schedstat_state, NULL, free_state);
