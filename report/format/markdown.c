/* GitHub's Markdown. */
#include "report/format/format.h"
#include <ctype.h>
#include <strings.h>

#include "report/documents.h"
#include "report/format/block_grid.h"
#include "report/tables/order.h"

#define SUMMARY_ROWS 40
#define WORD_JOINER "&#8288;"

static bool is_word_at(struct substr text, size_t at)
{
	return at < text.len && isalnum((uint8_t)text.at[at]);
}

/* A '*' or '_' cannot start emphasis between two blanks, nor a '_' within a word. */
static bool needs_backslash(struct substr text, size_t at)
{
	const char c = text.at[at];

	if (c == '_')
		return !at || !is_word_at(text, at - 1) || !is_word_at(text, at + 1);
	if (c == '*')
		return !at || text.at[at - 1] != ' ' ||
		       (at + 1 < text.len && text.at[at + 1] != ' ');
	if (c == ':')
		return at + 1 < text.len &&
		       (text.at[at + 1] == '/' || isalpha((uint8_t)text.at[at + 1]));
	if (c == '.')
		return at >= strlen("www") &&
		       !strncasecmp(text.at + at - strlen("www"), "www", strlen("www"));
	return strchr("\\`[]<>|&~#$", c);
}

/* The text is safe for a terminal. A site would still link "@name", "#12" and "a@b.c", whatever is
 * escaped. */
static void put_escaped(struct buf *out, struct substr text)
{
	for (size_t i = 0; i < text.len; i++) {
		buf_fill(out, '\\', needs_backslash(text, i));
		buf_putc(out, text.at[i]);
		if ((text.at[i] == '@' || text.at[i] == '#') && is_word_at(text, i + 1))
			buf_puts(out, WORD_JOINER);
	}
}

static void print_text(struct printer *printer, const char *before, const char *text,
		       const char *after)
{
	AUTO_BUF struct buf safe = { 0 };
	struct substr rest;

	text_put_safe(&safe, text, printer->ascii);
	rest = substr_trim(substr_of_buf(&safe));
	buf_puts(&printer->buf, before);
	/* At the start of a line, "- a" and "1. a" would be lists. */
	if (!*before && rest.len && !isalpha((uint8_t)rest.at[0]))
		buf_puts(&printer->buf, WORD_JOINER);
	put_escaped(&printer->buf, rest);
	print_bytes(printer, substr_of(after));
}

static void put_cell(struct buf *out, const struct grid *grid, const struct grid_cell *cell,
		     bool is_head)
{
	const bool is_bold =
		cell && !is_head && cell->style != TEXT_PLAIN && cell->style != TEXT_DIM;
	struct substr text = grid_cell_text(grid, cell);
	AUTO_BUF struct buf tidy = { 0 };

	for (size_t i = 0; i < text.len; i++)
		if (text.at[i] != ' ' || text.at[i - 1] != ' ')
			buf_putc(&tidy, text.at[i]);
	buf_puts(out, is_bold && text.len ? " **" : " ");
	/* A star just before the two that close the bold would be taken as part of them. */
	if (is_bold && substr_ends(text, " *")) {
		tidy.len -= strlen(" *");
		put_escaped(out, substr_of_buf(&tidy));
		buf_puts(out, "** * |");
		return;
	}
	put_escaped(out, substr_of_buf(&tidy));
	buf_puts(out, is_bold && text.len ? "** |" : " |");
}

/* `depth` indents the first cell. */
static void print_row(struct printer *printer, const struct grid *grid, size_t row, uint32_t depth,
		      bool is_head)
{
	buf_puts(&printer->buf, depth ? "| " : "|");
	for (; depth; depth--)
		buf_puts(&printer->buf, "&emsp;");
	for (size_t column = 0; column < grid->columns.len; column++)
		put_cell(&printer->buf, grid, grid_cell(grid, row, column), is_head);
	print_newline(printer);
	if (!is_head)
		return;
	vec_for_each(column, &grid->columns)
		buf_puts(&printer->buf, column->left ? "|:--" : "|--:");
	buf_puts(&printer->buf, "|\n");
}

static void print_grid(struct printer *printer, const struct grid *grid)
{
	for (size_t row = 0; row < grid->row_ends.len; row++)
		print_row(printer, grid, row, 0, !row);
	print_newline(printer);
}

static void print_table(struct printer *printer, struct block *block, bool is_folded)
{
	AUTO_LAYOUT struct layout layout = { &block->table, &block->columns, &wide_limits,
					     printer->ascii, true };
	AUTO_FREE bool *shown = is_folded ? table_fold(&block->table, SUMMARY_ROWS) : NULL;
	size_t hidden = 0;

	layout_add_heads(&layout);
	print_row(printer, &layout.grid, 0, 0, true);
	for (size_t i = 0; i < table_len(&block->table); i++) {
		if (shown && !shown[i]) {
			hidden++;
			continue;
		}
		grid_drop_rows(&layout.grid);
		layout_add_row(&layout, i);
		print_row(printer, &layout.grid, 0, table_row(&block->table, i)->depth, false);
	}
	print_newline(printer);
	if (hidden)
		buf_printf(&printer->buf, "%zu more rows are folded away; `--by %s` shows all.\n\n",
			   hidden, block->table.kind->name);
}

/* Indented, the commands are code, which nothing in them can end. */
static void print_finding(struct printer *printer, const struct block_item *finding)
{
	print_text(printer, "- **", finding->label, "**: ");
	print_text(printer, "", finding->text, "\n\n");
	for (size_t i = 0; i < finding->nr_commands; i++)
		buf_printf(&printer->buf, "      %s\n%s", finding->commands[i],
			   i + 1 == finding->nr_commands ? "\n" : "");
}

static void print_block(struct printer *printer, struct block *block, bool is_folded)
{
	const bool is_fact = block->kind == BLOCK_FACTS;
	AUTO_GRID struct grid grid = { 0 };
	AUTO_BUF struct buf shares = { 0 };

	switch (block->kind) {
	case BLOCK_HEADING:
		print_text(printer, "### ", block->title, "\n\n");
		if (block->subtitle)
			print_text(printer, "Workload: ", block->subtitle, "\n\n");
		break;
	case BLOCK_FINDINGS:
		vec_for_each(item, &block->items)
			print_finding(printer, item);
		break;
	case BLOCK_LIST:
	case BLOCK_FACTS:
		vec_for_each(item, &block->items) {
			print_text(printer, "- **", item->label, is_fact ? "**" : "**: ");
			print_text(printer, is_fact ? " " : "", item->text,
				   item == vec_last(&block->items) ? "\n\n" : "\n");
		}
		break;
	case BLOCK_SHARES:
		put_shares(&shares, block, SIZE_MAX, ", ");
		/* fallthrough */
	case BLOCK_LINE:
	case BLOCK_REMARK:
		print_text(printer, "**", block->title, "**");
		print_text(printer, " ", shares.len ? buf_str(&shares) : block->subtitle, "\n\n");
		break;
	case BLOCK_TABLE:
	case BLOCK_SIDEWAYS_TABLE:
	case BLOCK_OUTLINE:
		print_table(printer, block, is_folded && block->kind == BLOCK_TABLE);
		break;
	case BLOCK_MATRIX:
		grid_of_matrix(&grid, block, SIZE_MAX, printer->ascii);
		print_grid(printer, &grid);
		break;
	case BLOCK_VERDICT:
	case BLOCK_CHANGES:
	case BLOCK_LEGEND:
		vec_for_each(item, &block->items)
			print_text(printer, "", item->text, "\n\n");
		break;
	case BLOCK_BEHIND:
	case BLOCK_GRID:
		if (block->title)
			print_text(printer, "#### ", block->title, "\n\n");
		print_grid(printer, &block->grid);
		break;
	case BLOCK_NOTES:
		vec_for_each(note, &block->notes)
			print_text(printer, "> Note: ", note->message, "\n\n");
		break;
	}
}

static void print_document(struct printer *printer, struct document *document)
{
	vec_for_each(block, &document->blocks)
		print_block(printer, block, document->is_summary);
}

static void print_report(struct printer *printer, const struct report *report)
{
	AUTO_DOCUMENT struct document document = { .ascii = printer->ascii };

	document_of_report(&document, report);
	document.is_summary &= !report->view->query->all;
	print_document(printer, &document);
}

const struct format markdown_format = {
	.name = "markdown",
	.is_for_files = true,
	.print_report = print_report,
	.print_document = print_document,
};
