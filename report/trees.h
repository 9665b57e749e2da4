/* What `topology` shows: the tree of each input, and of each snapshot in which it changes. */
#ifndef REPORT_TREES_H
#define REPORT_TREES_H

#include "report/compare/tree_diff.h"
#include "report/report.h"

struct tree {
	char *label;
	struct analysis *analysis;
	struct view view;
	struct report report; /* with only the notes about the hierarchy */
};

struct trees {
	struct sample_sink sink;
	struct collector settings; /* what each tree's collector starts from */

	/* These are set by trees_finish(). */
	VEC(struct tree *) each;
	struct tree_differences differences; /* of each tree from the one before it */
	struct tree *latest; /* the last run, of as many snapshots as can be of one boot */
	bool misused;	     /* the error was in the query, and not in the input */

	struct collector run;	/* that `latest` comes from */
	struct collector input; /* of the recording or perf.data that is being read */
	struct run_info text;	/* of the text that is being read */
	uint64_t snapshots;	/* of that text */
	size_t first_tree;	/* of that text */
	struct snapshot last;	/* of the latest tree */
};

/* `settings` has the query and the run or snapshot to pick. A pick gives only one tree. */
void trees_init(struct trees *trees, const struct collector *settings);
int trees_end_input(struct trees *trees, struct error *err);
/* `with_states`: note the CPUs that have no domains, for a format that shows no tree. */
int trees_finish(struct trees *trees, bool with_states, struct error *err);
void trees_free(struct trees *trees);
#define AUTO_TREES __attribute__((cleanup(trees_free)))

#endif
