/* Gives each domain its level, from the best source of names that the input has. */
#ifndef TOPOLOGY_NAMING_H
#define TOPOLOGY_NAMING_H

#include "report/topology/hierarchy.h"

struct level_names {
	const char *at[MAX_DOMAINS];
	uint32_t len;
};

struct naming {
	struct levels *levels;
	struct hierarchy *hierarchy; /* whose links get their levels */
	const struct hierarchy *old; /* the shape before, or an empty one */
	const struct snapshot *snap;
	const struct topology *topology;
	const struct level_names *user_names;
	const char *kernel; /* its release, or NULL */
};

int naming_apply(const struct naming *naming, struct error *err);

#endif
