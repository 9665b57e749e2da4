/*
 * The scheduler's settings that `bench` changes, and puts back however it ends.
 *
 * A guardian does so if we are killed. The original values are also in a locked file in
 * /run/schedstats, so that two benches never change them at once, and the next one restores them if
 * the guardian is killed too.
 */
#ifndef CAPTURE_TUNABLES_H
#define CAPTURE_TUNABLES_H

#include "schedstats/capture/helper.h"

struct tunable {
	char *path;
	char *feature; /* its name in that file; NULL if it has the file to itself */
	char *original;
};

/* It must stay where it is once held. */
struct tunables {
	const struct sysroot *root;
	VEC(struct tunable) all;
	bool held;
	int saved;
	struct guardian guardian;
};

/* Takes a feature, a file below debugfs's sched, or a kernel.sched_* sysctl. Gives its index. */
int tunables_add(struct tunables *tunables, const char *name, struct error *err);
/* Before the first change. Gives 1 if it first restored what a killed bench had left. */
int tunables_hold(struct tunables *tunables, struct error *err);
/* Fails unless the value then reads back. */
int tunables_set(const struct tunables *tunables, size_t index, const char *value,
		 struct error *err);
/* Puts them back, and frees them. */
int tunables_release(struct tunables *tunables, struct error *err);

#endif
