/* Whether a number may go on past the group that a pattern matched, as "234" does in "1,234". */
#ifndef PARSE_SCORE_EDGES_H
#define PARSE_SCORE_EDGES_H

#include "parse/score/pattern.h"

/* Where it may go on. */
struct edge {
	struct substr joint; /* what lies next to the group: a separator, a sign or a unit */
	const char *digit;   /* the one beyond a separator; else NULL */
	bool is_before;
};

/* Finds an edge that the pattern does not account for. `group` lies in `line`. */
bool find_open_edge(const struct pattern *pattern, struct substr line, struct substr group,
		    struct edge *edge);

/* A word outside the group that may be its unit; else an empty text. */
struct substr unit_beside(struct substr line, struct substr group);

#endif
