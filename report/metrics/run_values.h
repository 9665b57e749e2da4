/* Values that a run has as a whole, and no CPU or level has: such as how long it took. */
#ifndef METRICS_RUN_VALUES_H
#define METRICS_RUN_VALUES_H

#include "report/metrics/scope.h"
#include "report/sources/source.h"

struct run_value {
	const char *key; /* never changes between releases */
	struct unit unit;
	struct value value;
	const char *per; /* NULL for the run */
	bool is_score;
};

struct run_values {
	struct run_value *at;
	size_t len, cap;
};

static inline struct unit unit_of_score(const struct score *score)
{
	return (struct unit){ score->unit.is_seconds ? UNIT_SECONDS : UNIT_SCORE };
}

/* Appends every one, absent or not. A score's key points into `scores`. `cpus` are the selected. */
void run_values_list(struct run_values *values, const struct scores *scores,
		     const struct selection *selection, const struct scope *cpus);
/* True for the key of any but a score. */
bool is_run_value(const char *key);
/* Gives an absent value for a key that is not there. */
struct value run_values_get(const struct run_values *values, const char *key);
/* For `explain`. Gives NULL for any other key. */
const char *run_value_help(const char *key);

#endif
