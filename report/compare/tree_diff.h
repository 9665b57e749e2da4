/* How two trees of domains differ. They may be of different boots, kernels or machines. */
#ifndef COMPARE_TREE_DIFF_H
#define COMPARE_TREE_DIFF_H

#include "report/tables/view.h"

enum tree_change { CHANGE_ADDED, CHANGE_REMOVED, CHANGE_SPANS };
extern const char *const tree_change_names[];

struct tree_difference {
	size_t tree; /* the later of the two, counted from 0 */
	enum tree_change change;
	char *level; /* NULL if it is the CPUs themselves that only one tree has */
	struct cpuset cpus;
	char *message;
};

struct tree_differences {
	struct tree_difference *at;
	size_t len, cap;
};

/* Appends how `after`, which is tree number `tree`, differs from the one before it. */
void tree_diff(struct tree_differences *differences, const struct view *before,
	       const struct view *after, size_t tree);
void tree_differences_free(struct tree_differences *differences);

#endif
