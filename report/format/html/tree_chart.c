#include "report/format/html/tree_chart.h"

#include <math.h>

#include "report/format/html/chart.h"
#include "report/format/html/scales.h"
#include "report/tables/cpu_load.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"

#define LANE_HEIGHT 50
#define PADDING 6
/* As shares of the width. A narrower box is left out, or has no line around it. */
#define LEAST_BOX (1.0 / 520)
#define LEAST_OUTLINED_BOX (1.0 / 40)
#define STRONG_SHADE 4
#define LIST_WIDTH 16

/* Appends its figures. Gives its shade, or -1 for none. */
static int describe_node(struct buf *out, const struct view *view, const struct cpu_load *load)
{
	const bool is_exact = !load->waited_ns.bound && !load->ran_ns.bound;
	const double shaded = view->account->timed ? value_number(load->waiting)
			      : is_exact
				      ? value_number(load->waited_ns) / value_number(load->ran_ns)
				      : NAN;

	if (view->account->timed)
		buf_printf(out, "%s %s, %s waiting",
			   marked_text(UNIT_PERCENT, load->busy_pct,
				       load->from_ran && load->is_estimate)
				   .text,
			   (load->from_ran ? &ran_scale : &busy_scale)->word,
			   marked_text(UNIT_NUMBER, load->waiting, load->is_estimate).text);
	else
		buf_printf(out, "ran %s, waited %s",
			   marked_text(UNIT_NS, load->ran_ns, load->is_estimate).text,
			   marked_text(UNIT_NS, load->waited_ns, load->is_estimate).text);
	return isnan(shaded) ? -1 : shade_of(&waiting_scale, shaded);
}

/* The width of the plot at which a box of this share holds the text. */
static double width_to_fit(const char *text, bool is_bold, double share)
{
	return (text_pixels(text, is_bold) + 2 * PADDING) / share;
}

/* The bar at its foot is the time busy. */
static void print_node(const struct chart *chart, const struct row *row, double x, double y,
		       double width)
{
	const struct cpu_load load = cpu_load_of(row->view, &row->scope);
	AUTO_BUF struct buf numbers = { 0 }, label = { 0 };
	const int shade = describe_node(&numbers, row->view, &load);
	const struct cell_text brief =
		row->view->account->timed ? marked_text(UNIT_NUMBER, load.waiting, load.is_estimate)
					  : marked_text(UNIT_NS, load.waited_ns, load.is_estimate);
	AUTO_FREE char *class =
		xasprintf("%s%s", shade < 0 ? "absent" : shade_class(&waiting_scale, shade).text,
			  width >= LEAST_OUTLINED_BOX ? " gap" : ""),
		       *tip = NULL;
	const char *ink = shade >= STRONG_SHADE ? "strong" : NULL;
	double label_from, numbers_from;

	row_put_label(&label, row, LIST_WIDTH, chart->printer->ascii);
	tip = xasprintf("%s: %s", buf_str(&label), buf_str(&numbers));
	chart_box(chart, x, y, width, LANE_HEIGHT - 7, class, tip);
	if (value_number(load.busy_pct) > 0)
		chart_box(chart, x, y + LANE_HEIGHT - 7,
			  fmin(value_number(load.busy_pct) / 100, 1) * width, 4, "b4", NULL);
	label_from = width_to_fit(buf_str(&label), true, width);
	numbers_from = fmax(width_to_fit(buf_str(&numbers), false, width), label_from);
	chart_text(chart, (struct chart_text){ x, y + 18, buf_str(&label),
					       .class = ink ? "bold strong" : "bold", .dx = PADDING,
					       .from = label_from });
	chart_text(chart, (struct chart_text){ x, y + 34, buf_str(&numbers), .class = ink,
					       .dx = PADDING, .from = numbers_from });
	chart_text(chart, (struct chart_text){
				  x, y + 34, brief.text, .class = ink, .dx = PADDING,
				  .from = fmax(width_to_fit(brief.text, false, width), label_from),
				  .until = numbers_from });
}

/* Each row is as wide as its CPUs, and lies below its parent. The CPUs all have the lowest lane. */
void print_tree_chart(struct printer *printer, const struct view *view)
{
	const double cpu_width = 1 / (double)view->cpus.len;
	AUTO_TABLE struct table tree = { 0 };
	uint32_t lanes = 0, cpus_before = 0;
	struct chart chart = { printer };

	table_build_tree(&tree, view, TREE_CPUS);
	vec_for_each(row, &tree.rows)
		if (row->scope.nr_cpus * cpu_width >= LEAST_BOX)
			lanes = MAX(lanes, row->depth + 1);
	chart.height = (int)lanes * LANE_HEIGHT;
	print_legend(printer, view->account->timed ? &waiting_scale : &waited_by_ran_scale, false);
	chart_begin(&chart, "The domain tree. The table below has its numbers.");
	vec_for_each(row, &tree.rows) {
		const uint32_t lane = row->kind == &cpu_row ? lanes - 1 : row->depth;

		if (row->scope.nr_cpus * cpu_width >= LEAST_BOX)
			print_node(&chart, row, cpus_before * cpu_width, lane * LANE_HEIGHT,
				   row->scope.nr_cpus * cpu_width);
		cpus_before += row->size == 1 ? row->scope.nr_cpus : 0;
	}
	chart_end(&chart);
}
