#include "report/format/html/heat_cells.h"

#include <math.h>

#include "report/format/html/page.h"
#include "report/sources/schedstat/book.h"
#include "report/tables/time_text.h"
#include "report/verdict_blocks.h"

/* With the cells and the tables, these keep a page of 512 CPUs under 5 MB. */
#define MOST_DETAILS 2500
#define MOST_DETAIL_BYTES 1200000
#define HOURS_FOR_DATES UINT64_C(12)
#define MOST_NAMED 4
/* Of a list's sum. */
#define LEAST_NAMED_SHARE 0.02
#define LEAST_EXACT_SCALE 0.999

/* Of one CPU in one interval. */
struct occupants {
	struct party_tally ran, waited, behind, quotas;
	double unnamed_ran_ns, unnamed_waited_ns;
	double causes[NR_CAUSES]; /* of the waiting that has no holder */
};

struct candidate {
	struct heat_cell *cell;
	enum peak_kind kind;
	bool is_shaded, leads; /* it is the worst of its row or its column */
	size_t number;	       /* of its detail, from 0 */
};

struct candidates {
	struct candidate *at;
	size_t len, cap;
};

struct cell_text heat_value_text(const struct heat_cells *cells, const struct peak *peak,
				 enum peak_kind kind)
{
	const bool is_of_threads =
		cells->scales[kind] == &ran_scale && schedstat_state(cells->view->account)->absent;

	return marked_text(cells->scales[kind]->unit, peak->values[kind], is_of_threads);
}

bool needs_dates(const struct view *view)
{
	return shown_clock(view) == CLOCK_KIND_WALL &&
	       window_cell(&view->window, CELL_ELAPSED) >= HOURS_FOR_DATES * 3600 * NS_PER_SECOND;
}

void put_stretch(struct buf *out, const struct view *view, const struct moment *start,
		 const struct moment *end)
{
	put_offset(out, view->account, start);
	buf_puts(out, " to ");
	put_offset(out, view->account, end);
	if (!shown_clock(view))
		return;
	buf_puts(out, " (");
	if (needs_dates(view)) {
		put_date(out, start->clocks[CLOCK_KIND_WALL]);
		buf_putc(out, ' ');
	}
	put_clock_time(out, shown_clock(view), start);
	buf_printf(out, " %s)", clock_label(shown_clock(view)));
}

static double rank_of(const struct heat_cell *cell, enum peak_kind kind)
{
	return cell->peak.values[kind].kind == VALUE_ABSENT ? -1 : cell->peak.rank;
}

/* `step` is from one cell of the row or column to the next. */
static void favour_worst(struct candidate *first, size_t count, size_t step)
{
	struct candidate *worst = first;

	for (size_t i = 0; i < count; i++)
		if (rank_of(first[i * step].cell, first->kind) > rank_of(worst->cell, first->kind))
			worst = &first[i * step];
	worst->leads = true;
}

static int most_urgent_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->is_shaded != b->is_shaded)
		return COMPARE(b->is_shaded, a->is_shaded);
	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (a->leads != b->leads)
		return COMPARE(b->leads, a->leads);
	if (rank_of(a->cell, a->kind) != rank_of(b->cell, a->kind))
		return COMPARE(rank_of(b->cell, a->kind), rank_of(a->cell, a->kind));
	return COMPARE(a->cell, b->cell);
}

/*
 * First the shaded cells of waiting, and then those of busy time. Of each, the worst of every row
 * and column come first, so that a large overload leaves room for a small one elsewhere.
 */
static void rank_cells(const struct heat_cells *cells, struct candidates *all)
{
	const size_t count = cells->rows * cells->columns;

	vec_reserve(all, NR_PEAK_KINDS * count);
	for (enum peak_kind kind = 0; kind < NR_PEAK_KINDS; kind++) {
		for (struct heat_cell *cell = cells->at[kind]; cell < cells->at[kind] + count;
		     cell++)
			*vec_add(all) = (struct candidate){
				cell, kind,
				shade_of(cells->scales[kind],
					 value_number(cell->peak.values[kind])) > 0
			};
		for (size_t row = 0; row < cells->rows; row++)
			favour_worst(&all->at[kind * count + row * cells->columns], cells->columns,
				     1);
		for (size_t column = 0; column < cells->columns; column++)
			favour_worst(&all->at[kind * count + column], cells->rows, cells->columns);
	}
	vec_sort(all, most_urgent_first);
}

static uint64_t key_of(const struct heat_cell *cell)
{
	return (uint64_t)cell->peak.interval << 32 | cell->cpu;
}

/* The occupants of some CPUs in one interval. */
struct search {
	VEC(struct occupants) found;
	struct map by_cpu; /* an index plus one */
};

static void add_run(void *context, const struct wait_part *part)
{
	const struct search *search = context;
	const size_t found = map_get(&search->by_cpu, part->cpu);

	if (found && part->holder)
		party_tally_add(&search->found.at[found - 1].ran, process_of_party(*part->holder),
				part->ns);
	else if (found)
		search->found.at[found - 1].unnamed_ran_ns += part->ns;
}

static void add_wait(void *context, const struct wait_part *part)
{
	const struct search *search = context;
	const size_t found = map_get(&search->by_cpu, part->cpu);
	struct occupants *here = found ? &search->found.at[found - 1] : NULL;

	if (!here)
		return;
	if (part->victim)
		party_tally_add(&here->waited, process_of_party(part->victim->party), part->ns);
	else
		here->unnamed_waited_ns += part->ns;
	if (part->holder)
		party_tally_add(part->cause == CAUSE_QUOTA ? &here->quotas : &here->behind,
				process_of_party(*part->holder), part->ns);
	else
		here->causes[part->cause] += part->ns;
}

struct name_list {
	struct buf text;
	const char *mark;
	double least_ns, scale, rest_ns;
};

static void list_name(struct name_list *list, const char *name, double ns)
{
	if (ns < list->least_ns || !(ns * list->scale > 0)) {
		list->rest_ns += ns;
		return;
	}
	buf_printf(&list->text, "%s%s %s%s", list->text.len ? "; " : "", name, list->mark,
		   human_time(ns * list->scale).text);
}

static void list_parties(struct name_list *list, const char *prefix, struct party_tally *tally)
{
	AUTO_BUF struct buf name = { 0 };
	size_t count = 0;

	party_tally_rank(tally);
	list->rest_ns += tally->total;
	vec_for_each(party, &tally->all) {
		if (count++ == MOST_NAMED)
			break;
		name.len = 0;
		buf_puts(&name, prefix);
		party_put_with_policy(&name, party);
		if (party->kind != PARTY_CGROUP && party->cgroup && party->cgroup[1])
			buf_printf(&name, " in %s", party_of_cgroup(party->cgroup).name);
		list->rest_ns -= party->amount;
		list_name(list, buf_str(&name), party->amount);
	}
}

static void print_list(struct printer *printer, const char *title, struct name_list *list)
{
	if (list->text.len)
		list_name(list, "the rest", list->rest_ns);
	else if (list->rest_ns > 0)
		list_name(list, "many tasks", list->rest_ns);
	if (list->text.len) {
		html_printf(printer, "<dt>%s</dt>", title);
		html_text(printer, "<dd>", buf_str(&list->text), "</dd>");
	}
	buf_free(&list->text);
}

static void print_occupants(struct printer *printer, const struct account *account,
			    struct occupants *here, struct value waited_ns)
{
	const double parts_ns = here->waited.total + here->unnamed_waited_ns;
	/* The threads are read a little later than the CPU, and must not add up to more than it. */
	const double scale = fmin(value_number(waited_ns) / parts_ns, 1);
	const bool is_estimate =
		waiting_basis(account) != BASIS_MEASURED || scale < LEAST_EXACT_SCALE;
	/* Even with a trace, a thread's run time is put on the CPU where it was sampled. */
	struct name_list ran = { .mark = "~",
				 LEAST_NAMED_SHARE * (here->ran.total + here->unnamed_ran_ns),
				 1 };
	struct name_list waited = { .mark = is_estimate	      ? "~"
					    : waited_ns.bound ? ">="
							      : "",
				    LEAST_NAMED_SHARE * parts_ns,
				    scale };
	struct name_list behind = waited;

	list_parties(&ran, "", &here->ran);
	list_name(&ran, "unsampled tasks", here->unnamed_ran_ns);
	list_parties(&waited, "", &here->waited);
	list_name(&waited, "unnamed tasks", here->unnamed_waited_ns);
	list_parties(&behind, "the quota of ", &here->quotas);
	list_parties(&behind, "", &here->behind);
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++)
		list_name(&behind, cause_label(cause, false), here->causes[cause]);
	html_printf(printer, "<dl>");
	print_list(printer, "Ran", &ran);
	print_list(printer, "Waited", &waited);
	print_list(printer, "Behind", &behind);
	html_printf(printer, "</dl>");
}

static struct buf describe(const struct heat_cells *cells, const struct heat_cell *cell,
			   struct occupants *here)
{
	const struct view *view = cells->view;
	const struct moment start = peaks_moment(cells->peaks, cell->peak.interval),
			    end = peaks_moment(cells->peaks, cell->peak.interval + UINT64_C(1));
	struct value waited_ns = cell->peak.values[PEAK_WAITING];
	struct printer printer = { 0 };
	AUTO_BUF struct buf text = { 0 };

	html_printf(&printer, "<p><b>cpu%u, ", cell->cpu);
	put_stretch(&printer.buf, view, &start, &end);
	for (enum peak_kind kind = 0; kind < NR_PEAK_KINDS; kind++)
		if (cell->peak.values[kind].kind != VALUE_ABSENT)
			buf_printf(&text, "%s%s %s", text.len ? ", " : "",
				   heat_value_text(cells, &cell->peak, kind).text,
				   cells->scales[kind]->word);
	html_text(&printer, "</b>: ", buf_str(&text), "</p>");
	waited_ns.real *= (double)(end.elapsed - start.elapsed);
	if (waiting_basis(view->account) != BASIS_UNKNOWN)
		print_occupants(&printer, view->account, here, waited_ns);
	if (cell->peak.is_displaced)
		html_printf(&printer,
			    "<p>A long wait was open at a sample, so a part of this can be "
			    "of an earlier time, and the flags can give less.</p>");
	html_printf(&printer, "<p>To zoom in: <code>");
	put_range_flags(&printer.buf, view->account, &start, &end);
	html_printf(&printer, " -C %u</code></p>", cell->cpu);
	return printer.buf;
}

static int by_interval(const void *left, const void *right)
{
	return COMPARE(key_of(((const struct candidate *)left)->cell),
		       key_of(((const struct candidate *)right)->cell));
}

/* They are all of one interval, whose log is then read only twice. */
static void describe_interval(struct heat_cells *cells, const struct candidate *chosen,
			      size_t count)
{
	const struct account *account = cells->view->account;
	struct search search = { 0 };

	vec_extend(&search.found, count);
	for (size_t i = 0; i < count; i++)
		map_put(&search.by_cpu, chosen[i].cell->cpu, i + 1);
	waiting_visit_interval(account, chosen->cell->peak.interval, PARTS_RAN, add_run, &search);
	waiting_visit_interval(account, chosen->cell->peak.interval, PARTS_WAITED, add_wait,
			       &search);
	for (size_t i = 0; i < count; i++) {
		struct occupants *here = &search.found.at[i];

		cells->details.at[chosen[i].number] = describe(cells, chosen[i].cell, here);
		party_tally_free(&here->ran);
		party_tally_free(&here->waited);
		party_tally_free(&here->behind);
		party_tally_free(&here->quotas);
	}
	vec_free(&search.found);
	map_free(&search.by_cpu);
}

static void drop_details_beyond_room(struct heat_cells *cells)
{
	size_t bytes = 0, kept = 0;

	vec_for_each(detail, &cells->details) {
		bytes += detail->len;
		if (bytes <= MOST_DETAIL_BYTES)
			kept++;
		else
			buf_free(detail);
	}
	cells->details.len = kept;
}

void heat_cells_describe(struct heat_cells *cells)
{
	struct candidates all = { 0 }, chosen = { 0 };
	AUTO_MAP struct map numbers = { 0 }; /* by key_of(), from 1 */

	rank_cells(cells, &all);
	vec_for_each(candidate, &all) {
		if (candidate->cell->peak.values[candidate->kind].kind == VALUE_ABSENT ||
		    map_get(&numbers, key_of(candidate->cell)) || chosen.len == MOST_DETAILS)
			continue;
		candidate->number = chosen.len;
		*vec_add(&chosen) = *candidate;
		map_put(&numbers, key_of(candidate->cell), chosen.len);
	}
	cells->has_waiting = chosen.len && chosen.at->kind == PEAK_WAITING && chosen.at->is_shaded;
	vec_extend(&cells->details, chosen.len);
	vec_sort(&chosen, by_interval);
	for (size_t first = 0, end = 0; first < chosen.len; first = end) {
		while (end < chosen.len &&
		       chosen.at[end].cell->peak.interval == chosen.at[first].cell->peak.interval)
			end++;
		describe_interval(cells, &chosen.at[first], end - first);
	}
	drop_details_beyond_room(cells);
	vec_for_each(candidate, &all) {
		const size_t number = map_get(&numbers, key_of(candidate->cell));

		if (number <= cells->details.len &&
		    candidate->cell->peak.values[candidate->kind].kind != VALUE_ABSENT)
			candidate->cell->detail = (uint32_t)number;
	}
	vec_free(&all);
	vec_free(&chosen);
}

void heat_cells_free(struct heat_cells *cells)
{
	array_for_each(map, cells->at)
		free(*map);
	vec_for_each(detail, &cells->details)
		buf_free(detail);
	vec_free(&cells->details);
}
