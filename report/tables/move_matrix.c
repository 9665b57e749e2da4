#include "report/tables/move_matrix.h"

#include "report/sources/trace/trace.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"

void move_matrix_build(struct move_matrix *matrix, const struct view *view, size_t most_side)
{
	const struct selection selection = view_selection(view);
	AUTO_TABLE struct table tree = { 0 };
	struct moves moves = { 0 };

	table_build_tree(&tree, view, TREE_CPUS);
	vec_for_each(row, &tree.rows) {
		if (row->kind != &cpu_row)
			continue;
		*vec_add(&matrix->cpus) = row->scope.cpus[0];
		map_put(&matrix->place_by_cpu, row->scope.cpus[0], matrix->cpus.len);
	}
	for (matrix->cpus_a_cell = 1; matrix->cpus.len > most_side * matrix->cpus_a_cell;)
		matrix->cpus_a_cell *= 2;
	matrix->side = (matrix->cpus.len + matrix->cpus_a_cell - 1) / matrix->cpus_a_cell;
	matrix->counts = xcalloc(matrix->side * matrix->side + 1, sizeof(*matrix->counts));
	trace_list_moves(&moves, &selection, true);
	vec_for_each(move, &moves) {
		const size_t from = map_get(&matrix->place_by_cpu, move->from),
			     to = map_get(&matrix->place_by_cpu, move->to);
		uint64_t *count =
			from && to
				? &matrix->counts[(from - 1) / matrix->cpus_a_cell * matrix->side +
						  (to - 1) / matrix->cpus_a_cell]
				: NULL;

		if (!count)
			continue;
		*count += move->count;
		matrix->most = MAX(matrix->most, *count);
	}
	vec_free(&moves);
}

void move_matrix_put_cpus(struct buf *out, const struct move_matrix *matrix, size_t cell,
			  size_t width)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (size_t i = cell * matrix->cpus_a_cell;
	     i < MIN((cell + 1) * matrix->cpus_a_cell, matrix->cpus.len); i++)
		cpuset_add(&cpus, matrix->cpus.at[i]);
	cpuset_put_short(out, &cpus, width);
}

void move_matrix_free(struct move_matrix *matrix)
{
	vec_free(&matrix->cpus);
	map_free(&matrix->place_by_cpu);
	free(matrix->counts);
}
