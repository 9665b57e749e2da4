/* Drawing: styled text, bars and shades, clipped to a window, in Unicode or ASCII. */
#ifndef TUI_CANVAS_H
#define TUI_CANVAS_H

#include "lib/text.h"
#include "parse/sources/trace_codes.h"
#include "tui/terminal.h"

#define NR_SHADES 6
/* The steps of a bar within one cell. */
#define EIGHTHS 8

/* Colour only ever repeats what a glyph, a sign or a word says. */
enum style {
	STYLE_PLAIN,
	STYLE_DIM,
	STYLE_BOLD,
	STYLE_TITLE,
	STYLE_CURSOR,
	STYLE_ACTIVE,
	STYLE_KEY,
	STYLE_WARN,
	STYLE_BUSY,
	STYLE_QUEUE,
	STYLE_UP,
	STYLE_DOWN,
	STYLE_SHADE,				     /* and the NR_SHADES - 1 after it */
	STYLE_CAUSE = STYLE_SHADE + NR_SHADES,	     /* and one more for each enum wait_cause */
	STYLE_SOLID_CAUSE = STYLE_CAUSE + NR_CAUSES, /* the same, in reverse */
	NR_STYLES = STYLE_SOLID_CAUSE + NR_CAUSES
};

/* Lines `top` up to `bottom` of a window. Nothing is drawn outside them. */
struct canvas {
	WINDOW *window;
	int top, bottom, width;
	bool ascii;
};

/* For measuring: it is as wide, and shows nothing. */
static inline struct canvas canvas_nowhere(const struct canvas *canvas)
{
	return (struct canvas){ canvas->window, 0, 0, canvas->width, canvas->ascii };
}

void canvas_init_styles(bool color);

/* Each gives the column after what it drew. Text must be safe for a terminal. */
int draw_substr(const struct canvas *canvas, int y, int x, enum style style, struct substr text);
int draw_text(const struct canvas *canvas, int y, int x, enum style style, const char *text);
/* Makes any text safe, and cuts it to a width with "...". */
int draw_fitted(const struct canvas *canvas, int y, int x, int width, enum style style,
		const char *text);
/* The same, but it cuts the middle, since names differ at either end. */
int draw_name(const struct canvas *canvas, int y, int x, int width, enum style style,
	      const char *text);
/* A heading and its value, or nothing if they do not both fit. */
int draw_pair(const struct canvas *canvas, int y, int x, const char *title, const char *value);
/* Ends before column `end`. */
void draw_right(const struct canvas *canvas, int y, int end, enum style style, const char *text);
int draw_repeated(const struct canvas *canvas, int y, int x, int count, enum style style,
		  const char *text);
/* Makes any text safe, and wraps it from column x. Gives the lines that it needs. */
int draw_wrapped(const struct canvas *canvas, int y, int x, enum style style, const char *text);
/* The same in at most so many lines. It cuts between words, and ends with "...". */
int draw_wrapped_within(const struct canvas *canvas, int y, int x, int most_lines, enum style style,
			const char *text);
/* `share` is from 0 to 1; more shows as full with a mark, and NAN as nothing. */
void draw_bar(const struct canvas *canvas, int y, int x, int width, enum style style, double share);
void restyle(const struct canvas *canvas, int y, int x, int width, enum style style);

/* Puts "..." for the middle of a text that is too wide, or for its start. */
void shorten_within(struct buf *text, int width, bool keeps_start);

static inline const char *glyph(const struct canvas *canvas, const char *unicode, const char *ascii)
{
	return canvas->ascii ? ascii : unicode;
}

/* Only a share of exactly 0 gets step 0, so that a small one still shows. */
int step_of(double share, int steps);
const char *shade_glyph(const struct canvas *canvas, int shade);
const char *spark_glyph(const struct canvas *canvas, double share);

static inline int width_of(const char *text)
{
	return (int)text_width(substr_of(text));
}

#endif
