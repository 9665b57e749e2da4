#include "report/format/comparison/diff.h"

#include "report/format/comparison/bands.h"
#include "report/format/comparison/cells.h"
#include "report/format/comparison/settings.h"
#include "report/format/diff_summary.h"

#define LABEL_WIDTH 19
#define KEY_WIDTH 28
/* For a grid that has only the first side's values. */
#define NARROW_LABEL_WIDTH 8
#define NARROW_KEY_WIDTH 24

struct diff_layout {
	const struct comparison *comparison;
	bool ascii, is_narrow, is_repeated;
	bool cuts_names;
	bool numbers_sides; /* in place of their labels */
};

static void put_side_label(struct buf *out, const char *label, const struct diff_layout *layout)
{
	const size_t len = strlen(label);

	/* Paths differ at their ends. */
	if (layout->cuts_names && len > LABEL_WIDTH) {
		buf_puts(out, "...");
		for (label += len - (LABEL_WIDTH - strlen("...")); (*label & 0xc0) == 0x80;)
			label++;
	}
	text_put_safe(out, label, layout->ascii);
	if (layout->cuts_names)
		text_shorten(out, 0, LABEL_WIDTH);
}

/* Labels that are too wide, or alike once they are cut, give way to the sides' numbers. */
static bool needs_numbers(const struct diff_layout *layout)
{
	AUTO_BUF struct buf one = { 0 }, other = { 0 };

	vec_for_each(side, &layout->comparison->sides) {
		one.len = 0;
		put_side_label(&one, side->label, layout);
		if (layout->is_narrow && text_width(substr_of_buf(&one)) > NARROW_LABEL_WIDTH)
			return true;
		for (const struct compared_side *earlier = layout->comparison->sides.at;
		     earlier < side; earlier++) {
			other.len = 0;
			put_side_label(&other, earlier->label, layout);
			if (streq(buf_str(&one), buf_str(&other)) &&
			    !streq(side->label, earlier->label))
				return true;
		}
	}
	return false;
}

static void add_sides(struct document *document, const struct diff_layout *layout)
{
	vec_for_each(side, &layout->comparison->sides) {
		const struct run_summary *run = &side->runs.at[0];
		struct buf line = { 0 };

		if (layout->numbers_sides)
			buf_printf(&line, "[%zu] ", side->place + 1);
		buf_printf(&line, "%s: %zu run%s, ", side->label, side->runs.len,
			   plural(side->runs.len));
		if (run->version)
			buf_printf(&line, "schedstat %u, ", run->version);
		buf_printf(&line, "%u CPU%s", run->cpus, plural(run->cpus));
		if (document->with_details)
			put_origin(&line, run, side->label);
		document_add_item(document, BLOCK_FACTS, side->place ? "against" : "base")->text =
			buf_take(&line);
		*vec_add(&document->sides) = side->label;
	}
	document_add_settings(document, &layout->comparison->settings,
			      layout->comparison->sides.len, SIZE_MAX);
}

static void add_heads(struct block *block, const struct diff_layout *layout, struct band band)
{
	AUTO_BUF struct buf label = { 0 };

	grid_add_left(&block->grid, TEXT_BOLD, substr_of("MACHINE"));
	if (!layout->is_narrow)
		grid_add_left(&block->grid, TEXT_BOLD, substr_of("PER"));
	for (size_t i = 0; i < band.end; i = band_next(band, i)) {
		const struct compared_side *side = &layout->comparison->sides.at[i];

		label.len = 0;
		if (layout->numbers_sides)
			buf_printf(&label, "[%zu]", side->place + 1);
		else
			put_side_label(&label, side->label, layout);
		if (!i || !layout->is_narrow)
			grid_add(&block->grid, TEXT_BOLD, substr_of_buf(&label));
		if (i)
			grid_add_change_heads(&block->grid,
					      layout->is_narrow ? buf_str(&label) : "CHANGE",
					      layout->is_repeated);
	}
	block_end_row(block, NULL, NULL);
}

static void add_row(struct block *block, const struct diff_layout *layout,
		    const struct compared_row *row, struct band band)
{
	const struct comparison *comparison = layout->comparison;
	const char *rate = layout->is_narrow && row->field.is_rate ? "/s" : "";
	AUTO_BUF struct buf key = { 0 };

	buf_puts(&key, "  ");
	text_put_safe(&key, row->field.amount_key, layout->ascii);
	if (layout->cuts_names && !comparison->query->all && !comparison->query->fields)
		text_shorten(&key, 0,
			     layout->is_narrow ? NARROW_KEY_WIDTH - strlen(rate) : KEY_WIDTH);
	buf_puts(&key, rate);
	grid_add(&block->grid, TEXT_PLAIN, substr_of_buf(&key));
	if (!layout->is_narrow)
		grid_add(&block->grid, TEXT_DIM, substr_of(row->field.per));
	for (size_t i = 0; i < band.end; i = band_next(band, i)) {
		if (!i || !layout->is_narrow)
			grid_add_median(&block->grid, comparison, row, i, layout->ascii);
		if (i)
			grid_add_change(&block->grid, comparison, row, i, layout->is_repeated);
	}
	block_end_row(block, comparison, row);
}

static void fill_grid(struct block *block, struct band band, const void *context)
{
	const struct diff_layout *layout = context;
	AUTO_BUF struct buf name = { 0 };
	size_t section = TOTAL_SECTION;

	add_heads(block, layout, band);
	vec_for_each(row, &layout->comparison->shown) {
		if ((*row)->section != section) {
			section = (*row)->section;
			name.len = 0;
			level_put_name(&name, &layout->comparison->sections.at[section]);
			grid_add(&block->grid, TEXT_BOLD, substr_of_buf(&name));
			block_end_row(block, NULL, NULL);
		}
		add_row(block, layout, *row, band);
	}
}

static struct diff_layout choose_layout(const struct document *document,
					const struct comparison *comparison)
{
	struct diff_layout layout = { comparison, document->ascii, .cuts_names = document->width };

	vec_for_each(side, &comparison->sides)
		layout.is_repeated |= side->runs.len > 1;
	layout.numbers_sides = needs_numbers(&layout);
	if (document->width && comparison->sides.len > 2 &&
	    band_width((struct band){ 1, comparison->sides.len }, fill_grid, &layout) >
		    document->width) {
		layout.is_narrow = true;
		layout.numbers_sides = needs_numbers(&layout);
	}
	return layout;
}

void document_add_diff_grid(struct document *document, const struct comparison *comparison,
			    const char *title)
{
	const struct diff_layout layout = choose_layout(document, comparison);

	document_add_bands(document, comparison->sides.len, title, fill_grid, &layout);
}

void document_of_diff(struct document *document, const struct comparison *comparison)
{
	const struct diff_layout layout = choose_layout(document, comparison);
	struct buf summary = { 0 };

	put_diff_summary(&summary, comparison);
	document_add_item(document, BLOCK_CHANGES, "")->text = buf_take(&summary);
	add_sides(document, &layout);
	document_add_bands(document, comparison->sides.len, NULL, fill_grid, &layout);
	document_add_legend(
		document, layout.is_repeated, comparison->tested,
		layout.is_narrow
			? " There is room only for each side's change; --csv has its values."
			: "");
	document_add_all_notes(document, &comparison->notes);
}
