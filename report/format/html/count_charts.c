#include "report/format/html/count_charts.h"

#include <math.h>

#include "report/format/html/chart.h"
#include "report/format/html/page.h"
#include "report/format/html/scales.h"
#include "report/sources/trace/trace.h"
#include "report/tables/move_matrix.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"
#include "report/tables/table.h"

#define BAR_HEIGHT 14
/* Of a bar. A smaller part still shows. */
#define LEAST_PART 0.004

#define PLOT_GUTTER 50
#define PLOT_TOP 52
#define PLOT_HEIGHT 170
#define BUCKETS_A_BAR 2
/* Below about a microsecond, one bar has them all. */
#define FIRST_BUCKET 62

#define MATRIX_SIZE 512
#define MOST_SIDE 64
#define LARGEST_CELL 52
#define LIST_WIDTH 9
#define LINE_HEIGHT 16
/* Of the matrix. A smaller domain is not outlined. */
#define LEAST_SQUARE (1.0 / 36)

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
static void print_outcome_bar(struct printer *printer, const struct row *level, enum idle_type type)
{
	const struct chart chart = { printer, 0, BAR_HEIGHT };
	const struct value attempts = count_of(level, type, "lb_count");
	AUTO_FREE char *words =
		xasprintf("%s attempts: %s moved, %s failed", count_text(attempts).text,
			  count_text(count_of(level, type, outcomes[0].suffix)).text,
			  count_text(count_of(level, type, outcomes[1].suffix)).text);
	double x = 0;

	html_printf(printer, "<span class=\"dim\">%s</span>", idle_type_names[type]);
	chart_begin(&chart, words);
	array_for_each(outcome, outcomes) {
		const struct value count = count_of(level, type, outcome->suffix);
		const double width =
			fmin(fmax(value_number(count) / value_number(attempts), LEAST_PART), 1 - x);
		AUTO_FREE char *tip = xasprintf("%s %s", count_text(count).text, outcome->words);

		if (attempts.bound || !(value_number(count) > 0 && value_number(attempts) > 0))
			continue;
		chart_box(&chart, x, 0, fmax(width, 0), BAR_HEIGHT, outcome->class, tip);
		x += width;
	}
	chart_end(&chart);
	html_text(printer, "<span class=\"words\">", words, "</span>\n");
}

void print_outcome_chart(struct printer *printer, const struct view *view)
{
	AUTO_TABLE struct table levels = { 0 };
	AUTO_BUF struct buf label = { 0 };

	table_build(&levels, &level_table, view);
	html_printf(printer, "<svg height=\"0\"><pattern id=\"hatch\" width=\"5\" height=\"5\" "
			     "patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
			     "<rect width=\"5\" height=\"5\" class=\"w3\"/><rect width=\"2\" "
			     "height=\"5\" class=\"w5\"/></pattern></svg>\n<p class=\"legend\">");
	array_for_each(outcome, outcomes)
		print_key(printer, outcome->class, outcome->words);
	html_printf(printer, "</p>\n<div class=\"bars\">\n");
	vec_for_each(level, &levels.rows) {
		label.len = 0;
		row_put_label(&label, level, 0, printer->ascii);
		html_text(printer, "<b>", buf_str(&label), "</b>\n");
		for (enum idle_type type = 0; type < NR_IDLE_TYPES; type++)
			print_outcome_bar(printer, level, type);
	}
	html_printf(printer, "</div>\n");
}

struct plot {
	struct chart chart;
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

	return plot->bar_width * (bucket + 0.5 - FIRST_BUCKET) / BUCKETS_A_BAR;
}

/* The axis starts below 1, so that one wait has a bar. */
static double y_of(const struct plot *plot, double count)
{
	return PLOT_TOP + PLOT_HEIGHT * (1 - (log10(count) + 0.3) / (plot->decades + 0.3));
}

static void print_length(const struct plot *plot, struct text_line *line, size_t decade)
{
	static const char *const units[] = { "us", "ms", "s", "ks" };
	const uint64_t ns = (uint64_t)llround(1000 * pow(10, (double)decade));
	AUTO_FREE char *label = xasprintf("%s%.*s %s", decade ? "" : "<=", (int)(decade % 3 + 1),
					  "100", units[decade / 3]);
	struct chart_text text = { x_of(plot, ns), PLOT_TOP + PLOT_HEIGHT + 17, label,
				   ANCHOR_MIDDLE, "dim" };

	if (text.x >= 1)
		return;
	text.from = text_line_add(line, &plot->chart, &text);
	chart_line(&plot->chart, text.x, PLOT_TOP + PLOT_HEIGHT, text.x, PLOT_TOP + PLOT_HEIGHT + 5,
		   "tick", ALWAYS);
	chart_text(&plot->chart, text);
}

static void print_axes(const struct plot *plot)
{
	/* Powers of ten from 1 us. The whole units have the room first. */
	static const size_t lengths[] = { 3, 6, 0, 9, 1, 2, 4, 5, 7, 8 };
	struct text_line line = { 0 };
	uint64_t count = 1;

	for (int decade = 0; decade <= plot->decades && decade < 19; decade++, count *= 10) {
		const double y = y_of(plot, (double)count);

		chart_line(&plot->chart, 0, y, 1, y, "rule", ALWAYS);
		chart_text(&plot->chart,
			   (struct chart_text){ 0, y, count_text(value_count(count)).text,
						ANCHOR_END, "dim", -4, 4 });
	}
	array_for_each(decade, lengths)
		print_length(plot, &line, *decade);
	vec_free(&line);
}

/* Each has a line of its own above the bars. */
static void print_percentiles(const struct plot *plot, const struct view *view)
{
	static const char *const keys[] = { "wait_max_ns", "wait_p99_ns", "wait_p50_ns" };
	const struct scope total = view_total(view);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const struct column *column = columns_builtin(view->columns, keys[i]);
		const struct value value = column_value(column, &total);
		AUTO_FREE char *label =
			xasprintf("%s %s", column->title,
				  value_text(column->unit, value, PRECISION_SHORT).text);
		const double x = x_of(plot, value.count), y = (double)(i + 1) * LINE_HEIGHT - 4;
		const bool leads = x < 0.4;

		if (value.kind == VALUE_ABSENT)
			continue;
		chart_line(&plot->chart, x, y - 10, x, PLOT_TOP + PLOT_HEIGHT, "mark dashed",
			   ALWAYS);
		chart_text(&plot->chart,
			   (struct chart_text){ x, y, label, leads ? ANCHOR_START : ANCHOR_END,
						"bold halo", leads ? 5 : -5 });
	}
}

void print_wait_histogram(struct printer *printer, const struct view *view)
{
	const struct scope total = view_total(view);
	AUTO_HISTOGRAM struct histogram histogram = { 0 };
	const bool is_bound = columns_value(view->columns, "wait_max_ns", &total).bound;
	struct plot plot = { { printer, PLOT_GUTTER, PLOT_TOP + PLOT_HEIGHT + 24 }, .decades = 1 };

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
	plot.bar_width = 1.0 / (MAX(plot.bars, 20) + 1);
	chart_begin(&plot.chart, "A histogram of the waits.");
	print_axes(&plot);
	for (uint32_t bar = 0; bar < plot.bars; bar++) {
		const uint32_t first = FIRST_BUCKET + bar * BUCKETS_A_BAR;
		const double count = (double)plot.counts[bar];
		AUTO_FREE char *tip =
			xasprintf("%s from %s to %s", exact_text(plot.counts[bar], is_bound).text,
				  human_time(bar ? (double)bucket_start(first) : 0).text,
				  human_time((double)bucket_start(first + BUCKETS_A_BAR)).text);

		if (count > 0)
			chart_box(&plot.chart, bar * plot.bar_width, y_of(&plot, count),
				  0.85 * plot.bar_width,
				  PLOT_TOP + PLOT_HEIGHT - y_of(&plot, count), "w3", tip);
	}
	print_percentiles(&plot, view);
	chart_end(&plot.chart);
}

/* A square on the diagonal for each domain that is large enough to see. */
static void print_domain_squares(const struct chart *chart, const struct view *view,
				 double cpu_size)
{
	AUTO_TABLE struct table tree = { 0 };
	double at = 0;

	table_build_tree(&tree, view, TREE_CPUS);
	vec_for_each(row, &tree.rows) {
		const double size = row->scope.nr_cpus * cpu_size;

		if (row->size > 1 && size >= LEAST_SQUARE)
			chart_box(chart, at, at, size, size, row->depth ? "mark dashed" : "mark",
				  NULL);
		at += row->kind == &cpu_row ? cpu_size : 0;
	}
}

/* A cell's area shows its count, as its shade does. */
static void print_move_cell(const struct chart *chart, const struct move_matrix *matrix,
			    size_t from, size_t to, bool is_bound)
{
	const uint64_t count = matrix->counts[from * matrix->side + to];
	const double cell = 1 / (double)matrix->side, share = (double)count / (double)matrix->most,
		     size = 0.95 * cell * (0.3 + 0.7 * sqrt(share));
	const int shade = 2 + (int)(sqrt(share) * (NR_SHADES - 3));
	const double x = cell * ((double)to + 0.5), y = cell * ((double)from + 0.5);
	const struct cell_text text = exact_text(count, is_bound);
	const double least_width = fmax(text_pixels(text.text, false) + 4, LINE_HEIGHT) / size;
	AUTO_BUF struct buf tip = { 0 };

	buf_printf(&tip, "%s from ", text.text);
	move_matrix_put_cpus(&tip, matrix, from, SIZE_MAX);
	buf_puts(&tip, " to ");
	move_matrix_put_cpus(&tip, matrix, to, SIZE_MAX);
	chart_box(chart, x - size / 2, y - size / 2, size, size,
		  shade_class(&busy_scale, shade).text, buf_str(&tip));
	if (least_width <= chart->height)
		chart_text(chart,
			   (struct chart_text){ x, y, text.text, ANCHOR_MIDDLE,
						shade > 3 ? "strong" : NULL, 0, 4, least_width });
}

/* The labels at the multiples of a larger power of two have the room first. */
static void print_matrix_labels(const struct chart *chart, const struct move_matrix *matrix)
{
	struct text_line line = { 0 };
	AUTO_BUF struct buf label = { 0 };

	for (size_t step = MOST_SIDE; step; step /= 2) {
		for (size_t i = step == MOST_SIDE ? 0 : step; i < matrix->side; i += 2 * step) {
			const double middle = ((double)i + 0.5) / (double)matrix->side;
			struct chart_text text = { middle, 0, NULL, ANCHOR_MIDDLE, "dim", 0, -10 };

			label.len = 0;
			move_matrix_put_cpus(&label, matrix, i, LIST_WIDTH);
			text.text = buf_str(&label);
			text.from = text_line_add(&line, chart, &text);
			chart_text(chart, text);
			chart_text(chart, (struct chart_text){ 0, middle, text.text, ANCHOR_END,
							       "dim", -6, 4,
							       LINE_HEIGHT * (double)matrix->side /
								       (double)step });
		}
	}
	vec_free(&line);
}

void print_move_matrix(struct printer *printer, const struct view *view)
{
	AUTO_MOVE_MATRIX struct move_matrix matrix = { 0 };
	const bool is_bound = trace_losses(view->account, &view->window, LOST_MOVES);
	struct chart chart = { printer, .is_square = true };

	move_matrix_build(&matrix, view, MOST_SIDE);
	if (!matrix.most)
		return;
	chart.gutter = (int)text_pixels(matrix.cpus_a_cell > 1 ? "0000-0000" : "0000", false) + 6;
	chart.height = MIN(MATRIX_SIZE, LARGEST_CELL * (int)matrix.side);
	html_printf(printer,
		    "<p class=\"hint\">From a row's CPUs to a column's. The largest cell is %s%s "
		    "moves. Each outlined square is a domain.</p>\n",
		    is_bound ? "at least " : "", human_count(matrix.most).text);
	chart_begin(&chart, "Migrations from CPU to CPU.");
	print_matrix_labels(&chart, &matrix);
	for (size_t i = 0; i < matrix.side * matrix.side; i++)
		if (matrix.counts[i])
			print_move_cell(&chart, &matrix, i / matrix.side, i % matrix.side,
					is_bound);
	print_domain_squares(&chart, view, 1 / (double)(matrix.side * matrix.cpus_a_cell));
	chart_end(&chart);
}
