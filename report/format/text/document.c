#include "report/format/text/document.h"

#include "lib/shell.h"
#include "report/format/text/table.h"

/* For a summary. */
#define PAGE_LINES 60
#define MOST_FINDINGS 3
#define FINDING_LINES 24
#define COMMAND_LINES 8
#define MOST_LEVELS 8
#define NOTE_LINES 11
#define SIDEWAYS_LINES 9
#define FEWEST_NOTE_LINES 2

#define LABEL_WIDTH 9

static void print_heading(struct printer *printer, const struct block *block)
{
	print_clipped(printer, TEXT_BOLD, block->title, PAGE_WIDTH);
	if (block->subtitle)
		print_clipped(printer, TEXT_DIM, block->subtitle, PAGE_WIDTH);
}

/* The code goes at the right of the last line, or of a line of its own. */
static void print_finding(struct printer *printer, const struct block_item *finding)
{
	AUTO_FREE char *code = xasprintf("[%s]", finding->label);
	AUTO_PRINTER struct printer lines = printer_like(printer);
	const char *last;
	size_t used;

	print_wrapped(&lines, finding->is_warning ? TEXT_WARN : TEXT_DIM,
		      finding->is_warning ? "! " : "- ", finding->text);
	buf_add(&printer->buf, lines.buf.at, --lines.buf.len);
	last = strrchr(buf_str(&lines.buf), '\n');
	used = last ? text_width(substr_of(last + 1)) : PAGE_WIDTH;
	if (used + GRID_GAP + strlen(code) >= PAGE_WIDTH) {
		print_newline(printer);
		used = 0;
	}
	buf_fill(&printer->buf, ' ', PAGE_WIDTH - 1 - used - strlen(code));
	print_styled(printer, TEXT_DIM, substr_of(code));
	print_newline(printer);
}

/* A part of a remedy may do harm or nothing, so one that does not fit is left out whole. */
static void print_commands(struct printer *printer, const struct block_item *finding, bool fitted)
{
	static const char lead[] = "  Try: ";
	AUTO_PRINTER struct printer lines = printer_like(printer);

	for (size_t i = 0; i < finding->nr_commands; i++) {
		buf_printf(&lines.buf, "%*s", (int)strlen(lead), i ? "" : lead);
		shell_put_folded(&lines.buf, finding->commands[i], strlen(lead), PAGE_WIDTH);
		print_newline(&lines);
	}
	if (fitted && printer_lines(&lines) > COMMAND_LINES)
		buf_puts(&printer->buf, "  --all shows the commands for that.\n");
	else
		print_bytes(printer, substr_of_buf(&lines.buf));
}

static bool repeats_commands(const struct block *block, const struct block_item *finding)
{
	for (const struct block_item *other = block->items.at; other < finding; other++) {
		size_t same = 0;

		while (same < MIN(other->nr_commands, finding->nr_commands) &&
		       streq(other->commands[same], finding->commands[same]))
			same++;
		if (same && same == finding->nr_commands)
			return true;
	}
	return false;
}

static void print_findings(struct printer *printer, const struct block *block, bool fitted)
{
	AUTO_PRINTER struct printer lines = printer_like(printer);

	for (size_t i = 0; i < block->items.len; i++) {
		const size_t before = lines.buf.len;

		print_newline(&lines);
		print_finding(&lines, &block->items.at[i]);
		if (repeats_commands(block, &block->items.at[i]))
			buf_puts(&lines.buf, "  A command above does that.\n");
		else
			print_commands(&lines, &block->items.at[i], fitted);
		if (fitted && i && (i == MOST_FINDINGS || printer_lines(&lines) > FINDING_LINES)) {
			lines.buf.len = before;
			buf_printf(&lines.buf, "  %zu more; --all shows every finding.\n",
				   block->items.len - i);
			break;
		}
	}
	print_bytes(printer, substr_of_buf(&lines.buf));
}

static void print_list(struct printer *printer, const struct block *block)
{
	print_clipped(printer, TEXT_BOLD, block->title, PAGE_WIDTH);
	vec_for_each(item, &block->items)
		print_wrapped(printer, TEXT_PLAIN, "- ", item->text);
}

static void print_matrix(struct printer *printer, const struct block *block)
{
	AUTO_GRID struct grid grid = { 0 };

	grid_of_matrix(&grid, block, MOST_LEVELS, printer->ascii);
	print_newline(printer);
	grid_print(printer, &grid, PAGE_WIDTH);
	if (block->items.len > MOST_LEVELS)
		buf_printf(&printer->buf, "%zu more levels; --by level shows them all.\n",
			   block->items.len - MOST_LEVELS);
}

static void print_shares(struct printer *printer, const struct block *block)
{
	AUTO_FREE char *lead = xasprintf("%s ", block->title);
	AUTO_BUF struct buf line = { 0 };

	put_shares(&line, block, MOST_LEVELS, "  ");
	print_newline(printer);
	print_wrapped(printer, TEXT_BOLD, lead, buf_str(&line));
}

/* Prints as many as fit in so many lines, and says how many are left. */
static void print_notes(struct printer *printer, const struct notes *notes, size_t lines)
{
	AUTO_PRINTER struct printer fitting = printer_like(printer);

	vec_for_each(note, notes) {
		const size_t before = fitting.buf.len,
			     left = notes->len - (size_t)(note - notes->at);

		if (!before)
			print_newline(printer);
		print_wrapped(&fitting, TEXT_WARN, "note: ", note->message);
		if (lines != ANY_LINES && printer_lines(&fitting) + 1 + (left > 1) > lines) {
			fitting.buf.len = before;
			print_styled(&fitting, TEXT_WARN, substr_of("note: "));
			buf_printf(&fitting.buf, "%zu more; --all shows every note.\n", left);
			break;
		}
	}
	print_bytes(printer, substr_of_buf(&fitting.buf));
}

static void print_paragraphs(struct printer *printer, const struct block *block)
{
	vec_for_each(item, &block->items) {
		AUTO_FREE char *lead =
			xasprintf("%-*s", *item->label ? LABEL_WIDTH : 0, item->label);

		print_wrapped(printer, item->is_warning ? TEXT_WARN : TEXT_BOLD, lead, item->text);
	}
}

/* Drops the blanks that line up the spreads and marks, where they end a line. */
static void print_grid(struct printer *printer, const struct block *block)
{
	AUTO_PRINTER struct printer lines = printer_like(printer);

	if (block->title)
		print_clipped(printer, TEXT_BOLD, block->title, PAGE_WIDTH);
	grid_print(&lines, &block->grid, 0);
	for (struct substr rest = substr_of_buf(&lines.buf); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');

		while (substr_ends(line, " "))
			line.len--;
		buf_add(&printer->buf, line.at, line.len);
		print_newline(printer);
	}
}

/* `lines` is the room that is left for it, or ANY_LINES. */
static void print_block(struct printer *printer, struct block *block, size_t lines)
{
	const bool fitted = lines != ANY_LINES;

	switch (block->kind) {
	case BLOCK_HEADING:
		print_heading(printer, block);
		break;
	case BLOCK_FINDINGS:
		print_findings(printer, block, fitted);
		break;
	case BLOCK_VERDICT:
		print_newline(printer);
		print_paragraphs(printer, block);
		break;
	case BLOCK_BEHIND:
		print_newline(printer);
		grid_print(printer, &block->grid, PAGE_WIDTH);
		break;
	case BLOCK_LINE:
	case BLOCK_REMARK:
		print_newline(printer);
		print_wrapped(printer, TEXT_BOLD, block->title, block->subtitle);
		break;
	case BLOCK_LIST:
		print_list(printer, block);
		break;
	case BLOCK_TABLE:
		print_table(printer, block, lines);
		break;
	case BLOCK_SIDEWAYS_TABLE:
		print_sideways_table(printer, block, fitted ? SIDEWAYS_LINES : lines);
		break;
	case BLOCK_OUTLINE:
		print_outline(printer, block);
		break;
	case BLOCK_MATRIX:
		print_matrix(printer, block);
		break;
	case BLOCK_SHARES:
		print_shares(printer, block);
		break;
	case BLOCK_CHANGES:
	case BLOCK_LEGEND:
	case BLOCK_FACTS:
		print_paragraphs(printer, block);
		break;
	case BLOCK_GRID:
		print_grid(printer, block);
		break;
	case BLOCK_NOTES:
		print_notes(printer, &block->notes,
			    fitted ? MIN(MAX(lines, FEWEST_NOTE_LINES), NOTE_LINES) : lines);
		break;
	}
}

/* The others start with one. */
static bool lacks_blank_line(enum block_kind kind)
{
	return kind == BLOCK_HEADING || kind == BLOCK_LIST || kind == BLOCK_CHANGES ||
	       kind == BLOCK_FACTS || kind == BLOCK_GRID || kind == BLOCK_LEGEND;
}

/*
 * A summary has one table, which gets the lines that the other blocks leave. The blocks of the
 * topics in `skipped`, as bits, are left out.
 */
static void print_page(struct printer *printer, struct document *document, unsigned skipped)
{
	AUTO_PRINTER struct printer above = printer_like(printer), below = printer_like(printer);
	struct block *table = NULL;
	size_t spare = PAGE_LINES - FEWEST_TABLE_LINES;

	vec_for_each(block, &document->blocks) {
		struct printer *part = table ? &below : &above;

		table = block->kind == BLOCK_TABLE ? block : table;
		if (block == table || skipped >> block->topic & 1)
			continue;
		if (block != document->blocks.at && lacks_blank_line(block->kind))
			print_newline(part);
		print_block(part, block, spare);
		spare = PAGE_LINES - FEWEST_TABLE_LINES;
		spare -= MIN(printer_lines(&above) + printer_lines(&below), spare);
	}
	print_bytes(printer, substr_of_buf(&above.buf));
	if (table)
		print_block(printer, table, FEWEST_TABLE_LINES + spare);
	print_bytes(printer, substr_of_buf(&below.buf));
}

/* Where the findings leave no room, the details go: each has a table of its own under --by. */
static void print_summary(struct printer *printer, struct document *document)
{
	static const enum topic details[] = { TOPIC_MOVES, TOPIC_WAITS, TOPIC_BALANCER };
	unsigned skipped = 0;

	for (size_t i = 0;; i++) {
		AUTO_PRINTER struct printer page = printer_like(printer);

		print_page(&page, document, skipped);
		if (printer_lines(&page) <= PAGE_LINES || i == ARRAY_SIZE(details)) {
			print_bytes(printer, substr_of_buf(&page.buf));
			return;
		}
		skipped |= 1U << details[i];
	}
}

void print_document(struct printer *printer, struct document *document)
{
	if (document->is_summary) {
		print_summary(printer, document);
		return;
	}
	vec_for_each(block, &document->blocks) {
		if (block != document->blocks.at && lacks_blank_line(block->kind))
			print_newline(printer);
		print_block(printer, block, ANY_LINES);
	}
}
