/* What the panes that show a table's rows share: moving among them, and drawing their labels. */
#ifndef TUI_ROWS_H
#define TUI_ROWS_H

#include "report/format/value_text.h"
#include "tui/browser.h"

/* Moving, folding and selecting in the table of the pane on top. */
bool rows_act(struct browser *browser, struct pane *pane, enum action action, size_t argument);
/* Draws a row's place in its tree and its label. Gives the column after them. */
int rows_draw_label(struct browser *browser, const struct canvas *canvas, int y,
		    const struct row *row, int width);
/* Scrolls to the cursor, and gives the room that the labels of the rows in view need. */
int rows_label_width(struct browser *browser, const struct canvas *canvas, int lines);
/* What a label leaves out of a thread, process or cgroup, as far as it fits in the line. */
void draw_identity(const struct canvas *canvas, int y, int x, const struct row *row);
/* With diff's marks, where it has a verdict. */
struct cell_text paired_change_text(const struct paired_value *paired);
enum style change_style(struct change change);

#endif
