/*
 * The scheduler's settings that `bench` changes, and puts back however it ends.
 *
 * Before a file first changes, its value goes to a locked file in /run/schedstats, so that two
 * benches never change them at once. A guardian restores them from there if we are killed, and the
 * next recorder does if the guardian is killed too.
 */
#ifndef CAPTURE_TUNABLES_H
#define CAPTURE_TUNABLES_H

#include "lib/map.h"
#include "schedstats/capture/helper.h"
#include "schedstats/capture/tunable_names.h"

/* It must stay where it is once held. */
struct tunables {
	const struct sysroot *root;
	VEC(struct tunable) all;
	bool held;
	int saved;
	struct map is_saved; /* by the hash of a tunable_file */
	struct guardian guardian;
};

/* Gives its index. */
int tunables_add(struct tunables *tunables, const char *name, struct error *err);
/* Before the first change. If a domain's tunable needs it, this switches sched/verbose on. */
int tunables_hold(struct tunables *tunables, struct error *err);
/* Puts them back, and still holds them. */
int tunables_start_over(struct tunables *tunables, struct error *err);
/* False for a level that the machine does not have now. */
bool tunables_has_files(const struct tunables *tunables, size_t index, struct error *err);
/* Fails if two of them share a file. */
int tunables_check_distinct(const struct tunables *tunables, struct error *err);
int tunables_set(struct tunables *tunables, size_t index, const char *value, struct error *err);
/* Fails unless each of its files has the value. */
int tunables_check(const struct tunables *tunables, size_t index, const char *value,
		   struct error *err);
/* Puts them back, and frees them. */
int tunables_release(struct tunables *tunables, struct error *err);

/* Restores what a killed bench has left. Gives 1 if there was any. */
int tunables_recover(const struct sysroot *root, struct error *err);

#endif
