/* One HTML page, which needs no network and no script. */
#include "report/documents.h"
#include "report/format/format.h"
#include "report/format/html/block.h"
#include "report/format/html/page.h"
#include "report/format/html/run_dots.h"
#include "report/format/html/summary.h"

#define SIDES_IN_TITLE 3

static void begin_page(struct printer *printer, const struct document *document)
{
	const struct block *first = document->blocks.at;
	AUTO_BUF struct buf title = { 0 };

	for (size_t i = 0; i < MIN(document->sides.len, SIDES_IN_TITLE); i++)
		buf_printf(&title, "%s%s", i ? " vs " : "", document->sides.at[i]);
	if (document->sides.len > SIDES_IN_TITLE)
		buf_printf(&title, ", and %zu more", document->sides.len - SIDES_IN_TITLE);
	if (!title.len)
		buf_puts(&title, first->kind == BLOCK_HEADING ? first->title : "Repeated runs");
	page_begin(printer, document->command, buf_str(&title), first->subtitle);
}

/* Tables in a row share a section. The key to the dots follows the grids that are not details. */
static void print_document(struct printer *printer, struct document *document)
{
	bool has_key = false;

	begin_page(printer, document);
	/* A heading comes before any table, and the notes come last. */
	vec_for_each(block, &document->blocks) {
		if (block->table.kind && !block[-1].table.kind)
			html_printf(printer, "<section>\n");
		html_block(printer, block, SIZE_MAX);
		if (block->table.kind && !block[1].table.kind)
			section_end(printer);
		if (block->kind == BLOCK_GRID && block->items.len && !has_key &&
		    (block[1].kind != BLOCK_GRID || block[1].title)) {
			print_dots_key(printer, &document->sides);
			has_key = true;
		}
	}
	page_end(printer);
}

static void print_report(struct printer *printer, const struct report *report)
{
	AUTO_DOCUMENT struct document document = { "report", .ascii = printer->ascii,
						   .with_details = true };

	document_of_report(&document, report);
	if (!document.is_summary) {
		print_document(printer, &document);
		return;
	}
	begin_page(printer, &document);
	html_summary(printer, report, &document);
	page_end(printer);
}

const struct format html_format = {
	.name = "html",
	.is_for_files = true,
	.needs_timeline = true,
	.with_details = true,
	.print_report = print_report,
	.print_document = print_document,
};
