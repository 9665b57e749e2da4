#include "report/format/html/count_charts.h"

#include <math.h>

#include "lib/human.h"
#include "report/format/html/page.h"
#include "report/format/value_text.h"
#include "report/sources/trace/trace.h"
#include "report/tables/move_matrix.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"
#include "report/tables/table.h"

#define BAR_X 130
#define BAR_WIDTH 560
#define BAR_HEIGHT 18
#define LEVEL_GAP 8
#define LEGEND_HEIGHT 28

#define PLOT_X 56
#define PLOT_TOP 22
#define PLOT_HEIGHT 190
#define BUCKETS_A_BAR 2
/* Below about a microsecond, one bar has them all. */
#define FIRST_BUCKET 62

#define MATRIX_X 80
#define MATRIX_Y 24
#define MATRIX_SIZE 512
#define MOST_SIDE 64
#define LARGEST_CELL 52
#define LIST_WIDTH 9

static const struct outcome_kind {
	const char *suffix, *words, *class;
} outcomes[] = {
	{ "moved", "moved a task", "b4" },
	{ "lb_failed", "failed", "hatched" },
	{ "lb_balanced", "found nothing to do", "b0" },
};

static struct value count_of(const struct row *level, enum idle_type type, const char *suffix)
{
	AUTO_FREE char *key = xasprintf("%s_%s", idle_type_names[type], suffix);

	return columns_value(level->view->columns, key, &level->scope);
}

static struct cell_text count_text(struct value count)
{
	return value_text((struct unit){ UNIT_COUNT }, count, PRECISION_SHORT);
}

static struct cell_text exact_text(uint64_t count, bool is_bound)
{
	return value_text((struct unit){ UNIT_COUNT },
			  (struct value){ VALUE_COUNT, is_bound, .count = count }, PRECISION_EXACT);
}

/* A bar of lower bounds would have no true shares, so it is left out. */
static void print_outcome_bar(struct printer *printer, const struct row *level, enum idle_type type,
			      double y)
{
	const struct value attempts = count_of(level, type, "lb_count");
	AUTO_FREE char *words =
		xasprintf("%s attempts: %s moved, %s failed", count_text(attempts).text,
			  count_text(count_of(level, type, outcomes[0].suffix)).text,
			  count_text(count_of(level, type, outcomes[1].suffix)).text);
	double x = BAR_X;

	chart_text(printer, BAR_X - 8, y + 13, "dim end", idle_type_names[type]);
	chart_text(printer, BAR_X + BAR_WIDTH + 12, y + 13, "", words);
	array_for_each(outcome, outcomes) {
		const struct value count = count_of(level, type, outcome->suffix);
		const double width = fmin(BAR_WIDTH * value_number(count) / value_number(attempts),
					  BAR_X + BAR_WIDTH - x);
		AUTO_FREE char *tip = xasprintf("%s %s", count_text(count).text, outcome->words);

		if (attempts.bound || !(value_number(count) > 0 && value_number(attempts) > 0))
			continue;
		chart_box(printer, x, y + 2, fmax(width, 1), BAR_HEIGHT - 4, outcome->class, tip);
		x += fmax(width, 1);
	}
}

void print_outcome_chart(struct printer *printer, const struct view *view)
{
	AUTO_TABLE struct table levels = { 0 };
	AUTO_BUF struct buf label = { 0 };
	double y = LEGEND_HEIGHT, x = BAR_X;

	table_build(&levels, &level_table, view);
	chart_begin(printer,
		    LEGEND_HEIGHT + (int)levels.rows.len * (NR_IDLE_TYPES * BAR_HEIGHT + LEVEL_GAP),
		    "The outcomes of the balancer's attempts, by level.");
	html_printf(printer, "<pattern id=\"hatch\" width=\"5\" height=\"5\" "
			     "patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
			     "<rect width=\"5\" height=\"5\" class=\"w3\"/><rect width=\"2\" "
			     "height=\"5\" class=\"w5\"/></pattern>\n");
	array_for_each(outcome, outcomes) {
		chart_box(printer, x, 1, 14, 14, outcome->class, NULL);
		chart_text(printer, x + 20, 12, "dim", outcome->words);
		x += 44 + CHAR_WIDTH * (double)strlen(outcome->words);
	}
	vec_for_each(level, &levels.rows) {
		label.len = 0;
		row_put_label(&label, level, 0, printer->ascii);
		text_shorten(&label, 0, LIST_WIDTH);
		chart_text(printer, 0, y + 13, "bold", buf_str(&label));
		for (enum idle_type type = 0; type < NR_IDLE_TYPES; type++)
			print_outcome_bar(printer, level, type, y + type * BAR_HEIGHT);
		y += NR_IDLE_TYPES * BAR_HEIGHT + LEVEL_GAP;
	}
	chart_end(printer);
}

struct plot {
	uint64_t counts[NR_BUCKETS / BUCKETS_A_BAR];
	uint32_t bars;
	double bar_width, decades;
};

static uint32_t bar_of(uint32_t bucket)
{
	return (MAX(bucket, FIRST_BUCKET) - FIRST_BUCKET) / BUCKETS_A_BAR;
}

static double x_of(const struct plot *plot, uint64_t ns)
{
	const uint32_t bucket = MAX(bucket_of(ns), FIRST_BUCKET);

	return PLOT_X + plot->bar_width * (bucket + 0.5 - FIRST_BUCKET) / BUCKETS_A_BAR;
}

/* The axis starts below 1, so that one wait has a bar. */
static double y_of(const struct plot *plot, double count)
{
	return PLOT_TOP + PLOT_HEIGHT * (1 - (log10(count) + 0.3) / (plot->decades + 0.3));
}

static void print_axes(struct printer *printer, const struct plot *plot)
{
	static const char *const units[] = { "us", "ms", "s", "ks" };
	uint64_t count = 1, ns = 1000;

	for (int decade = 0; decade <= plot->decades && decade < 19; decade++, count *= 10) {
		chart_line(printer, PLOT_X, y_of(plot, (double)count), CHART_WIDTH,
			   y_of(plot, (double)count), "rule");
		chart_text(printer, PLOT_X - 6, y_of(plot, (double)count) + 4, "dim end",
			   count_text(value_count(count)).text);
	}
	for (size_t decade = 0; decade < 10 && bar_of(bucket_of(ns)) < plot->bars;
	     decade++, ns *= 10) {
		AUTO_FREE char *label = xasprintf("%.*s %s%s", (int)(decade % 3 + 1), "100",
						  units[decade / 3], decade ? "" : " or less");

		chart_text(printer, x_of(plot, ns), PLOT_TOP + PLOT_HEIGHT + 17, "dim middle",
			   label);
	}
}

/* One whose label would touch another's is left out. */
static void print_percentiles(struct printer *printer, const struct view *view,
			      const struct plot *plot)
{
	static const char *const keys[] = { "wait_max_ns", "wait_p99_ns", "wait_p50_ns" };
	const struct scope total = view_total(view);
	double free_until = INFINITY;

	array_for_each(key, keys) {
		const struct column *column = columns_builtin(view->columns, *key);
		const struct value value = column_value(column, &total);
		AUTO_FREE char *label =
			xasprintf("%s %s", column->title,
				  value_text(column->unit, value, PRECISION_SHORT).text);
		const double x = x_of(plot, value.count),
			     width = CHAR_WIDTH * (double)strlen(label);
		const bool leads = key == keys || x < PLOT_X + width;

		if (value.kind == VALUE_ABSENT || x + (leads ? width : 0) > free_until)
			continue;
		chart_line(printer, x, 2, x, PLOT_TOP + PLOT_HEIGHT, "mark dashed");
		chart_text(printer, x + (leads ? 5 : -5), 12, leads ? "bold" : "bold end", label);
		free_until = x - (leads ? 0 : width + 5);
	}
}

void print_wait_histogram(struct printer *printer, const struct view *view)
{
	const struct scope total = view_total(view);
	AUTO_HISTOGRAM struct histogram histogram = { 0 };
	const bool is_bound = columns_value(view->columns, "wait_max_ns", &total).bound;
	struct plot plot = { .decades = 1 };

	scope_add_histogram(&histogram, &total);
	if (!histogram.len)
		return;
	vec_for_each(entry, &histogram) {
		plot.counts[bar_of(entry->bucket)] += entry->count;
		plot.decades =
			fmax(plot.decades, log10((double)plot.counts[bar_of(entry->bucket)] + 1));
	}
	plot.bars =
		bar_of(MAX((uint32_t)vec_last(&histogram)->bucket, bucket_of(histogram.max))) + 1;
	/* The last label needs room too. */
	plot.bar_width = (CHART_WIDTH - PLOT_X - 100.0) / MAX(plot.bars, 20);
	chart_begin(printer, PLOT_TOP + PLOT_HEIGHT + 24, "A histogram of the waits.");
	print_axes(printer, &plot);
	for (uint32_t bar = 0; bar < plot.bars; bar++) {
		const uint32_t first = FIRST_BUCKET + bar * BUCKETS_A_BAR;
		const double count = (double)plot.counts[bar];
		AUTO_FREE char *tip =
			xasprintf("%s from %s to %s", exact_text(plot.counts[bar], is_bound).text,
				  human_time(bar ? (double)bucket_start(first) : 0).text,
				  human_time((double)bucket_start(first + BUCKETS_A_BAR)).text);

		if (count > 0)
			chart_box(printer, PLOT_X + bar * plot.bar_width + 1, y_of(&plot, count),
				  plot.bar_width - 2, PLOT_TOP + PLOT_HEIGHT - y_of(&plot, count),
				  "w3", tip);
	}
	print_percentiles(printer, view, &plot);
	chart_end(printer);
}

/* A square on the diagonal for each domain that is large enough to see. */
static void print_domain_squares(struct printer *printer, const struct view *view, double cpu_size)
{
	AUTO_TABLE struct table tree = { 0 };
	double at = 0;

	table_build_tree(&tree, view, TREE_CPUS);
	vec_for_each(row, &tree.rows) {
		const double size = row->scope.nr_cpus * cpu_size;

		if (row->size > 1 && size >= 2 * CHAR_WIDTH)
			chart_box(printer, MATRIX_X + at, MATRIX_Y + at, size, size,
				  row->depth ? "mark dashed" : "mark", NULL);
		at += row->kind == &cpu_row ? cpu_size : 0;
	}
}

/* A cell's area shows its count, as its shade does. */
static void print_move_cell(struct printer *printer, const struct move_matrix *matrix, size_t from,
			    size_t to, double cell, bool is_bound)
{
	const uint64_t count = matrix->counts[from * matrix->side + to];
	const double share = (double)count / (double)matrix->most,
		     size = (cell - 1) * (0.3 + 0.7 * sqrt(share));
	const int shade = 2 + (int)(sqrt(share) * (NR_SHADES - 3));
	const double x = MATRIX_X + cell * ((double)to + 0.5),
		     y = MATRIX_Y + cell * ((double)from + 0.5);
	const struct cell_text text = exact_text(count, is_bound);
	AUTO_BUF struct buf tip = { 0 };

	buf_printf(&tip, "%s from ", text.text);
	move_matrix_put_cpus(&tip, matrix, from, SIZE_MAX);
	buf_puts(&tip, " to ");
	move_matrix_put_cpus(&tip, matrix, to, SIZE_MAX);
	chart_box(printer, x - size / 2, y - size / 2, size, size,
		  (char[]){ 'b', (char)('0' + shade), 0 }, buf_str(&tip));
	if (size >= CHAR_WIDTH * (double)strlen(text.text) + 6 && size >= 2 * CHAR_WIDTH)
		chart_text(printer, x, y + 4, shade > 3 ? "middle strong" : "middle", text.text);
}

void print_move_matrix(struct printer *printer, const struct view *view)
{
	AUTO_MOVE_MATRIX struct move_matrix matrix = { 0 };
	AUTO_BUF struct buf label = { 0 };
	const bool is_bound = trace_losses(view->account, &view->window, LOST_MOVES);
	double cell, free_x = 0, free_y = 0;

	move_matrix_build(&matrix, view, MOST_SIDE);
	if (!matrix.most)
		return;
	cell = fmin((double)MATRIX_SIZE / (double)matrix.side, LARGEST_CELL);
	chart_begin(printer, MATRIX_Y + (int)(cell * (double)matrix.side) + 4,
		    "Migrations from CPU to CPU.");
	chart_text(printer, 0, MATRIX_Y - 8, "bold", "From \\ to");
	for (size_t from = 0; from < matrix.side; from++) {
		const double middle = cell * ((double)from + 0.5);

		label.len = 0;
		move_matrix_put_cpus(&label, &matrix, from, LIST_WIDTH);
		if (middle >= free_y) {
			chart_text(printer, MATRIX_X - 8, MATRIX_Y + middle + 4, "dim end",
				   buf_str(&label));
			free_y = middle + 4 * CHAR_WIDTH;
		}
		if (middle >= free_x) {
			chart_text(printer, MATRIX_X + middle, MATRIX_Y - 8, "dim middle",
				   buf_str(&label));
			free_x = middle + CHAR_WIDTH * (matrix.cpus_a_cell > 1 ? LIST_WIDTH : 4);
		}
		for (size_t to = 0; to < matrix.side; to++)
			if (matrix.counts[from * matrix.side + to])
				print_move_cell(printer, &matrix, from, to, cell, is_bound);
	}
	print_domain_squares(printer, view, cell / (double)matrix.cpus_a_cell);
	label.len = 0;
	buf_printf(&label, "The largest cell is %s%s moves.", is_bound ? "at least " : "",
		   human_count(matrix.most).text);
	chart_text(printer, MATRIX_X + cell * (double)matrix.side + 32, MATRIX_Y + 14, "dim",
		   buf_str(&label));
	chart_text(printer, MATRIX_X + cell * (double)matrix.side + 32, MATRIX_Y + 32, "dim",
		   "Each outlined square is a domain.");
	chart_end(printer);
}
