/* A trace's migrations from CPU to CPU, in the order of the domain tree. */
#ifndef REPORT_TABLES_MOVE_MATRIX_H
#define REPORT_TABLES_MOVE_MATRIX_H

#include "lib/map.h"
#include "report/tables/view.h"

/* A large machine has several CPUs in a cell. */
struct move_matrix {
	VEC(uint32_t) cpus;
	struct map place_by_cpu; /* plus one */
	size_t side, cpus_a_cell;
	uint64_t *counts, most; /* by source, and then by destination */
};

void move_matrix_build(struct move_matrix *matrix, const struct view *view, size_t most_side);
/* The CPUs of a row or a column, cut to about `width`. */
void move_matrix_put_cpus(struct buf *out, const struct move_matrix *matrix, size_t cell,
			  size_t width);
void move_matrix_free(struct move_matrix *matrix);
#define AUTO_MOVE_MATRIX __attribute__((cleanup(move_matrix_free)))

#endif
