#include "tui/canvas.h"

#include <math.h>

#define DEFAULT_COLOR (-1)

static const struct look {
	attr_t plain, colored;
	short color, rich_color; /* of 8 colours, and of 256 */
} looks[STYLE_SOLID_CAUSE] = {
	[STYLE_PLAIN] = { A_NORMAL, A_NORMAL, DEFAULT_COLOR, DEFAULT_COLOR },
	[STYLE_DIM] = { A_DIM, A_DIM, DEFAULT_COLOR, DEFAULT_COLOR },
	[STYLE_BOLD] = { A_BOLD, A_BOLD, DEFAULT_COLOR, DEFAULT_COLOR },
	[STYLE_TITLE] = { A_BOLD, A_BOLD, COLOR_CYAN, 38 },
	[STYLE_CURSOR] = { A_REVERSE, A_REVERSE, COLOR_CYAN, 38 },
	[STYLE_ACTIVE] = { A_BOLD | A_UNDERLINE, A_BOLD | A_UNDERLINE, COLOR_YELLOW, 178 },
	[STYLE_KEY] = { A_BOLD, A_BOLD, COLOR_CYAN, 38 },
	[STYLE_WARN] = { A_BOLD, A_BOLD, COLOR_YELLOW, 178 },
	[STYLE_BUSY] = { A_NORMAL, A_NORMAL, COLOR_GREEN, 71 },
	[STYLE_QUEUE] = { A_NORMAL, A_NORMAL, COLOR_RED, 167 },
	[STYLE_UP] = { A_BOLD, A_NORMAL, COLOR_MAGENTA, 170 },
	[STYLE_DOWN] = { A_BOLD, A_NORMAL, COLOR_CYAN, 38 },
	[STYLE_SHADE] = { A_DIM, A_DIM, DEFAULT_COLOR, DEFAULT_COLOR },
	[STYLE_SHADE + 1] = { A_NORMAL, A_NORMAL, COLOR_BLUE, 68 },
	[STYLE_SHADE + 2] = { A_NORMAL, A_NORMAL, COLOR_GREEN, 72 },
	[STYLE_SHADE + 3] = { A_NORMAL, A_NORMAL, COLOR_YELLOW, 178 },
	[STYLE_SHADE + 4] = { A_NORMAL, A_NORMAL, COLOR_MAGENTA, 208 },
	[STYLE_SHADE + 5] = { A_BOLD, A_BOLD, COLOR_RED, 196 },
	[STYLE_CAUSE + CAUSE_QUOTA] = { A_NORMAL, A_NORMAL, COLOR_MAGENTA, 170 },
	[STYLE_CAUSE + CAUSE_BUDGET] = { A_NORMAL, A_NORMAL, COLOR_MAGENTA, 141 },
	[STYLE_CAUSE + CAUSE_INTERRUPT] = { A_NORMAL, A_NORMAL, COLOR_YELLOW, 178 },
	[STYLE_CAUSE + CAUSE_OWN] = { A_NORMAL, A_NORMAL, COLOR_BLUE, 68 },
	[STYLE_CAUSE + CAUSE_REAL_TIME] = { A_NORMAL, A_NORMAL, COLOR_RED, 167 },
	[STYLE_CAUSE + CAUSE_KERNEL] = { A_NORMAL, A_NORMAL, COLOR_CYAN, 37 },
	[STYLE_CAUSE + CAUSE_NEIGHBOUR] = { A_NORMAL, A_NORMAL, COLOR_YELLOW, 208 },
	[STYLE_CAUSE + CAUSE_IDLE] = { A_NORMAL, A_NORMAL, COLOR_GREEN, 71 },
	[STYLE_CAUSE + CAUSE_UNKNOWN] = { A_NORMAL, A_NORMAL, DEFAULT_COLOR, 245 },
};

static bool colored;

void canvas_init_styles(bool color)
{
	/* The terminal keeps its own background, or gets no colour. */
	colored = color && has_colors() && start_color() == OK && use_default_colors() == OK;
	for (int style = 1; colored && style < STYLE_SOLID_CAUSE; style++)
		init_pair((short)style,
			  (short)(COLORS >= 256 ? looks[style].rich_color : looks[style].color),
			  DEFAULT_COLOR);
}

static attr_t attributes_of(enum style style)
{
	if (style >= STYLE_SOLID_CAUSE)
		return A_REVERSE;
	return colored ? looks[style].colored : looks[style].plain;
}

static short pair_of(enum style style)
{
	if (style >= STYLE_SOLID_CAUSE)
		style -= NR_CAUSES;
	return (short)(colored ? style : 0);
}

static bool shows(const struct canvas *canvas, int y, int x)
{
	return y >= canvas->top && y < canvas->bottom && x >= 0 && x < canvas->width;
}

int draw_substr(const struct canvas *canvas, int y, int x, enum style style, struct substr text)
{
	if (shows(canvas, y, x) && text.len) {
		wattr_set(canvas->window, attributes_of(style), pair_of(style), NULL);
		mvwaddnstr(canvas->window, y, x, text.at,
			   (int)text_clip(text, (size_t)(canvas->width - x)).len);
	}
	return x + (int)text_width(text);
}

int draw_text(const struct canvas *canvas, int y, int x, enum style style, const char *text)
{
	return draw_substr(canvas, y, x, style, substr_of(text));
}

int draw_fitted(const struct canvas *canvas, int y, int x, int width, enum style style,
		const char *text)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, canvas->ascii);
	text_shorten(&safe, 0, (size_t)MAX(width, 0));
	return draw_substr(canvas, y, x, style, substr_of_buf(&safe));
}

void shorten_within(struct buf *text, int width, bool keeps_start)
{
	const size_t room = (size_t)MAX(width - width_of("..."), 0);
	const size_t end_room = keeps_start ? room / 2 : room;
	const struct substr all = substr_of_buf(text);
	struct substr end;
	struct buf cut = { 0 };
	uint32_t code;

	if (text_width(all) <= (size_t)MAX(width, 0))
		return;
	end = substr_from(all, text_clip(all, text_width(all) - end_room).len);
	while (text_width(end) > end_room)
		end = substr_from(end, MAX(utf8_decode(end, &code), 1));
	buf_add(&cut, all.at, text_clip(all, room - end_room).len);
	buf_fill(&cut, '.', (size_t)MAX(width, 0) - room);
	buf_add(&cut, end.at, end.len);
	buf_free(text);
	*text = cut;
}

int draw_name(const struct canvas *canvas, int y, int x, int width, enum style style,
	      const char *text)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, canvas->ascii);
	shorten_within(&safe, width, true);
	return draw_substr(canvas, y, x, style, substr_of_buf(&safe));
}

int draw_pair(const struct canvas *canvas, int y, int x, const char *title, const char *value)
{
	if (x + width_of(title) + 1 + width_of(value) > canvas->width)
		return x;
	x = draw_text(canvas, y, x, STYLE_DIM, title);
	return draw_text(canvas, y, x + 1, STYLE_PLAIN, value) + 2;
}

void draw_right(const struct canvas *canvas, int y, int end, enum style style, const char *text)
{
	if (end <= canvas->width) /* a number that is cut would be misread */
		draw_text(canvas, y, end - width_of(text), style, text);
}

int draw_repeated(const struct canvas *canvas, int y, int x, int count, enum style style,
		  const char *text)
{
	for (int i = 0; i < count; i++)
		x = draw_text(canvas, y, x, style, text);
	return x;
}

int draw_wrapped_within(const struct canvas *canvas, int y, int x, int most_lines, enum style style,
			const char *text)
{
	const size_t width = (size_t)MAX(canvas->width - x - 1, 1);
	AUTO_BUF struct buf safe = { 0 };
	int lines = 0;

	text_put_safe(&safe, text, canvas->ascii);
	for (struct substr rest = substr_of(buf_str(&safe)); rest.len && lines < most_lines;
	     lines++) {
		const bool is_cut = lines + 1 == most_lines && text_width(rest) > width;
		const int end = draw_substr(canvas, y + lines, x, style,
					    text_wrap(&rest, minus_or_zero(width, is_cut ? 4 : 0)));

		draw_text(canvas, y + lines, end, style, is_cut ? " ..." : "");
	}
	return lines;
}

int draw_wrapped(const struct canvas *canvas, int y, int x, enum style style, const char *text)
{
	return draw_wrapped_within(canvas, y, x, INT32_MAX, style, text);
}

void draw_bar(const struct canvas *canvas, int y, int x, int width, enum style style, double share)
{
	static const char *const parts[EIGHTHS] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	const int end = x + width;
	int eighths;

	if (!(share >= 0))
		return;
	eighths = (int)lround(fmin(share, 1) * width * EIGHTHS);
	if (canvas->ascii)
		eighths = (eighths + EIGHTHS / 2) / EIGHTHS * EIGHTHS;
	x = draw_repeated(canvas, y, x, eighths / EIGHTHS, style, glyph(canvas, "█", "#"));
	x = draw_text(canvas, y, x, style, parts[eighths % EIGHTHS]);
	draw_repeated(canvas, y, x, end - x, STYLE_DIM, glyph(canvas, "·", "."));
	if (share > 1.1)
		draw_text(canvas, y, end, style, "+");
}

void restyle(const struct canvas *canvas, int y, int x, int width, enum style style)
{
	if (shows(canvas, y, x))
		mvwchgat(canvas->window, y, x, MIN(width, canvas->width - x), attributes_of(style),
			 pair_of(style), NULL);
}

int step_of(double share, int steps)
{
	return share > 0 ? MAX((int)ceil(fmin(share, 1) * (steps - 1)), 1) : 0;
}

const char *shade_glyph(const struct canvas *canvas, int shade)
{
	static const char *const shades[2][NR_SHADES] = { { "·", "▁", "▃", "▅", "▇", "█" },
							  { "0", ".", ":", "=", "#", "@" } };

	return shades[canvas->ascii][shade];
}

const char *spark_glyph(const struct canvas *canvas, double share)
{
	static const char *const sparks[2][EIGHTHS + 1] = {
		{ "·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
		{ "_", ".", ":", "-", "=", "+", "*", "#", "@" },
	};

	return isnan(share) ? " " : sparks[canvas->ascii][step_of(share, EIGHTHS + 1)];
}
