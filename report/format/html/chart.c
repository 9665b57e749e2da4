#include "report/format/html/chart.h"

#include <math.h>

#include "report/format/html/page.h"

/* Of DejaVu Sans at 12 px, which is wider than most. */
#define CHAR_PIXELS 7.7
#define BOLD_CHAR_PIXELS 8.6
#define TEXT_GAP 10

/* A text comes and goes at one of these. No plot is narrower than the first. */
static const int widths[] = { 150, 200, 250, 300, 375, 450, 550, 675, 825, 925 };

struct text_extent {
	double x;
	double left, right; /* in pixels from there */
};

void print_width_rules(struct printer *printer)
{
	array_for_each(width, widths)
		html_printf(printer,
			    "@container (width < %dpx) { .from%d { display: none } } "
			    "@container (width >= %dpx) { .until%d { display: none } }\n",
			    *width, *width, *width, *width);
}

/* Gives 0 if no plot is that wide. */
static int round_up(double pixels)
{
	array_for_each(width, widths)
		if (pixels <= *width)
			return *width;
	return 0;
}

static void print_class(const struct chart *chart, const char *class, double from, double until)
{
	html_printf(chart->printer, " class=\"%s", class ? class : "");
	if (from > widths[0])
		html_printf(chart->printer, " from%d", round_up(from));
	if (until > 0 && round_up(until))
		html_printf(chart->printer, " until%d", round_up(until));
	html_printf(chart->printer, "\"");
}

static void print_x(const struct chart *chart, const char *name, double share)
{
	html_printf(chart->printer, " %s=\"%.5g%%\"", name, round(1e5 * share) / 1e3);
}

static void print_y(const struct chart *chart, const char *name, double y)
{
	if (chart->is_square)
		print_x(chart, name, y);
	else
		html_printf(chart->printer, " %s=\"%.5g\"", name, round(10 * y) / 10);
}

void chart_begin(const struct chart *chart, const char *description)
{
	html_printf(chart->printer, "<div class=\"plot%s\" style=\"margin-left:%dpx;%s:%dpx\">",
		    chart->is_square ? " square" : "", chart->gutter,
		    chart->is_square ? "max-width" : "height", chart->height);
	html_text(chart->printer, "<svg role=\"img\" aria-label=\"", description, "\">\n");
}

void chart_end(const struct chart *chart)
{
	html_printf(chart->printer, "</svg></div>\n");
}

void chart_text(const struct chart *chart, struct chart_text text)
{
	static const char *const anchors[] = { "", " text-anchor=\"middle\"",
					       " text-anchor=\"end\"" };

	if (!round_up(text.from) || (text.until > 0 && round_up(text.until) == round_up(text.from)))
		return;
	html_printf(chart->printer, "<text%s", anchors[text.anchor]);
	print_x(chart, "x", text.x);
	print_y(chart, "y", text.y);
	html_printf(chart->printer, " dx=\"%d\" dy=\"%d\"", text.dx, text.dy);
	print_class(chart, text.class, text.from, text.until);
	html_text(chart->printer, ">", text.text, "</text>\n");
}

void chart_box(const struct chart *chart, double x, double y, double width, double height,
	       const char *class, const char *tip)
{
	html_printf(chart->printer, "<rect");
	print_x(chart, "x", x);
	print_y(chart, "y", y);
	print_x(chart, "width", width);
	print_y(chart, "height", height);
	print_class(chart, class, ALWAYS, ALWAYS);
	if (tip)
		html_text(chart->printer, "><title>", tip, "</title></rect>\n");
	else
		html_printf(chart->printer, "/>\n");
}

void chart_line(const struct chart *chart, double x, double y, double to_x, double to_y,
		const char *class, double from)
{
	if (!round_up(from))
		return;
	html_printf(chart->printer, "<line");
	print_x(chart, "x1", x);
	print_y(chart, "y1", y);
	print_x(chart, "x2", to_x);
	print_y(chart, "y2", to_y);
	print_class(chart, class, from, ALWAYS);
	html_printf(chart->printer, "/>\n");
}

double text_pixels(const char *text, bool is_bold)
{
	return (double)text_width(substr_of(text)) * (is_bold ? BOLD_CHAR_PIXELS : CHAR_PIXELS);
}

/* At which `left` ends before `right` starts. */
static double width_for(struct text_extent left, struct text_extent right, double gap)
{
	const double pixels = left.right + gap - right.left;

	return pixels > 0 ? pixels / (right.x - left.x) : 0;
}

double text_line_add(struct text_line *line, const struct chart *chart,
		     const struct chart_text *text)
{
	const double pixels = text_pixels(text->text, text->class && strstr(text->class, "bold"));
	const double left = text->dx - pixels * text->anchor / ANCHOR_END;
	const struct text_extent own = { text->x, left, left + pixels };
	double width = fmax(width_for((struct text_extent){ 0, .right = -chart->gutter }, own, 0),
			    width_for(own, (struct text_extent){ 1 }, 0));

	vec_for_each(other, line)
		width = fmax(width, other->x <= own.x ? width_for(*other, own, TEXT_GAP)
						      : width_for(own, *other, TEXT_GAP));
	if (round_up(width))
		*vec_add(line) = own;
	return width;
}
