#include "report/format/html/heat_maps.h"

#include <math.h>

#include "report/format/html/chart.h"
#include "report/format/html/heat_cells.h"
#include "report/format/html/page.h"
#include "report/tables/rows/domains.h"
#include "report/tables/time_text.h"
#include "report/waiting/waiting.h"

#define USUAL_HEIGHT 384
/* A taller one is made smaller for paper. */
#define TALL_HEIGHT 700
#define LEAST_ROW_HEIGHT 2
#define MOST_ROW_HEIGHT 22
/* Between two domains. It has room of its own, and covers no CPU. */
#define DOMAIN_GAP 2
#define OVERVIEW_GAP 8
#define OVERVIEW_LABEL "any CPU"
#define LINE_HEIGHT 14
#define LABEL_WIDTH 12
#define LIST_WIDTH 16

/* The cells' x goes up to this, whatever the window's width. */
#define TIME_UNITS 1000
#define LEAST_COLUMN_UNITS 3
#define MOST_TICKS 8
#define AXIS_HEIGHT 40
#define SECONDS_FOR_WHOLE_TIMES 60

struct heat_row {
	size_t first, count; /* of the map's CPUs */
	int top, height;
};

struct heat_map {
	struct heat_cells cells;
	struct table tree;
	VEC(uint32_t) cpus; /* in the tree's order */
	size_t cpus_a_row;
	int row_height, height;
	/* Where rows are too thin to catch the eye, the first is of all the CPUs. */
	VEC(struct heat_row) rows;
	bool has_overview;
	VEC(struct moment) starts; /* by column, and then the run's end */
	VEC(int) edges;		   /* likewise */
};

static bool has_room_for_label(const struct heat_map *map, const struct row *row)
{
	return row->scope.nr_cpus * (size_t)map->row_height >= LINE_HEIGHT * map->cpus_a_row;
}

/* Of the CPU at that place in the tree's order. */
static struct heat_row *row_of(const struct heat_map *map, size_t place)
{
	return &map->rows.at[map->has_overview + place / map->cpus_a_row];
}

static void place_rows(struct heat_map *map)
{
	const size_t cpus = map->cpus.len;
	size_t cpus_before = 0;

	map->cpus_a_row = (cpus + MOST_PEAK_ROWS - 1) / MOST_PEAK_ROWS;
	map->row_height = (int)MIN(MAX(USUAL_HEIGHT * map->cpus_a_row / cpus, LEAST_ROW_HEIGHT),
				   MOST_ROW_HEIGHT);
	map->has_overview = map->row_height < LINE_HEIGHT / 2;
	if (map->has_overview)
		*vec_add(&map->rows) = (struct heat_row){ 0, cpus, .height = MOST_ROW_HEIGHT };
	for (size_t first = 0; first < cpus; first += map->cpus_a_row)
		*vec_add(&map->rows) = (struct heat_row){ first, MIN(map->cpus_a_row, cpus - first),
							  .height = map->row_height };
	/* At first, a top is only the gap above its row. */
	vec_for_each(row, &map->tree.rows) {
		if (cpus_before && row->size > 1 && has_room_for_label(map, row))
			row_of(map, cpus_before)->top = DOMAIN_GAP;
		cpus_before += row->size == 1 ? row->scope.nr_cpus : 0;
	}
	row_of(map, 0)->top = map->has_overview ? OVERVIEW_GAP : 0;
	vec_for_each(row, &map->rows) {
		row->top += map->height;
		map->height = row->top + row->height;
	}
}

static void find_cells(struct heat_map *map)
{
	struct heat_cells *cells = &map->cells;

	cells->rows = map->rows.len;
	cells->columns = cells->peaks->columns.len;
	for (enum peak_kind kind = 0; kind < NR_PEAK_KINDS; kind++) {
		cells->at[kind] = xcalloc(cells->rows * cells->columns, sizeof(*cells->at[kind]));
		for (size_t i = 0; i < cells->rows * cells->columns; i++) {
			const struct heat_row *row = &map->rows.at[i / cells->columns];
			struct heat_cell *cell = &cells->at[kind][i];

			cell->cpu = peaks_find(cells->peaks, i % cells->columns, kind,
					       &map->cpus.at[row->first], row->count, &cell->peak);
		}
	}
}

/* Samples can be late, so the columns are not all as wide. None is too narrow to see. */
static void place_columns(struct heat_map *map)
{
	const struct peaks *peaks = map->cells.peaks;
	const size_t columns = map->cells.columns;
	double length;

	for (size_t column = 0; column <= columns; column++)
		*vec_add(&map->starts) =
			peaks_moment(peaks, MIN(column * peaks->stride, peaks->intervals));
	length = (double)MAX(vec_last(&map->starts)->elapsed - map->starts.at[0].elapsed, 1);
	for (size_t column = 0; column <= columns; column++)
		*vec_add(&map->edges) =
			(int)lround((double)(column * LEAST_COLUMN_UNITS) +
				    (double)(TIME_UNITS - columns * LEAST_COLUMN_UNITS) *
					    (double)(map->starts.at[column].elapsed -
						     map->starts.at[0].elapsed) /
					    length);
}

static void put_row_cpus(struct buf *out, const struct heat_map *map, const struct heat_row *row)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (size_t i = row->first; i < row->first + row->count; i++)
		cpuset_add(&cpus, map->cpus.at[i]);
	cpuset_put_short(out, &cpus, SIZE_MAX);
}

/* Gives -1 for a cell without a value. */
static int shade_of_cell(const struct heat_map *map, enum peak_kind kind,
			 const struct heat_cell *cell)
{
	const double value = value_number(cell->peak.values[kind]);

	return isnan(value) ? -1 : shade_of(map->cells.scales[kind], value);
}

/* What the script shows of each cell: its value, its shade, and the number of its detail. */
static void print_row_data(struct printer *printer, const struct heat_map *map, enum peak_kind kind,
			   const struct heat_cell *row)
{
	const struct heat_cell *end = row + map->cells.columns;

	html_printf(printer, " data-values=\"");
	for (const struct heat_cell *cell = row; cell < end; cell++) {
		struct peak peak = cell->peak;

		peak.values[kind].bound |= peak.lacks_samples;
		html_printf(printer, "%s%s", cell > row ? " " : "",
			    heat_value_text(&map->cells, &peak, kind).text);
	}
	html_printf(printer, "\" data-shades=\"");
	for (const struct heat_cell *cell = row; cell < end; cell++)
		buf_putc(&printer->buf, "-0123456"[shade_of_cell(map, kind, cell) + 1]);
	html_printf(printer, "\" data-details=\"");
	for (const struct heat_cell *cell = row; cell < end; cell++)
		html_printf(printer, "%s%.0u", cell > row ? " " : "", cell->detail);
	html_printf(printer, "\"");
}

/* One path has all the row's cells of a shade. */
static void print_row_shade(struct printer *printer, const struct heat_map *map,
			    enum peak_kind kind, const struct heat_cell *row, int height, int shade)
{
	const int *edges = map->edges.at;
	bool has_path = false;

	for (size_t first = 0, end = 0; first < map->cells.columns; first = ++end) {
		while (end < map->cells.columns && shade_of_cell(map, kind, &row[end]) == shade)
			end++;
		if (end == first)
			continue;
		if (!has_path)
			html_printf(printer, "<path class=\"%s\" d=\"",
				    shade_class(map->cells.scales[kind], shade).text);
		has_path = true;
		html_printf(printer, "M%d 0H%dv%dH%dz", edges[first], edges[end], height,
			    edges[first]);
	}
	html_printf(printer, "%s", has_path ? "\"/>" : "");
}

static bool is_merged(const struct heat_map *map)
{
	return map->cells.peaks->stride > 1 || map->cpus_a_row > 1;
}

static void print_cells(struct printer *printer, const struct heat_map *map, enum peak_kind kind)
{
	const struct heat_cells *cells = &map->cells;

	html_printf(printer,
		    "<svg class=\"cells\" height=\"%d\" viewBox=\"0 0 %d %d\" "
		    "preserveAspectRatio=\"none\" data-word=\"%s%s\">\n",
		    map->height, TIME_UNITS, map->height, cells->scales[kind]->word,
		    is_merged(map) ? " at the highest" : "");
	vec_for_each(row, &map->rows) {
		const struct heat_cell *first =
			&cells->at[kind][(size_t)(row - map->rows.at) * cells->columns];

		html_printf(printer,
			    "<g transform=\"translate(0 %d)\" data-height=\"%d\"%s data-cpus=\"",
			    row->top, row->height,
			    row < row_of(map, 0) ? " class=\"overview\"" : "");
		put_row_cpus(&printer->buf, map, row);
		html_printf(printer, "\"");
		print_row_data(printer, map, kind, first);
		html_printf(printer, ">");
		for (int shade = 0; shade < NR_SHADES; shade++)
			print_row_shade(printer, map, kind, first, row->height, shade);
		print_bytes(printer, substr_of("</g>\n"));
	}
	html_printf(printer, "</svg>\n");
}

/*
 * With room, each row has its CPU's name. Else the innermost domains that have room get theirs.
 * Gives the pixels of the widest. Without a chart, it only measures.
 */
static double print_row_labels(const struct chart *chart, const struct heat_map *map)
{
	AUTO_BUF struct buf label = { 0 };
	size_t cpus_before = 0, free_from = 0;
	double widest = text_pixels(map->has_overview ? OVERVIEW_LABEL : "UTC", false);

	if (chart && map->has_overview)
		chart_text(chart, (struct chart_text){ 0, MOST_ROW_HEIGHT / 2.0, OVERVIEW_LABEL,
						       ANCHOR_END, NULL, -6, 4 });
	vec_for_each(row, &map->tree.rows) {
		const size_t end = cpus_before + row->scope.nr_cpus;

		if (has_room_for_label(map, row) && cpus_before >= free_from &&
		    (row->size == 1 || !has_room_for_label(map, row + 1))) {
			const int top = row_of(map, cpus_before)->top,
				  bottom = row_of(map, end - 1)->top + map->row_height;

			label.len = 0;
			row_put_label(&label, row, LIST_WIDTH, false);
			text_shorten(&label, 0, LABEL_WIDTH);
			widest = fmax(widest, text_pixels(buf_str(&label), false));
			if (chart)
				chart_text(chart, (struct chart_text){ 0, (top + bottom) / 2.0,
								       buf_str(&label), ANCHOR_END,
								       "dim", -6, 4 });
			free_from = end;
		}
		cpus_before = row->size == 1 ? end : cpus_before;
	}
	return widest;
}

static void print_tick(const struct chart *chart, const struct heat_map *map,
		       struct text_line *line, size_t column)
{
	const struct view *view = map->cells.view;
	const double y = map->height;
	struct chart_text text = { (double)map->edges.at[column] / TIME_UNITS, y + 17,
				   .anchor = !column			    ? ANCHOR_START
					     : column == map->cells.columns ? ANCHOR_END
									    : ANCHOR_MIDDLE };
	AUTO_BUF struct buf clock = { 0 }, offset = { 0 };

	if (needs_dates(view))
		put_date(&offset, map->starts.at[column].clocks[CLOCK_KIND_WALL]);
	else
		put_offset(&offset, view->account, &map->starts.at[column]);
	put_clock_time(&clock, shown_clock(view), &map->starts.at[column]);
	if (shown_clock(view) == CLOCK_KIND_WALL &&
	    vec_last(&map->starts)->elapsed >= SECONDS_FOR_WHOLE_TIMES * NS_PER_SECOND)
		clock.len -= strlen(".250");
	text.text = buf_str(clock.len > offset.len ? &clock : &offset);
	text.from = text_line_add(line, chart, &text);
	chart_line(chart, text.x, y, text.x, y + 5, "tick", text.from);
	text.text = buf_str(clock.len ? &clock : &offset);
	chart_text(chart, text);
	text.text = buf_str(&offset);
	text.class = "dim";
	text.dy = LINE_HEIGHT + 1;
	if (clock.len)
		chart_text(chart, text);
}

static size_t column_nearest(const struct heat_map *map, int x)
{
	size_t nearest = 0;

	for (size_t column = 0; column < map->edges.len; column++)
		if (abs(map->edges.at[column] - x) < abs(map->edges.at[nearest] - x))
			nearest = column;
	return nearest;
}

/* The ends have the room first; then the middle, the quarters and the eighths. */
static void print_time_axis(const struct chart *chart, const struct heat_map *map)
{
	const enum clock_kind clock = shown_clock(map->cells.view);
	struct text_line line = { 0 };

	print_tick(chart, map, &line, 0);
	print_tick(chart, map, &line, map->cells.columns);
	for (int parts = 2; parts <= MOST_TICKS; parts *= 2)
		for (int part = 1; part < parts; part += 2)
			print_tick(chart, map, &line,
				   column_nearest(map, TIME_UNITS * part / parts));
	if (clock == CLOCK_KIND_WALL)
		chart_text(chart, (struct chart_text){ 0, map->height + 17, clock_label(clock),
						       ANCHOR_END, "dim", -6 });
	vec_free(&line);
}

static bool has_absent_cells(const struct heat_map *map, enum peak_kind kind)
{
	for (size_t i = 0; i < map->cells.rows * map->cells.columns; i++)
		if (shade_of_cell(map, kind, &map->cells.at[kind][i]) < 0)
			return true;
	return false;
}

static void print_map(struct printer *printer, const struct heat_map *map, enum peak_kind kind)
{
	const struct chart chart = { printer, (int)print_row_labels(NULL, map) + 8,
				     map->height + AXIS_HEIGHT };

	html_printf(printer, "<div class=\"heat%s\">\n", map->height > TALL_HEIGHT ? " tall" : "");
	print_legend(printer, map->cells.scales[kind], has_absent_cells(map, kind));
	chart_begin(&chart, map->cells.scales[kind]->title);
	print_cells(printer, map, kind);
	print_row_labels(&chart, map);
	print_time_axis(&chart, map);
	chart_end(&chart);
	html_printf(printer, "<div class=\"cell\" role=\"status\">");
	/* Paper, and a page without its script, have the worst. */
	if (kind == PEAK_WAITING && map->cells.has_waiting) {
		html_printf(printer, "<p class=\"hint\">The worst cell:</p>");
		print_bytes(printer, substr_of_buf(&map->cells.details.at[0]));
	}
	html_printf(printer, "</div>\n</div>\n");
}

/* For the script, and for both maps. */
static void print_columns_and_details(struct printer *printer, const struct heat_map *map)
{
	const struct view *view = map->cells.view;

	html_printf(printer, "<template id=\"columns\">");
	for (size_t column = 0; column < map->cells.columns; column++) {
		const struct moment *start = &map->starts.at[column];

		html_printf(printer, "<p data-left=\"%d\" data-right=\"%d\" data-flags=\"",
			    map->edges.at[column], map->edges.at[column + 1]);
		put_range_flags(&printer->buf, view->account, start, start + 1);
		html_printf(printer, "\">");
		put_stretch(&printer->buf, view, start, start + 1);
		html_printf(printer, "</p>\n");
	}
	html_printf(printer, "</template>\n<template id=\"details\">");
	vec_for_each(detail, &map->cells.details) {
		html_printf(printer, "<div>");
		print_bytes(printer, substr_of_buf(detail));
		html_printf(printer, "</div>\n");
	}
	html_printf(printer, "</template>\n");
}

static void begin_section(struct printer *printer, const struct heat_map *map)
{
	const bool has_tasks = waiting_basis(map->cells.view->account) != BASIS_UNKNOWN;
	const uint64_t stride = map->cells.peaks->stride;
	AUTO_BUF struct buf hint = { 0 };

	if (map->cpus_a_row > 1)
		buf_printf(&hint, "A row has %zu CPUs, in the order of the tree.", map->cpus_a_row);
	else
		buf_puts(&hint, "A row for each CPU, in the order of the tree.");
	if (stride > 1)
		buf_printf(&hint, " A column has %s samples.", human_count(stride).text);
	if (is_merged(map))
		buf_puts(&hint, " Each cell shows the highest of its values.");
	buf_printf(&hint,
		   " Click or tap a cell for %sthe flags that zoom in. With the keyboard, the "
		   "arrows move, and n goes from the highest cell down.",
		   has_tasks ? "who ran and who waited there, and " : "");
	section_begin(printer, "Over time", buf_str(&hint));
}

void print_heat_maps(struct printer *printer, const struct view *view, const struct peaks *peaks)
{
	struct heat_map map = { { view,
				  peaks,
				  { &waiting_scale,
				    cpu_load_is_from_ran(view) ? &ran_scale : &busy_scale } } };

	if (peaks->intervals < 2)
		return;
	table_build_tree(&map.tree, view, TREE_CPUS);
	vec_for_each(row, &map.tree.rows)
		for (uint32_t i = 0; row->size == 1 && i < row->scope.nr_cpus; i++)
			*vec_add(&map.cpus) = row->scope.cpus[i];
	if (map.cpus.len) {
		place_rows(&map);
		find_cells(&map);
		place_columns(&map);
		heat_cells_describe(&map.cells);
		begin_section(printer, &map);
		for (enum peak_kind kind = 0; kind < NR_PEAK_KINDS; kind++)
			print_map(printer, &map, kind);
		print_columns_and_details(printer, &map);
		section_end(printer);
	}
	heat_cells_free(&map.cells);
	table_free(&map.tree);
	vec_free(&map.cpus);
	vec_free(&map.rows);
	vec_free(&map.starts);
	vec_free(&map.edges);
}
