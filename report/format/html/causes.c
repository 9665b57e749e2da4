#include "report/format/html/causes.h"

#include "report/format/html/chart.h"
#include "report/format/html/page.h"
#include "report/format/html/scales.h"
#include "report/verdict_blocks.h"

#define BAR_HEIGHT 28
#define ROW_BAR_HEIGHT 12

static struct human class_of(enum wait_cause cause)
{
	return (struct human){ { 'c', (char)('0' + cause) } };
}

static int largest_first(const void *left, const void *right)
{
	const struct cause_share *a = left, *b = right;

	return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a->cause, b->cause);
}

void print_cause_bar(struct printer *printer, const struct breakdown *waiting)
{
	const struct chart chart = { printer, 0, BAR_HEIGHT };
	struct cause_share parts[NR_CAUSES];
	AUTO_PRINTER struct printer legend = printer_like(printer);
	double x = 0;

	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++)
		parts[cause] = (struct cause_share){ cause, (double)waiting->causes[cause] /
								    (double)waiting->wait_ns };
	qsort(parts, NR_CAUSES, sizeof(*parts), largest_first);
	chart_begin(&chart, "The waiting by cause. The legend below has its numbers.");
	for (const struct cause_share *part = parts; part < parts + NR_CAUSES && part->share > 0;
	     part++) {
		AUTO_FREE char *words = xasprintf(
				       "%s %s%s (%s)", wait_cause_names[part->cause],
				       breakdown_mark(waiting),
				       human_time((double)waiting->causes[part->cause]).text,
				       human_percent(100 * part->share).text),
			       *class = xasprintf("%s gap", class_of(part->cause).text);

		chart_box(&chart, x, 0, part->share, BAR_HEIGHT, class, words);
		print_key(&legend, class_of(part->cause).text, words);
		x += part->share;
	}
	chart_end(&chart);
	html_printf(printer, "<p class=\"legend\">%s</p>\n", buf_str(&legend.buf));
}

void print_behind(struct printer *printer, const struct block *block)
{
	const struct chart chart = { printer, 0, ROW_BAR_HEIGHT };

	html_printf(printer, "<table class=\"behind\">\n<thead><tr>");
	html_cells(printer, &block->grid, 0, true);
	html_printf(printer, "<th></th></tr></thead>\n<tbody>\n");
	for (size_t i = 0; i < block->parts.len; i++) {
		html_printf(printer, "<tr>");
		html_cells(printer, &block->grid, i + 1, false);
		html_printf(printer, "<td>");
		chart_begin(&chart, "Its share");
		chart_box(&chart, 0, 0, block->parts.at[i].share, ROW_BAR_HEIGHT,
			  class_of(block->parts.at[i].cause).text, NULL);
		chart_end(&chart);
		html_printf(printer, "</td></tr>\n");
	}
	html_printf(printer, "</tbody></table>\n");
}
