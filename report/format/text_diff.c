#include "report/format/text_diff.h"

#include <math.h>

#include "lib/human.h"
#include "report/format/text_document.h"
#include "report/format/text_table.h"

#define LABEL_WIDTH 19
#define KEY_WIDTH 28

static void put_side_label(struct buf *out, const struct printer *printer, const char *label)
{
	const size_t start = out->len;
	const size_t len = strlen(label);

	/* Paths differ at their ends. */
	if (len > LABEL_WIDTH) {
		buf_puts(out, "...");
		for (label += len - (LABEL_WIDTH - strlen("...")); (*label & 0xc0) == 0x80;)
			label++;
	}
	text_put_safe(out, label, printer->ascii);
	text_shorten(out, start, LABEL_WIDTH);
}

/* Labels that are alike once they are cut give way to the sides' numbers. */
static bool labels_clash(const struct printer *printer, const struct comparison *comparison)
{
	AUTO_BUF struct buf one = { 0 }, other = { 0 };

	vec_for_each(side, &comparison->sides) {
		one.len = 0;
		put_side_label(&one, printer, side->label);
		for (const struct compared_side *earlier = comparison->sides.at; earlier < side;
		     earlier++) {
			other.len = 0;
			put_side_label(&other, printer, earlier->label);
			if (streq(buf_str(&one), buf_str(&other)) &&
			    !streq(side->label, earlier->label))
				return true;
		}
	}
	return false;
}

static void put_side_number(struct buf *out, const struct comparison *comparison,
			    const struct compared_side *side)
{
	buf_printf(out, "[%td]", side - comparison->sides.at + 1);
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

static void print_setting(struct printer *printer, const struct comparison *comparison,
			  const struct compared_setting *setting)
{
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
	print_wrapped(printer, TEXT_WARN, "differs  ", buf_str(&line));
}

static void print_sides(struct printer *printer, const struct comparison *comparison)
{
	AUTO_BUF struct buf line = { 0 };

	vec_for_each(side, &comparison->sides) {
		const struct run_summary *run = &side->runs.at[0];

		line.len = 0;
		if (labels_clash(printer, comparison)) {
			put_side_number(&line, comparison, side);
			buf_putc(&line, ' ');
		}
		buf_printf(&line, "%s: %zu run%s, schedstat %u, %u CPU%s", side->label,
			   side->runs.len, plural(side->runs.len), run->version, run->cpus,
			   plural(run->cpus));
		print_wrapped(printer, TEXT_BOLD,
			      side == comparison->sides.at ? "base     " : "against  ",
			      buf_str(&line));
	}
	vec_for_each(setting, &comparison->settings)
		print_setting(printer, comparison, setting);
}

static void add_heads(struct grid *grid, const struct printer *printer,
		      const struct comparison *comparison)
{
	AUTO_BUF struct buf label = { 0 };

	grid_add_left(grid, TEXT_BOLD, substr_of("MACHINE"));
	grid_add_left(grid, TEXT_BOLD, substr_of("PER"));
	vec_for_each(side, &comparison->sides) {
		label.len = 0;
		if (labels_clash(printer, comparison))
			put_side_number(&label, comparison, side);
		else
			put_side_label(&label, printer, side->label);
		grid_add(grid, TEXT_BOLD, substr_of_buf(&label));
		if (side != comparison->sides.at)
			grid_add(grid, TEXT_BOLD, substr_of("CHANGE"));
	}
	grid_end_row(grid);
}

static void add_result(struct grid *grid, const struct printer *printer,
		       const struct compared_row *row, size_t side, bool repeated)
{
	const struct side_result *result = &row->results[side];
	const double spread = value_number(result->spread_pct);
	const char *sign = printer->ascii ? "+-" : "±";
	struct cell_text value = value_text(row->field.unit, result->median, PRECISION_SHORT);

	/* The spread takes a fixed width, so that the medians line up. */
	if (!repeated)
		grid_add_value(grid, row->field.unit, result->median, PRECISION_SHORT);
	else if (isnan(spread))
		grid_printf(grid, TEXT_PLAIN, "%s %*s", value.text, printer->ascii ? 5 : 4, "");
	else
		grid_printf(grid, TEXT_PLAIN, "%s %s%s%.0f%%", value.text, spread < 9.5 ? " " : "",
			    sign, spread);
}

static void add_change(struct grid *grid, const struct comparison *comparison,
		       const struct compared_row *row, size_t side)
{
	const struct side_result *result = &row->results[side];
	const bool here = result->median.kind != VALUE_ABSENT;
	const char *mark = "";
	enum text_style style = TEXT_PLAIN;

	/* A ratio is absent whenever its denominator is zero, which is no news. */
	if (here != (row->results[0].median.kind != VALUE_ABSENT) &&
	    row->field.unit.kind != UNIT_PERCENT) {
		grid_printf(grid, TEXT_DIM, "%s only%s", here ? "this" : "base",
			    comparison->tested ? "  " : "");
		return;
	}
	if (result->verdict == VERDICT_HIGHER || result->verdict == VERDICT_LOWER) {
		mark = " *";
		style = result->verdict == VERDICT_HIGHER ? TEXT_UP : TEXT_DOWN;
	} else if (result->verdict == VERDICT_NOT_SHOWN) {
		grid_add(grid, TEXT_DIM, substr_of("~  "));
		return;
	} else if (comparison->tested) {
		mark = " ?";
	}
	grid_printf(grid, style, "%s%s", change_text(result->change).text,
		    change_text(result->change).text[0] ? mark : "");
}

static void add_row(struct grid *grid, const struct printer *printer,
		    const struct comparison *comparison, const struct compared_row *row)
{

	AUTO_BUF struct buf key = { 0 };

	buf_puts(&key, "  ");
	text_put_safe(&key, row->field.amount_key, printer->ascii);
	text_shorten(&key, 0,
		     comparison->query->all || comparison->query->fields ? SIZE_MAX : KEY_WIDTH);
	grid_add(grid, TEXT_PLAIN, substr_of_buf(&key));
	grid_add(grid, TEXT_DIM, substr_of(row->field.per));
	for (size_t i = 0; i < comparison->sides.len; i++) {
		add_result(grid, printer, row, i, comparison->sides.at[i].runs.len > 1);
		if (i)
			add_change(grid, comparison, row, i);
	}
	grid_end_row(grid);
}

/* Drops the blanks that line up the spreads and marks, where they end a line. */
static void print_trimmed(struct printer *printer, const struct grid *grid)
{
	AUTO_PRINTER struct printer lines = printer_like(printer);

	grid_print(&lines, grid, 0);
	for (struct substr rest = substr_of_buf(&lines.buf); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');

		while (substr_ends(line, " "))
			line.len--;
		buf_add(&printer->buf, line.at, line.len);
		print_newline(printer);
	}
}

void print_diff_text(struct printer *printer, const struct comparison *comparison)
{
	AUTO_GRID struct grid grid = { 0 };
	AUTO_BUF struct buf text = { 0 };
	size_t section = TOTAL_SECTION;
	bool repeated = false;

	print_sides(printer, comparison);
	add_heads(&grid, printer, comparison);
	vec_for_each(row, &comparison->shown) {
		if ((*row)->section != section) {
			section = (*row)->section;
			text.len = 0;
			level_put_name(&text, &comparison->sections.at[section]);
			grid_add(&grid, TEXT_BOLD, substr_of_buf(&text));
			grid_end_row(&grid);
		}
		add_row(&grid, printer, comparison, *row);
	}
	print_newline(printer);
	print_trimmed(printer, &grid);

	text.len = 0;
	vec_for_each(side, &comparison->sides)
		repeated |= side->runs.len > 1;
	if (repeated)
		buf_puts(&text, "Medians, with the median deviation.");
	if (comparison->tested)
		buf_puts(&text, " * is a change that noise does not explain, ~ is within noise, "
				"and ? was not tested.");
	if (text.len) {
		print_newline(printer);
		print_wrapped(printer, TEXT_PLAIN, "", buf_str(&text));
	}
	print_all_notes(printer, &comparison->notes);
}
