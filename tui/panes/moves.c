/* A trace's migrations: the matrix of CPUs in the tree's order, and the causes at each level. */
#include <math.h>

#include "lib/human.h"
#include "report/sources/trace/trace.h"
#include "report/tables/move_matrix.h"
#include "tui/browser.h"
#include "tui/canvas.h"

#define MATRIX_X 11
#define CELL_WIDTH 2
#define LEVEL_WIDTH 8

struct moves_state {
	size_t from, to; /* the selected cell */
};

static void draw_matrix(const struct move_matrix *matrix, const struct canvas *canvas, int y,
			const struct moves_state *state)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t from = 0; from < matrix->side; from++, y++) {
		text.len = 0;
		move_matrix_put_cpus(&text, matrix, from, MATRIX_X - 2);
		text_shorten(&text, 0, MATRIX_X - 2);
		draw_right(canvas, y, MATRIX_X - 1, from == state->from ? STYLE_BOLD : STYLE_DIM,
			   buf_str(&text));
		for (size_t to = 0; to < matrix->side; to++) {
			const int shade = step_of((double)matrix->counts[from * matrix->side + to] /
							  (double)MAX(matrix->most, 1),
						  NR_SHADES);

			draw_repeated(canvas, y, MATRIX_X + CELL_WIDTH * (int)to, CELL_WIDTH,
				      STYLE_SHADE + shade, shade_glyph(canvas, shade));
		}
		if (from == state->from)
			draw_text(canvas, y, MATRIX_X + CELL_WIDTH * (int)state->to, STYLE_CURSOR,
				  "[]");
	}
}

static int draw_causes(const struct view *view, const struct canvas *canvas, int y)
{
	const struct selection selection = view_selection(view);
	const struct levels *levels = &view->account->levels;
	const char *mark = trace_losses(view->account, &view->window, LOST_MOVES) ? ">=" : "";
	const int first_y = y;
	struct moves moves = { 0 };

	trace_list_moves(&moves, &selection, false);
	for (uint32_t i = 0; i <= levels->len; i++) {
		const uint16_t level = i < levels->len ? (uint16_t)levels->order[i] : UINT16_MAX;
		AUTO_BUF struct buf text = { 0 };

		for (uint32_t cause = 0; cause < NR_MOVE_CAUSES; cause++)
			vec_for_each(move, &moves)
				if (move->level == level && move->cause == cause)
					buf_printf(&text, "%s %s%s  ", move_cause_names[cause],
						   mark, human_count(move->count).text);
		if (!text.len)
			continue;
		draw_fitted(canvas, y, 1, LEVEL_WIDTH - 1, STYLE_BOLD,
			    i < levels->len ? levels->at[level].name : "none");
		draw_fitted(canvas, y++, 1 + LEVEL_WIDTH, canvas->width - LEVEL_WIDTH - 2,
			    STYLE_PLAIN, buf_str(&text));
	}
	vec_free(&moves);
	return y - first_y;
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const struct view *view = &browser->view;
	struct moves_state *state = pane->state;
	AUTO_MOVE_MATRIX struct move_matrix matrix = { 0 };
	AUTO_BUF struct buf title = { 0 };
	int y = canvas->top;

	y += draw_causes(view, canvas, y) + 1;
	move_matrix_build(&matrix, view,
			  (size_t)MAX(MIN(browser->page + 1 - (y - canvas->top),
					  (canvas->width - MATRIX_X) / CELL_WIDTH),
				      1));
	state->from = MIN(state->from, minus_or_zero(matrix.side, 1));
	state->to = MIN(state->to, minus_or_zero(matrix.side, 1));
	buf_printf(&title, "%s%s moves from ",
		   trace_losses(view->account, &view->window, LOST_MOVES) ? ">=" : "",
		   human_count(matrix.counts[state->from * matrix.side + state->to]).text);
	move_matrix_put_cpus(&title, &matrix, state->from, LIST_WIDTH);
	buf_puts(&title, " (row) to ");
	move_matrix_put_cpus(&title, &matrix, state->to, LIST_WIDTH);
	buf_printf(&title, " (column); %s is %s", shade_glyph(canvas, NR_SHADES - 1),
		   human_count(matrix.most).text);
	draw_text(canvas, y++, 1, STYLE_TITLE, buf_str(&title));
	draw_matrix(&matrix, canvas, y, state);
	glossary_add(&browser->glossary, "the first lines",
		     "the migrations within each level's domains, by what made them");
	glossary_add(&browser->glossary, "the matrix",
		     "migrations from a row's CPUs to a column's, in the order of the tree. A cell "
		     "far from the diagonal crossed an outer level.");
	return y - canvas->top + (int)matrix.side;
}

/* draw() keeps the cell within the matrix. */
static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	struct moves_state *state = pane->state;

	(void)argument;
	state->from = (size_t)MAX((long)state->from + browser_distance(browser, action), 0);
	state->to = (size_t)MAX((long)state->to + (action == ACT_RIGHT) - (action == ACT_LEFT), 0);
	return browser_distance(browser, action) || action == ACT_LEFT || action == ACT_RIGHT;
}

const struct pane_type moves_pane = {
	.name = "Moves",
	.state_size = sizeof(struct moves_state),
	.fills_screen = true,
	.keys = KEYS_MOVE | KEYS_TIME,
	.sideways_help = "pick a column of the matrix",
	.why_absent = why_no_trace,
	.draw = draw,
	.act = act,
	.hints = { ACT_LEFT, ACT_NEXT_PANE, ACT_EARLIER },
};
