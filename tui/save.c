#include "tui/save.h"

#include <errno.h>
#include <fcntl.h>

#include "lib/fd.h"
#include "tui/screen.h"
#include "tui/sides.h"

#define SAVED_WIDTH 200
#define MOST_SAVED_LINES 30000
#define MOST_SAVED_FILES 10000

static void put_pad(struct buf *out, const struct canvas *canvas)
{
	AUTO_FREE char *line = xcalloc((size_t)canvas->width + 1, MB_CUR_MAX);

	for (int y = 0; y < canvas->bottom; y++) {
		mvwinnstr(canvas->window, y, 0, line, canvas->width * (int)MB_CUR_MAX);
		buf_puts(out, line);
		while (out->len && *vec_last(out) == ' ')
			out->len--;
		buf_putc(out, '\n');
	}
}

/* The pane is drawn again on a pad with room for all its rows, then put back as it was. */
static void put_pane(struct buf *out, struct browser *browser)
{
	struct pane *pane = browser_pane(browser);
	struct table_view *tv = browser_table(browser);
	const struct scroll table_scroll = tv->scroll, own_scroll = pane->scroll;
	const size_t first_column = tv->first_column;
	const int least_lines = pane->type->fills_screen ? LINES - 3 : 0;
	struct canvas canvas = { stdscr, 0, least_lines,
				 pane->type->table ? MAX(COLS, SAVED_WIDTH) : COLS,
				 browser->setup->ascii };
	const int lines = pane->type->draw(browser, pane, &canvas);

	canvas.bottom = MIN(MAX(MAX(lines, least_lines), 1), MOST_SAVED_LINES);
	canvas.window = mem_must(newpad(canvas.bottom + 1, canvas.width));
	pane->type->draw(browser, pane, &canvas);
	put_pad(out, &canvas);
	delwin(canvas.window);
	tv->scroll = table_scroll;
	tv->first_column = first_column;
	tv->label_width = 0;
	pane->scroll = own_scroll;
}

void save_pane(struct browser *browser)
{
	AUTO_BUF struct buf text = { 0 }, name = { 0 };
	int fd = -1;

	if (screen_is_too_small())
		return;
	screen_put_status(&name, browser);
	text_put_safe(&text, buf_str(&name), browser->setup->ascii);
	buf_putc(&text, '\n');
	if (browser->setup->base) {
		put_sides(&text, browser, INT32_MAX);
		buf_putc(&text, '\n');
	}
	buf_putc(&text, '\n');
	put_pane(&text, browser);
	for (unsigned i = 1; fd < 0 && (i == 1 || errno == EEXIST) && i < MOST_SAVED_FILES; i++) {
		name.len = 0;
		buf_printf(&name, "schedstats-%u.txt", i);
		fd = open(buf_str(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	}
	if (fd >= 0)
		browser->setup->give_to_user(fd);
	if (fd >= 0 && fd_write_all(fd, text.at, text.len) == 0)
		browser_say(browser, "Saved as %s.", buf_str(&name));
	else
		browser_say(browser, "Cannot save %s: %s.", buf_str(&name), strerror(errno));
	fd_close(&fd);
}
