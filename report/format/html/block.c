#include "report/format/html/block.h"

#include "report/format/block_grid.h"
#include "report/format/html/causes.h"
#include "report/format/html/page.h"
#include "report/format/html/run_dots.h"
#include "report/format/html/table.h"

/* `rows` has the runs behind each row, and may be NULL. */
static void print_grid(struct printer *printer, const struct grid *grid,
		       const struct block_item *rows)
{
	html_printf(printer, "<div class=\"scroll%s\"><table>\n<thead><tr>", rows ? " whole" : "");
	html_cells(printer, grid, 0, true);
	html_printf(printer, "%s</tr></thead>\n<tbody>\n",
		    rows ? "<th class=\"left runs\">EACH RUN</th>" : "");
	for (size_t row = 1; row < grid->row_ends.len; row++) {
		html_printf(printer, "<tr>");
		html_cells(printer, grid, row, false);
		if (rows)
			print_dots_cell(printer, &rows[row]);
		print_bytes(printer, substr_of("</tr>\n"));
	}
	html_printf(printer, "</tbody></table></div>\n");
}

static void print_notes(struct printer *printer, const struct notes *notes)
{
	if (!notes->len)
		return;
	section_begin(printer, "Notes", NULL);
	vec_for_each(note, notes)
		html_text(printer, "<p>", note->message, "</p>\n");
	section_end(printer);
}

void html_block(struct printer *printer, struct block *block, size_t most_rows)
{
	AUTO_GRID struct grid grid = { 0 };
	AUTO_BUF struct buf shares = { 0 };

	switch (block->kind) {
	case BLOCK_HEADING: /* page_begin() has shown it */
		break;
	case BLOCK_FINDINGS:
		vec_for_each(item, &block->items) {
			html_text(printer,
				  item->is_warning ? "<div class=\"finding\"><h2>! "
						   : "<div class=\"finding calm\"><h2>",
				  item->label, "</h2>\n");
			html_text(printer, "<p>", item->text, "</p>");
			if (item->nr_commands)
				html_printf(printer, "<p class=\"try\">Try:</p>");
			for (size_t i = 0; i < item->nr_commands; i++)
				html_text(printer, "<pre>", item->commands[i], "</pre>");
			html_printf(printer, "</div>\n");
		}
		break;
	case BLOCK_VERDICT:
		vec_for_each(item, &block->items)
			html_text(printer, item == block->items.at ? "<p class=\"lead\">" : "<p>",
				  item->text, "</p>\n");
		break;
	case BLOCK_LIST:
	case BLOCK_FACTS:
		vec_for_each(item, &block->items) {
			html_printf(printer, "<p class=\"fact\"><b%s",
				    item->is_warning ? " class=\"warn\"" : "");
			html_text(printer, ">", item->label, "</b> ");
			html_text(printer, "", item->text, "</p>\n");
		}
		break;
	case BLOCK_SHARES:
		put_shares(&shares, block, SIZE_MAX, ", ");
		/* fallthrough */
	case BLOCK_LINE:
	case BLOCK_REMARK:
		html_text(printer, "<p><b>", block->title, "</b> ");
		html_text(printer, "", shares.len ? buf_str(&shares) : block->subtitle, "</p>\n");
		break;
	case BLOCK_TABLE:
	case BLOCK_SIDEWAYS_TABLE:
	case BLOCK_OUTLINE:
		html_table(printer, &block->table, &block->columns, most_rows);
		break;
	case BLOCK_MATRIX:
		grid_of_matrix(&grid, block, SIZE_MAX, printer->ascii);
		print_grid(printer, &grid, NULL);
		break;
	case BLOCK_CHANGES:
		vec_for_each(item, &block->items)
			html_text(printer, "<div class=\"finding calm\"><p class=\"lead\">",
				  item->text, "</p></div>\n");
		break;
	case BLOCK_BEHIND:
		print_behind(printer, block);
		break;
	case BLOCK_GRID:
		html_printf(printer, "<section>\n");
		if (block->title)
			html_text(printer, "<details><summary>", block->title, "</summary>\n");
		print_grid(printer, &block->grid, block->items.at);
		html_printf(printer, "%s</section>\n", block->title ? "</details>\n" : "");
		break;
	case BLOCK_LEGEND:
		html_text(printer, "<p class=\"hint\">", block->items.at[0].text, "</p>\n");
		break;
	case BLOCK_NOTES:
		print_notes(printer, &block->notes);
		break;
	}
}
