/* Which CPUs of a text lost domain lines to a cut or a filter. */
#ifndef PARSE_PASTED_EXCERPT_H
#define PARSE_PASTED_EXCERPT_H

#include "parse/schedstat/snapshot.h"

/*
 * Sets `cut` on those CPUs. `before_gap` has each CPU whose lines end at a gap or at the end of the
 * snapshot. Returns true if the masks prove that lines were lost.
 */
bool excerpt_mark_cut_cpus(struct snapshot *snap, const struct cpuset *before_gap);

#endif
