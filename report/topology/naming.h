/* Gives each domain its level, from the most reliable names that the input has. */
#ifndef TOPOLOGY_NAMING_H
#define TOPOLOGY_NAMING_H

#include "report/topology/hierarchy.h"

struct naming {
	struct levels *levels;
	struct hierarchy *hierarchy;	     /* whose domains get their levels */
	const struct hierarchy_input *input; /* that it was built from */
	const struct level_names *user_names;
	const char *kernel; /* its release, or NULL */
	const char *arch;   /* as uname -m has it, or NULL */
};

int naming_apply(const struct naming *naming, struct error *err);

#endif
