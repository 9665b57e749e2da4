#include "report/compare/bench_layout.h"

#include "report/compare/variants.h"

#define MOST_CELLS 1000

static bool is_of_bench(const struct run_summary *run)
{
	return run->info.cell.column;
}

static bool has_several_commands(const struct compared_side *input)
{
	const char *last = NULL;

	vec_for_each(run, &input->runs) {
		if (is_of_bench(run) && last && !streq(last, run->info.cell.command))
			return true;
		last = is_of_bench(run) ? run->info.cell.command : last;
	}
	return false;
}

/* Inputs of one command, with no --set or --param, are compared as those of `record` are. */
bool inputs_suit_bench_table(const struct compared_sides *inputs)
{
	bool has_labels = inputs->len == 1;

	vec_for_each(input, inputs) {
		bool has_runs = false;

		vec_for_each(run, &input->runs) {
			has_runs |= is_of_bench(run);
			has_labels |=
				is_of_bench(run) && (*run->info.cell.row || *run->info.cell.column);
		}
		if (!has_runs)
			return false;
		has_labels |= has_several_commands(input);
	}
	return has_labels;
}

/* True if two inputs have the same values of --set, which are then compared with each other. */
static bool share_settings(const struct compared_sides *inputs)
{
	AUTO_MAP struct map first_inputs = { 0 };
	bool is_shared = false;

	vec_for_each(input, inputs) {
		const size_t number = (size_t)(input - inputs->at) + 1;

		vec_for_each(run, &input->runs) {
			const char *label = is_of_bench(run) ? run->info.cell.column : "";
			const uint64_t key = hash_bytes(HASH_START, label, strlen(label));

			if (!map_get(&first_inputs, key))
				map_put(&first_inputs, key, number);
			is_shared |= *label && map_get(&first_inputs, key) != number;
		}
	}
	return is_shared;
}

/* Takes over the text. Gives the label's `id`. */
static size_t add_label(struct bench_labels *labels, struct bench_label label)
{
	vec_for_each(known, labels) {
		if (known->ranks[0] == label.ranks[0] && streq(known->text, label.text)) {
			free(label.text);
			return known->id;
		}
	}
	label.id = labels->len;
	*vec_add(labels) = label;
	return label.id;
}

static void put_word(struct buf *out, struct substr word)
{
	buf_fill(out, ' ', out->len && word.len);
	buf_add(out, word.at, word.len);
}

static size_t number_command(struct bench_layout *layout, const char *command)
{
	size_t i = 0;

	while (i < layout->commands.len && !streq(layout->commands.at[i], command))
		i++;
	if (i == layout->commands.len)
		*vec_add(&layout->commands) = xstrdup(command);
	return i;
}

static size_t add_row(struct bench_layout *layout, const struct bench_cell *cell, bool by_command)
{
	const size_t command = by_command ? number_command(layout, cell->command) : 0;
	struct buf text = { 0 };

	if (by_command)
		buf_printf(&text, "[%zu]", command + 1);
	put_word(&text, substr_of(cell->row));
	if (layout->has_settings_in_rows)
		put_word(&text, substr_of(cell->column));
	return add_label(
		&layout->rows,
		(struct bench_label){ buf_take(&text),
				      { command, map_number(&layout->batches, cell->batch),
					cell->row_place,
					layout->has_settings_in_rows ? cell->column_place : 0 } });
}

static size_t add_column(struct bench_layout *layout, const struct compared_sides *inputs,
			 size_t input, const struct run_summary *run, bool pools)
{
	const bool has_setting = !layout->has_settings_in_rows && !pools;
	struct buf text = { 0 };

	if (inputs->len > 1)
		buf_puts(&text, inputs->at[input].label);
	put_word(&text, substr_of_buf(&run->variant_label));
	if (has_setting)
		put_word(&text, substr_of(run->info.cell.column));
	return add_label(&layout->columns,
			 (struct bench_label){ buf_take(&text),
					       { input, run->variant,
						 map_number(&layout->batches, run->info.cell.batch),
						 has_setting ? run->info.cell.column_place : 0 } });
}

static int by_rank(const void *left, const void *right)
{
	const struct bench_label *a = left, *b = right;

	for (size_t i = 0; i < ARRAY_SIZE(a->ranks); i++)
		if (a->ranks[i] != b->ranks[i])
			return COMPARE(a->ranks[i], b->ranks[i]);
	return COMPARE(a->id, b->id);
}

static void leave_out_other_runs(struct bench_layout *layout, struct run_summaries *runs)
{
	size_t kept = 0;

	vec_for_each(run, runs) {
		if (is_of_bench(run))
			runs->at[kept++] = *run;
		else
			run_summary_free(run);
	}
	layout->other_runs += runs->len - kept;
	runs->len = kept;
}

/* The order of the words does not change it. */
static uint64_t hash_of_label(const char *label)
{
	uint64_t sum = 0;

	for (struct substr rest = substr_of(label), word; (word = substr_word(&rest)).len;) {
		const uint64_t hash = hash_bytes(HASH_START, word.at, word.len);

		/* Hashed once, "a=1 b=2" and "a=2 b=1" could have the same sum. */
		sum += hash_bytes(hash, &hash, sizeof(hash));
	}
	return sum;
}

/* "b=2 a=1" becomes "a=1 b=2" if that came first. */
static void respell(char **label, struct map *numbers, struct strings *spellings)
{
	const char **first = vec_by_key(spellings, numbers, hash_of_label(*label));

	if (*first) {
		free(*label);
		*label = xstrdup(*first);
	} else {
		*first = *label;
	}
}

static void respell_labels(struct compared_sides *inputs)
{
	AUTO_MAP struct map numbers = { 0 };
	struct strings spellings = { 0 };

	vec_for_each(input, inputs) {
		vec_for_each(run, &input->runs) {
			if (is_of_bench(run) && run->info.cell.has_plain_values) {
				respell(&run->info.cell.row, &numbers, &spellings);
				respell(&run->info.cell.column, &numbers, &spellings);
			}
		}
	}
	vec_free(&spellings);
}

int bench_layout_make(struct bench_layout *layout, struct compared_sides *inputs, bool pools,
		      struct error *err)
{
	bool by_command = false;

	respell_labels(inputs);
	*layout = (struct bench_layout){ .has_settings_in_rows = share_settings(inputs) };
	vec_for_each(input, inputs) {
		leave_out_other_runs(layout, &input->runs);
		by_command |= has_several_commands(input);
		if (!pools && side_find_variants(input, err) < 0)
			return -1;
	}
	for (size_t input = 0; input < inputs->len; input++) {
		vec_for_each(run, &inputs->at[input].runs) {
			*vec_add(&layout->runs) = (struct placed_run){
				run, add_row(layout, &run->info.cell, by_command),
				add_column(layout, inputs, input, run, pools)
			};
			if (layout->rows.len * layout->columns.len > MOST_CELLS)
				return error_set(err, "%s makes more than %d combinations",
						 inputs->at[input].label, MOST_CELLS);
		}
	}
	vec_sort(&layout->rows, by_rank);
	vec_sort(&layout->columns, by_rank);
	return 0;
}

static void labels_free(struct bench_labels *labels)
{
	vec_for_each(label, labels)
		free(label->text);
	vec_free(labels);
}

void bench_layout_free(struct bench_layout *layout)
{
	labels_free(&layout->rows);
	labels_free(&layout->columns);
	vec_for_each(command, &layout->commands)
		free(*command);
	vec_free(&layout->commands);
	vec_free(&layout->runs);
	map_free(&layout->batches);
}
