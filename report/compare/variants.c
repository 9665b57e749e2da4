#include "report/compare/variants.h"

#include "lib/map.h"

#define MOST_VARIANTS 32
#define LONGEST_VALUE_IN_LABEL 24

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return text ? hash_bytes(hash, text, strlen(text) + 1) : hash_bytes(hash, "\xff", 1);
}

static uint64_t hash_variant(const struct run_summary *run)
{
	return hash_bytes(HASH_START, &run->variant, sizeof(run->variant));
}

static uint64_t hash_cell(uint64_t hash, const struct bench_cell *cell)
{
	return hash_text(hash_text(hash_text(hash, cell->row), cell->column), cell->command);
}

/* Neither --set nor --setup can change these, so they count across all cells and failed runs. */
static bool is_of_boot(const char *name)
{
	return streq(name, "kernel") || streq(name, "kernel_build") || streq(name, "cmdline") ||
	       streq(name, "hostname");
}

/* True if runs that are alike so far have two values for it. One that is unknown may be either. */
static bool tells_runs_apart(const struct run_summaries *runs, const char *name)
{
	const bool of_boot = is_of_boot(name);
	AUTO_MAP struct map first_runs = { 0 };

	vec_for_each(run, runs) {
		const char *value = run_info_setting(&run->info, name);
		const uint64_t key =
			of_boot ? hash_variant(run) : hash_cell(hash_variant(run), &run->info.cell);
		const size_t first = map_get(&first_runs, key);

		if (!value || !(of_boot || run->succeeded))
			continue;
		if (!first)
			map_put(&first_runs, key, (size_t)(run - runs->at) + 1);
		else if (!streq(value, run_info_setting(&runs->at[first - 1].info, name)))
			return true;
	}
	return false;
}

/* A value that is empty or long gives way to its number. */
static void put_value_label(struct buf *out, const char *name, const char *value, size_t number)
{
	struct substr short_name = substr_of(name);

	if (!substr_skip(&short_name, "sched/features/"))
		substr_skip(&short_name, "sched/");
	if (!value)
		buf_printf(out, "%s unknown", short_name.at);
	else if (*value && streq(name, "kernel"))
		buf_puts(out, value);
	else if (*value && strlen(value) <= LONGEST_VALUE_IN_LABEL && !strchr(value, ' '))
		buf_printf(out, "%s=%s", short_name.at, value);
	else
		buf_printf(out, "%s %zu", short_name.at, number + 1);
}

static uint64_t hash_value(uint64_t hash, const struct run_summary *run, const char *name)
{
	return hash_text(hash, run_info_setting(&run->info, name));
}

/*
 * Numbers each run's value among those of its cell, in the order that they came. Gives a run of a
 * cell that has every value, or NULL.
 */
static const struct run_summary *number_within_cells(const struct run_summaries *runs,
						     const char *name, size_t *numbers)
{
	AUTO_MAP struct map all = { 0 }, counts = { 0 }, known = { 0 };
	const struct run_summary *fullest = NULL;
	size_t most = 0;

	vec_for_each(run, runs) {
		const uint64_t cell = hash_cell(HASH_START, &run->info.cell),
			       key = hash_value(cell, run, name);

		map_number(&all, hash_value(HASH_START, run, name));
		if (!map_get(&known, key)) {
			map_put(&counts, cell, map_get(&counts, cell) + 1);
			map_put(&known, key, map_get(&counts, cell));
		}
		numbers[run - runs->at] = map_get(&known, key) - 1;
		if (map_get(&counts, cell) > most) {
			most = map_get(&counts, cell);
			fullest = run;
		}
	}
	return most == all.len ? fullest : NULL;
}

/* The order is that of `leader`'s cell, or with NULL of all runs: bench shuffles the cells. */
static void number_across_cells(const struct run_summaries *runs, const char *name,
				const struct run_summary *leader, size_t *numbers)
{
	AUTO_MAP struct map values = { 0 };

	vec_for_each(run, runs)
		if (leader && bench_cells_agree(&run->info.cell, &leader->info.cell))
			map_number(&values, hash_value(HASH_START, run, name));
	vec_for_each(run, runs)
		numbers[run - runs->at] = map_number(&values, hash_value(HASH_START, run, name));
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

/* Closes the gaps between the variants' numbers, and gives how many there are. */
static size_t renumber(struct run_summaries *runs)
{
	AUTO_FREE size_t *sorted = xcalloc(runs->len, sizeof(*sorted));
	AUTO_MAP struct map numbers = { 0 };

	for (size_t i = 0; i < runs->len; i++)
		sorted[i] = runs->at[i].variant;
	qsort(sorted, runs->len, sizeof(*sorted), ascending);
	for (size_t i = 0; i < runs->len; i++)
		map_number(&numbers, sorted[i]);
	vec_for_each(run, runs)
		run->variant = map_number(&numbers, run->variant);
	return numbers.len;
}

/* Where --set or --setup gives each cell values of its own, a label can only number them. */
static size_t split_by(struct run_summaries *runs, const char *name)
{
	AUTO_FREE size_t *numbers = xcalloc(runs->len, sizeof(*numbers));
	const struct run_summary *leader =
		is_of_boot(name) ? NULL : number_within_cells(runs, name, numbers);
	const bool by_value = leader || is_of_boot(name);

	if (by_value)
		number_across_cells(runs, name, leader, numbers);
	vec_for_each(run, runs) {
		const size_t number = numbers[run - runs->at];

		run->variant = run->variant * runs->len + number;
		if (run->variant_label.len)
			buf_putc(&run->variant_label, ' ');
		put_value_label(&run->variant_label, name,
				by_value ? run_info_setting(&run->info, name) : "", number);
	}
	return renumber(runs);
}

/* The kernel comes first among the settings. What only follows from it adds nothing to a label. */
size_t runs_find_variants(struct run_summaries *runs)
{
	AUTO_MAP struct map seen = { 0 };
	size_t count = 1;

	vec_for_each(run, runs) {
		vec_for_each(setting, &run->info.settings) {
			const uint64_t key = hash_text(HASH_START, setting->name);

			if (!map_get(&seen, key) && tells_runs_apart(runs, setting->name))
				count = split_by(runs, setting->name);
			map_put(&seen, key, 1);
		}
	}
	return count;
}

static int refuse_kinds(const char *label, const struct run_summary *example, struct error *err)
{
	AUTO_BUF struct buf kind = { 0 };

	run_put_label(&kind, example);
	return error_set(err,
			 "%s has more than %d kinds of run, such as '%s', and unlike runs are not "
			 "pooled. --run N picks one, and 'diff A --vs B' pools them",
			 label, MOST_VARIANTS, buf_str(&kind));
}

int side_find_variants(struct compared_side *side, struct error *err)
{
	return runs_find_variants(&side->runs) > MOST_VARIANTS
		       ? refuse_kinds(side->label, side->runs.at, err)
		       : 0;
}

bool runs_are_alike(const struct run_summary *one, const struct run_summary *other)
{
	return one->variant == other->variant &&
	       bench_cells_agree(&one->info.cell, &other->info.cell);
}

void run_put_label(struct buf *out, const struct run_summary *run)
{
	const size_t start = out->len;

	bench_cell_put_label(out, &run->info.cell);
	buf_fill(out, ' ', out->len > start && run->variant_label.len);
	buf_add(out, run->variant_label.at, run->variant_label.len);
}

/* A side that is the only one needs no name besides what tells its parts apart. */
static void label_part(struct compared_side *part, const char *label, bool is_only_side)
{
	const struct bench_cell *cell = &part->runs.at[0].info.cell;
	AUTO_BUF struct buf own = { 0 };

	run_put_label(&own, part->runs.at);
	if (!own.len)
		buf_puts(&own, cell->command ? cell->command : "not of bench");
	part->label = is_only_side ? buf_take(&own) : xasprintf("%s (%s)", label, buf_str(&own));
	part->is_part = true;
}

static int split_side(struct compared_sides *parts, struct compared_side *side, bool is_only_side,
		      struct error *err)
{
	const size_t first = parts->len;

	runs_find_variants(&side->runs);
	vec_for_each(run, &side->runs) {
		size_t i = first;

		while (i < parts->len && !runs_are_alike(parts->at[i].runs.at, run))
			i++;
		if (i == first + MOST_VARIANTS)
			return refuse_kinds(side->label, run, err);
		if (i == parts->len)
			vec_add(parts)->place = i;
		*vec_add(&parts->at[i].runs) = *run;
		*run = (struct run_summary){ 0 };
	}
	if (parts->len == first + 1)
		parts->at[first].label = xstrdup(side->label);
	for (size_t i = first; parts->len > first + 1 && i < parts->len; i++)
		label_part(&parts->at[i], side->label, is_only_side);
	return 0;
}

int sides_split(struct compared_sides *sides, struct error *err)
{
	struct compared_sides parts = { 0 };
	int status = 0;

	for (size_t i = 0; status == 0 && i < sides->len; i++)
		status = split_side(&parts, &sides->at[i], sides->len == 1, err);
	compared_sides_free(sides);
	*sides = parts;
	return status;
}
