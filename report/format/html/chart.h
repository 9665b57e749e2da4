/*
 * SVG that is as wide as the window, while its text keeps its size.
 * So x is a share of the plot's width, and a text is shown only at the widths that have room for
 * it.
 */
#ifndef REPORT_FORMAT_HTML_CHART_H
#define REPORT_FORMAT_HTML_CHART_H

#include "report/format/printer.h"

/* For a text that any chart has room for. */
#define ALWAYS 0

/* y is in pixels; but in a square chart it is a share too. */
struct chart {
	struct printer *printer;
	int gutter; /* the pixels left of the plot, for the labels of rows */
	int height; /* of a square one, the most */
	bool is_square;
};

enum text_anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END };

struct chart_text {
	double x, y;
	const char *text; /* it may be from the input, as it is */
	enum text_anchor anchor;
	const char *class;  /* may be NULL */
	int dx, dy;	    /* in pixels */
	double from, until; /* the widths of the plot that show it; 0 is no limit */
};

/* Texts along one line, of which the earlier ones have the room first. A zeroed one is empty. */
struct text_line {
	struct text_extent *at;
	size_t len, cap;
};

/* `description` is for those who cannot see it. */
void chart_begin(const struct chart *chart, const char *description);
void chart_end(const struct chart *chart);
void chart_text(const struct chart *chart, struct chart_text text);
/* `tip` is shown on hovering, and may be NULL. */
void chart_box(const struct chart *chart, double x, double y, double width, double height,
	       const char *class, const char *tip);
/* `from` is as in struct chart_text. */
void chart_line(const struct chart *chart, double x, double y, double to_x, double to_y,
		const char *class, double from);

/* The most that it takes in a wide font. */
double text_pixels(const char *text, bool is_bold);
/* Adds a text, and gives the least width of the plot at which it is clear of the others and the
 * edges. */
double text_line_add(struct text_line *line, const struct chart *chart,
		     const struct chart_text *text);

/* The style rules that show a text at some widths. */
void print_width_rules(struct printer *printer);

#endif
