/*
 * Tells apart the runs of one input that must not be pooled: those that differ in kernel, command
 * or setting, other than as the rows and columns of `bench` already say.
 */
#ifndef COMPARE_VARIANTS_H
#define COMPARE_VARIANTS_H

#include "report/compare/comparison.h"

/* Sets each run's `variant` and `variant_label`, and gives how many variants there are. */
size_t runs_find_variants(struct run_summaries *runs);
/* The same, but it refuses an input with more than can be compared. */
int side_find_variants(struct compared_side *side, struct error *err);

/* True if both are of one variant, and of one cell of `bench` or of none. */
bool runs_are_alike(const struct run_summary *one, const struct run_summary *other);
/* Appends its cell and its variant, as "g=4 SIS_UTIL=on 6.12.9". */
void run_put_label(struct buf *out, const struct run_summary *run);

/* Replaces each side that has unlike runs by a side for each kind of them. */
int sides_split(struct compared_sides *sides, struct error *err);

#endif
