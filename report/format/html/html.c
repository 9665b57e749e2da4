/* One HTML page, which needs no network and no script. */
#include "report/documents.h"
#include "report/format/format.h"
#include "report/format/html/block.h"
#include "report/format/html/chart.h"
#include "report/format/html/page.h"
#include "report/format/html/run_dots.h"
#include "report/format/html/summary.h"
#include "report/tables/time_text.h"

#define SIDES_IN_TITLE 3

/* "2026-01-31 14:03:07 to 14:03:11 UTC" */
static void put_wall_span(struct buf *out, const struct window *window)
{
	AUTO_BUF struct buf start = { 0 }, end = { 0 };
	const size_t date_len = strlen("2026-01-31 ");

	put_date_and_time(&start, moment_of(window->from).clocks[CLOCK_KIND_WALL]);
	put_date_and_time(&end, moment_of(window->to).clocks[CLOCK_KIND_WALL]);
	buf_printf(out, "%s to %s UTC", buf_str(&start),
		   buf_str(&end) + (memcmp(start.at, end.at, date_len) ? 0 : date_len));
}

/* `view` is NULL for a comparison, which names its hosts and times with its sides. */
static void begin_page(struct printer *printer, const struct document *document,
		       const struct view *view)
{
	const struct block *first = document->blocks.at;
	AUTO_PRINTER struct printer style = { 0 };
	AUTO_BUF struct buf title = { 0 }, origin = { 0 };

	for (size_t i = 0; i < MIN(document->sides.len, SIDES_IN_TITLE); i++)
		buf_printf(&title, "%s%s", i ? " vs " : "", document->sides.at[i]);
	if (document->sides.len > SIDES_IN_TITLE)
		buf_printf(&title, ", and %zu more", document->sides.len - SIDES_IN_TITLE);
	if (view) {
		const struct run_info *info = view->account->info;

		buf_puts(&title, info->label);
		if (info->hostname)
			buf_printf(&origin, "Host %s", info->hostname);
		if (moment_of(view->window.from).clocks[CLOCK_KIND_WALL]) {
			buf_puts(&origin, origin.len ? ", " : "");
			put_wall_span(&origin, &view->window);
		}
	}
	print_width_rules(&style);
	page_begin(printer,
		   &(struct page_header){
			   document->command, title.len ? buf_str(&title) : "Repeated runs",
			   buf_str(&style.buf), origin.len ? buf_str(&origin) : NULL,
			   first->kind == BLOCK_HEADING ? first->title : NULL, first->subtitle });
}

/* Tables in a row share a section. The key to the dots follows the grids that are not details. */
static void print_blocks(struct printer *printer, struct document *document)
{
	bool has_key = false;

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
}

static void print_document(struct printer *printer, struct document *document)
{
	begin_page(printer, document, NULL);
	print_blocks(printer, document);
	page_end(printer);
}

static void print_report(struct printer *printer, const struct report *report)
{
	AUTO_DOCUMENT struct document document = { "report", .ascii = printer->ascii,
						   .with_details = true };

	document_of_report(&document, report);
	begin_page(printer, &document, report->view);
	if (document.is_summary)
		html_summary(printer, report, &document);
	else
		print_blocks(printer, &document);
	page_end(printer);
}

const struct format html_format = {
	.name = "html",
	.is_for_files = true,
	.needs_peaks = true,
	.with_details = true,
	.print_report = print_report,
	.print_document = print_document,
};
