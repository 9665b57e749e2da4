#include "report/format/comparison/diff.h"

#include "report/format/comparison/cells.h"
#include "report/format/diff_summary.h"
#include "report/format/printer.h"

#define LABEL_WIDTH 19
#define KEY_WIDTH 28
/* With these, seven sides fit in 100 columns. */
#define NARROW_LABEL_WIDTH 8
#define NARROW_KEY_WIDTH 24

struct diff_layout {
	const struct comparison *comparison;
	bool ascii, is_narrow;
	bool numbers_sides; /* in place of their labels */
};

static void put_side_label(struct buf *out, const char *label, bool ascii)
{
	const size_t len = strlen(label);

	/* Paths differ at their ends. */
	if (len > LABEL_WIDTH) {
		buf_puts(out, "...");
		for (label += len - (LABEL_WIDTH - strlen("...")); (*label & 0xc0) == 0x80;)
			label++;
	}
	text_put_safe(out, label, ascii);
	text_shorten(out, 0, LABEL_WIDTH);
}

/* Labels that are too wide, or alike once they are cut, give way to the sides' numbers. */
static bool needs_numbers(const struct diff_layout *layout)
{
	AUTO_BUF struct buf one = { 0 }, other = { 0 };

	vec_for_each(side, &layout->comparison->sides) {
		one.len = 0;
		put_side_label(&one, side->label, layout->ascii);
		if (layout->is_narrow && text_width(substr_of_buf(&one)) > NARROW_LABEL_WIDTH)
			return true;
		for (const struct compared_side *earlier = layout->comparison->sides.at;
		     earlier < side; earlier++) {
			other.len = 0;
			put_side_label(&other, earlier->label, layout->ascii);
			if (streq(buf_str(&one), buf_str(&other)) &&
			    !streq(side->label, earlier->label))
				return true;
		}
	}
	return false;
}

static bool has_word(const char *text, struct substr word)
{
	for (struct substr rest = substr_of(text), other; (other = substr_word(&rest)).len;)
		if (other.len == word.len && !memcmp(other.at, word.at, word.len))
			return true;
	return false;
}

/* Kernel command lines are long and mostly the same, so only what is not shared is shown. */
static void put_own_words(struct buf *out, const struct compared_setting *setting, size_t side,
			  size_t sides)
{
	for (struct substr rest = substr_of(setting->values[side]), word;
	     (word = substr_word(&rest)).len;) {
		bool shared = true;

		for (size_t i = 0; i < sides; i++)
			shared &= !setting->values[i] || has_word(setting->values[i], word);
		if (!shared)
			buf_printf(out, "%s%.*s", out->len ? " " : "", (int)word.len, word.at);
	}
	buf_puts(out, out->len ? "" : "(nothing more)");
}

static void add_setting(struct document *document, const struct comparison *comparison,
			const struct compared_setting *setting)
{
	struct block_item *fact = document_add_item(document, BLOCK_FACTS, "differs");
	AUTO_BUF struct buf line = { 0 }, value = { 0 };

	buf_printf(&line, "%s:", setting->name);
	for (size_t i = 0; i < comparison->sides.len; i++) {
		value.len = 0;
		if (setting->values[i] && streq(setting->name, "cmdline"))
			put_own_words(&value, setting, i, comparison->sides.len);
		else
			buf_puts(&value, setting->values[i] ? setting->values[i] : "unknown");
		text_shorten(&value, 0, 2 * (size_t)PAGE_WIDTH);
		buf_printf(&line, "%s %s", i ? " ->" : "", buf_str(&value));
	}
	fact->text = buf_take(&line);
	fact->is_warning = true;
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
		document_add_item(document, BLOCK_FACTS, side->place ? "against" : "base")->text =
			buf_take(&line);
		*vec_add(&document->sides) = side->label;
	}
	vec_for_each(setting, &layout->comparison->settings)
		add_setting(document, layout->comparison, setting);
}

static void add_heads(struct block *block, const struct diff_layout *layout)
{
	AUTO_BUF struct buf label = { 0 };

	grid_add_left(&block->grid, TEXT_BOLD, substr_of("MACHINE"));
	if (!layout->is_narrow)
		grid_add_left(&block->grid, TEXT_BOLD, substr_of("PER"));
	vec_for_each(side, &layout->comparison->sides) {
		label.len = 0;
		if (layout->numbers_sides)
			buf_printf(&label, "[%zu]", side->place + 1);
		else
			put_side_label(&label, side->label, layout->ascii);
		grid_add(&block->grid, TEXT_BOLD, substr_of_buf(&label));
		if (side != layout->comparison->sides.at && !layout->is_narrow)
			grid_add(&block->grid, TEXT_BOLD, substr_of("CHANGE"));
	}
	block_end_row(block, NULL, NULL);
}

static void add_row(struct block *block, const struct diff_layout *layout,
		    const struct compared_row *row)
{
	const struct comparison *comparison = layout->comparison;
	const char *rate = layout->is_narrow && row->field.is_rate ? "/s" : "";
	AUTO_BUF struct buf key = { 0 };

	buf_puts(&key, "  ");
	text_put_safe(&key, row->field.amount_key, layout->ascii);
	if (!comparison->query->all && !comparison->query->fields)
		text_shorten(&key, 0,
			     layout->is_narrow ? NARROW_KEY_WIDTH - strlen(rate) : KEY_WIDTH);
	buf_puts(&key, rate);
	grid_add(&block->grid, TEXT_PLAIN, substr_of_buf(&key));
	if (!layout->is_narrow)
		grid_add(&block->grid, TEXT_DIM, substr_of(row->field.per));
	for (size_t i = 0; i < comparison->sides.len; i++) {
		if (!i || !layout->is_narrow)
			grid_add_median(&block->grid, comparison, row, i, layout->ascii);
		if (i)
			grid_add_change(&block->grid, comparison, row, i);
	}
	block_end_row(block, comparison, row);
}

static struct block *add_grid(struct document *document, const struct diff_layout *layout)
{
	struct block *block = document_add(document, BLOCK_GRID);
	AUTO_BUF struct buf name = { 0 };
	size_t section = TOTAL_SECTION;

	add_heads(block, layout);
	vec_for_each(row, &layout->comparison->shown) {
		if ((*row)->section != section) {
			section = (*row)->section;
			name.len = 0;
			level_put_name(&name, &layout->comparison->sections.at[section]);
			grid_add(&block->grid, TEXT_BOLD, substr_of_buf(&name));
			block_end_row(block, NULL, NULL);
		}
		add_row(block, layout, *row);
	}
	return block;
}

static struct diff_layout choose_layout(const struct document *document,
					const struct comparison *comparison)
{
	struct diff_layout layout = { comparison, document->ascii };
	AUTO_DOCUMENT struct document trial = { 0 };

	layout.numbers_sides = needs_numbers(&layout);
	if (document->width && comparison->sides.len > 2 &&
	    grid_width(&add_grid(&trial, &layout)->grid) > document->width) {
		layout.is_narrow = true;
		layout.numbers_sides = needs_numbers(&layout);
	}
	return layout;
}

struct block *document_add_diff_grid(struct document *document, const struct comparison *comparison)
{
	const struct diff_layout layout = choose_layout(document, comparison);

	return add_grid(document, &layout);
}

void document_of_diff(struct document *document, const struct comparison *comparison)
{
	const struct diff_layout layout = choose_layout(document, comparison);
	struct buf summary = { 0 };
	bool is_repeated = false;

	put_diff_summary(&summary, comparison);
	document_add_item(document, BLOCK_CHANGES, "")->text = buf_take(&summary);
	add_sides(document, &layout);
	add_grid(document, &layout);
	vec_for_each(side, &comparison->sides)
		is_repeated |= side->runs.len > 1;
	document_add_legend(
		document, is_repeated, comparison->tested,
		layout.is_narrow
			? " There is room only for each side's change; --csv has its values."
			: "");
	document_add_all_notes(document, &comparison->notes);
}
