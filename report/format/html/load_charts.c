#include "report/format/html/load_charts.h"

#include <math.h>
#include <stdio.h>

#include "lib/human.h"
#include "report/format/html/page.h"
#include "report/format/value_text.h"
#include "report/tables/cpu_load.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"
#include "report/tables/time_text.h"

#define LANE_HEIGHT 50
#define LEAST_BOX_WIDTH 2
#define LEGEND_HEIGHT 28
#define STRONG_SHADE 4
#define LIST_WIDTH 16

/* Two maps of so many cells stay under 4 MB. */
#define MOST_CELLS 24000
#define MOST_ROWS 512
#define MOST_COLUMNS 120
#define MAP_X 96
#define AXIS_HEIGHT 20
#define LINE_HEIGHT 13
#define TIME_TICKS 6
#define TIME_UNITS 999

/* The scales are fixed, so that two pages can be compared. */
struct scale {
	const char *title;
	char letter; /* of its classes */
	double steps[NR_SHADES - 1];
	const char *labels[NR_SHADES];
};

#define WAITING_STEPS                                            \
	'w', { 0.01, 0.03, 0.1, 0.3, 1, 3 },                     \
	{                                                        \
		"<0.01", "0.01", "0.03", "0.1", "0.3", "1", "3+" \
	}
#define BUSY_STEPS                                              \
	'b', { 3, 20, 40, 60, 80, 97 },                         \
	{                                                       \
		"<3%", "3%", "20%", "40%", "60%", "80%", "97%+" \
	}

static const struct scale waiting = { "Tasks waiting, for each CPU", WAITING_STEPS };
/* It needs no clock. */
static const struct scale waited_by_ran = { "Time waited, divided by time run", WAITING_STEPS };
static const struct scale busy = { "Time busy", BUSY_STEPS };
static const struct scale ran = { "Time that tasks ran", BUSY_STEPS };

static int shade_of(const struct scale *scale, double value)
{
	int shade = 0;

	while (shade < NR_SHADES - 1 && value >= scale->steps[shade])
		shade++;
	return shade;
}

static struct human shade_class(const struct scale *scale, int shade)
{
	return (struct human){ { scale->letter, (char)('0' + shade) } };
}

static void print_legend(struct printer *printer, const struct scale *scale, double y)
{
	const int width = 62;

	chart_text(printer, 0, y + 12, "bold", scale->title);
	for (int shade = 0; shade < NR_SHADES; shade++) {
		const double x = CHART_WIDTH - (NR_SHADES - shade) * width;

		chart_box(printer, x, y + 1, 14, 14, shade_class(scale, shade).text, NULL);
		chart_text(printer, x + 18, y + 12, "dim", scale->labels[shade]);
	}
}

static struct cell_text marked_text(enum unit_kind unit, struct value value, bool is_estimate)
{
	const bool is_tiny = unit == UNIT_NUMBER && value.real > 0 && value.real < 0.001;
	struct cell_text text;

	if (is_tiny && value.bound)
		value.real = 0;
	snprintf(text.text, sizeof(text.text), "%s%.40s",
		 is_estimate && value.kind != VALUE_ABSENT ? "~" : "",
		 is_tiny && !value.bound
			 ? "<0.001"
			 : value_text((struct unit){ unit }, value, PRECISION_SHORT).text);
	return text;
}

static struct cell_text busy_text(const struct cpu_load *load)
{
	return marked_text(UNIT_PERCENT, load->busy_pct, load->from_ran && load->is_estimate);
}

static struct cell_text waiting_text(const struct cpu_load *load)
{
	return marked_text(UNIT_NUMBER, load->waiting, load->is_estimate);
}

/* Appends its figures. Gives its shade, or -1 for none. */
static int describe_node(struct buf *out, const struct view *view, const struct cpu_load *load)
{
	const bool is_exact = !load->waited_ns.bound && !load->ran_ns.bound;
	const double shaded = view->account->timed ? value_number(load->waiting)
			      : is_exact
				      ? value_number(load->waited_ns) / value_number(load->ran_ns)
				      : NAN;

	if (view->account->timed)
		buf_printf(out, "%s %s, %s waiting", busy_text(load).text,
			   load->from_ran ? "running" : "busy", waiting_text(load).text);
	else
		buf_printf(out, "ran %s, waited %s",
			   marked_text(UNIT_NS, load->ran_ns, load->is_estimate).text,
			   marked_text(UNIT_NS, load->waited_ns, load->is_estimate).text);
	return isnan(shaded) ? -1 : shade_of(&waiting, shaded);
}

static bool fits(const char *text, double width)
{
	return (double)text_width(substr_of(text)) * CHAR_WIDTH + 12 <= width;
}

/* The bar at its foot is the time busy. */
static void print_node(struct printer *printer, const struct row *row, double x, double y,
		       double width)
{
	const struct cpu_load load = cpu_load_of(row->view, &row->scope);
	AUTO_BUF struct buf numbers = { 0 };
	const int shade = describe_node(&numbers, row->view, &load);
	const struct cell_text brief =
		row->view->account->timed ? waiting_text(&load)
					  : marked_text(UNIT_NS, load.waited_ns, load.is_estimate);
	AUTO_FREE char *class =
		xasprintf("%s%s", shade < 0 ? "absent" : shade_class(&waiting, shade).text,
			  width > 4 * LEAST_BOX_WIDTH ? " gap" : ""),
		       *tip = NULL;
	const char *ink = shade >= STRONG_SHADE ? "strong" : "";
	AUTO_BUF struct buf label = { 0 };

	row_put_label(&label, row, LIST_WIDTH, printer->ascii);
	tip = xasprintf("%s: %s", buf_str(&label), buf_str(&numbers));
	chart_box(printer, x, y, width, LANE_HEIGHT - 7, class, tip);
	if (value_number(load.busy_pct) > 0)
		chart_box(printer, x + (width > 4 * LEAST_BOX_WIDTH), y + LANE_HEIGHT - 7,
			  fmin(value_number(load.busy_pct) / 100, 1) *
				  (width - 2 * (width > 4 * LEAST_BOX_WIDTH)),
			  4, "b4", NULL);
	if (!fits(buf_str(&label), width))
		return;
	chart_text(printer, x + 7, y + 18, shade >= STRONG_SHADE ? "bold strong" : "bold",
		   buf_str(&label));
	if (fits(buf_str(&numbers), width))
		chart_text(printer, x + 7, y + 34, ink, buf_str(&numbers));
	else if (fits(brief.text, width))
		chart_text(printer, x + 7, y + 34, ink, brief.text);
}

/* Each row is as wide as its CPUs, and lies below its parent. The CPUs all have the lowest lane. */
void print_tree_chart(struct printer *printer, const struct view *view)
{
	const double cpu_width = (double)CHART_WIDTH / (double)view->cpus.len;
	AUTO_TABLE struct table tree = { 0 };
	uint32_t lanes = 0, cpus_before = 0;

	table_build_tree(&tree, view, TREE_CPUS);
	vec_for_each(row, &tree.rows)
		if (row->scope.nr_cpus * cpu_width >= LEAST_BOX_WIDTH)
			lanes = MAX(lanes, row->depth + 1);
	chart_begin(printer, LEGEND_HEIGHT + (int)lanes * LANE_HEIGHT,
		    "The domain tree. The table below has its numbers.");
	print_legend(printer, view->account->timed ? &waiting : &waited_by_ran, 0);
	vec_for_each(row, &tree.rows) {
		const uint32_t lane = row->kind == &cpu_row ? lanes - 1 : row->depth;

		if (row->scope.nr_cpus * cpu_width >= LEAST_BOX_WIDTH)
			print_node(printer, row, cpus_before * cpu_width,
				   LEGEND_HEIGHT + lane * LANE_HEIGHT,
				   row->scope.nr_cpus * cpu_width);
		cpus_before += row->size == 1 ? row->scope.nr_cpus : 0;
	}
	chart_end(printer);
}

struct heat_map {
	const struct view *view;
	const struct timeline *timeline;
	struct table tree;
	VEC(uint32_t) cpus; /* in the tree's order */
	size_t rows, cpus_a_row, columns, segments_a_column;
	double row_height;
	struct cpu_load *cells; /* by row, and then by column */
};

static struct window column_window(const struct heat_map *map, size_t column)
{
	const size_t first = column * map->segments_a_column;

	return timeline_window(
		map->timeline, map->view->account, first,
		MIN(first + map->segments_a_column, timeline_segments(map->timeline)) - 1);
}

/* Rounded up, and at least 1. */
static size_t parts_of(size_t count, size_t part)
{
	return count > part && part ? (count + part - 1) / part : 1;
}

static void measure(struct heat_map *map)
{
	const size_t segments = timeline_segments(map->timeline);

	table_build_tree(&map->tree, map->view, TREE_CPUS);
	vec_for_each(row, &map->tree.rows)
		for (uint32_t i = 0; row->size == 1 && i < row->scope.nr_cpus; i++)
			*vec_add(&map->cpus) = row->scope.cpus[i];
	map->cpus_a_row = parts_of(map->cpus.len, MOST_ROWS);
	map->rows = parts_of(map->cpus.len, map->cpus_a_row);
	map->segments_a_column = parts_of(segments, MIN(MOST_CELLS / map->rows, MOST_COLUMNS));
	map->columns = parts_of(segments, map->segments_a_column);
	map->row_height = map->rows > 128 ? 512.0 / (double)map->rows
					  : fmin(floor(384.0 / (double)map->rows), 18);
	map->cells = xcalloc(map->rows * map->columns, sizeof(*map->cells));
	for (size_t column = 0; column < map->columns; column++) {
		struct view part = *map->view;
		struct scope total;

		part.window = column_window(map, column);
		total = view_total(&part);
		for (size_t first = 0; first < map->cpus.len; first += map->cpus_a_row) {
			const struct scope scope =
				scope_narrow(&total, &map->cpus.at[first],
					     (uint32_t)MIN(map->cpus_a_row, map->cpus.len - first));

			map->cells[first / map->cpus_a_row * map->columns + column] =
				cpu_load_of(&part, &scope);
		}
	}
}

static void put_row_label(struct buf *out, const struct heat_map *map, size_t row)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (size_t i = row * map->cpus_a_row; i < MIN((row + 1) * map->cpus_a_row, map->cpus.len);
	     i++)
		cpuset_add(&cpus, map->cpus.at[i]);
	out->len = 0;
	buf_puts(out, "cpu");
	cpuset_put_short(out, &cpus, LIST_WIDTH);
}

/* From 0 to TIME_UNITS. Samples can be late, so the columns are not all as wide. */
static int place_of(const struct heat_map *map, const struct cells *mark)
{
	const double start = (double)moment_of(map->timeline->marks.at).elapsed,
		     end = (double)moment_of(vec_last(&map->timeline->marks)).elapsed;

	return end > start ? (int)lround(TIME_UNITS * ((double)moment_of(mark).elapsed - start) /
					 (end - start))
			   : 0;
}

/* Its units are rows, and those of place_of(). The script joins a cell's value to the labels of
 * those. */
static void print_cells(struct printer *printer, const struct heat_map *map,
			const struct scale *scale)
{
	int edges[MOST_COLUMNS + 1] = { 0 };
	AUTO_BUF struct buf text = { 0 };

	html_printf(printer,
		    "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %zu\" "
		    "preserveAspectRatio=\"none\"><g class=\"cells\">\n",
		    MAP_X, LEGEND_HEIGHT, CHART_WIDTH - MAP_X, map->row_height * (double)map->rows,
		    TIME_UNITS, map->rows);
	for (size_t column = 0; column < map->columns; column++) {
		const struct window window = column_window(map, column);
		const struct moment start = moment_of(window.from), end = moment_of(window.to);

		text.len = 0;
		put_offset(&text, map->view->account, &start);
		buf_puts(&text, " to ");
		put_offset(&text, map->view->account, &end);
		html_printf(printer, "<desc data-column=\"%d\">%s</desc>", edges[column],
			    buf_str(&text));
		edges[column + 1] = place_of(map, window.to);
	}
	for (size_t row = 0; row < map->rows; row++) {
		put_row_label(&text, map, row);
		html_printf(printer, "\n<g transform=\"translate(0 %zu)\" data-row=\"%s\">", row,
			    buf_str(&text));
		for (size_t column = 0; column < map->columns; column++) {
			const struct cpu_load *load = &map->cells[row * map->columns + column];
			const double value =
				value_number(scale == &waiting ? load->waiting : load->busy_pct);

			html_printf(printer,
				    "<rect x=\"%d\" width=\"%d\" height=\"1\" "
				    "class=\"%s\">",
				    edges[column], edges[column + 1] - edges[column],
				    isnan(value) ? "absent"
						 : shade_class(scale, shade_of(scale, value)).text);
			html_text(printer, "<title>",
				  (scale == &waiting ? waiting_text : busy_text)(load).text,
				  "</title></rect>");
		}
		print_bytes(printer, substr_of("</g>"));
	}
	html_printf(printer, "</g></svg>\n");
}

/* With room, each row has its CPU's name. Else the innermost domains that have room get theirs. */
static void print_row_labels(struct printer *printer, const struct heat_map *map)
{
	const double cpu_height = map->row_height / (double)map->cpus_a_row;
	AUTO_BUF struct buf label = { 0 };
	double y = LEGEND_HEIGHT, free_from = 0;

	vec_for_each(row, &map->tree.rows) {
		const double height = row->scope.nr_cpus * cpu_height;
		const bool is_innermost =
			row->size == 1 || row[1].scope.nr_cpus * cpu_height < LINE_HEIGHT;

		if (height >= LINE_HEIGHT && y > LEGEND_HEIGHT && row->size > 1)
			chart_line(printer, MAP_X, y, CHART_WIDTH, y, "gap");
		if (height >= LINE_HEIGHT && is_innermost && y >= free_from) {
			label.len = 0;
			row_put_label(&label, row, LIST_WIDTH, printer->ascii);
			text_shorten(&label, 0, MAP_X / CHAR_WIDTH);
			chart_text(printer, MAP_X - 6, y + height / 2 + 4, "dim end",
				   buf_str(&label));
			free_from = y + height - 1;
		}
		y += row->size == 1 ? height : 0;
	}
}

static void print_time_axis(struct printer *printer, const struct heat_map *map, double y)
{
	const size_t segments = timeline_segments(map->timeline),
		     step = parts_of(segments, TIME_TICKS);
	AUTO_BUF struct buf text = { 0 };

	for (size_t mark = 0; mark <= segments;
	     mark = mark < segments && mark + step + step / 2 > segments ? segments : mark + step) {
		const struct moment moment = moment_of(&map->timeline->marks.at[mark]);
		const double x = MAP_X + (double)(CHART_WIDTH - MAP_X) *
						 place_of(map, &map->timeline->marks.at[mark]) /
						 TIME_UNITS;

		text.len = 0;
		put_offset(&text, map->view->account, &moment);
		chart_line(printer, x, y, x, y + 4, "rule");
		chart_text(printer, x, y + 16,
			   !mark	      ? "dim"
			   : mark == segments ? "dim end"
					      : "dim middle",
			   buf_str(&text));
	}
}

void print_heat_maps(struct printer *printer, const struct view *view,
		     const struct timeline *timeline)
{
	const struct scale *const scales[] = { &waiting,
					       cpu_load_is_from_ran(view) ? &ran : &busy };
	struct heat_map map = { view, timeline };

	measure(&map);
	array_for_each(scale, scales) {
		const double bottom = LEGEND_HEIGHT + map.row_height * (double)map.rows;

		chart_begin(printer, (int)bottom + AXIS_HEIGHT + 12, (*scale)->title);
		print_legend(printer, *scale, 0);
		print_cells(printer, &map, *scale);
		print_row_labels(printer, &map);
		print_time_axis(printer, &map, bottom);
		chart_end(printer);
	}
	table_free(&map.tree);
	vec_free(&map.cpus);
	free(map.cells);
}
