#include "report/accounting/ledger.h"

#include <string.h>

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){ 0 };
	vec_extend(&ledger->cells, NR_RUN_CELLS);
}

void ledger_add_group(struct ledger *ledger, size_t width)
{
	vec_add(&ledger->groups)->width = width;
}

void ledger_expect(struct ledger *ledger, size_t lines, size_t counters)
{
	vec_reserve(&ledger->cells, ledger->cells.len + lines * LINE_HEAD + counters);
}

void ledger_free(struct ledger *ledger)
{
	vec_for_each(group, &ledger->groups)
		vec_free(&group->lines);
	vec_free(&ledger->groups);
	vec_free(&ledger->cells);
}

static uint32_t add_cells(struct ledger *ledger, size_t count)
{
	const size_t first = ledger->cells.len;

	/* Offsets run out at 32 GiB of cells, which is running out of memory by another name. */
	mem_must(first + count > UINT32_MAX ? NULL : ledger);
	vec_extend(&ledger->cells, first + count);
	return (uint32_t)first;
}

static struct line *line_of(struct ledger *ledger, size_t index, uint32_t member)
{
	struct group *group = &ledger->groups.at[index];

	if (member >= group->lines.len)
		vec_extend(&group->lines, member + 1);
	if (!group->lines.at[member].whole) {
		group->lines.at[member].whole = add_cells(ledger, LINE_HEAD + group->width);
		group->opened++;
	}
	return &group->lines.at[member];
}

uint64_t *ledger_whole(struct ledger *ledger, size_t group, uint32_t member)
{
	const uint32_t head = line_of(ledger, group, member)->whole;

	ledger->groups.at[group].wholes++;
	if (++ledger->cells.at[head + LINE_COUNTED] != ledger->cells.at[CELL_INTERVALS])
		ledger->groups.at[group].irregular = true;
	return &ledger->cells.at[head + LINE_HEAD];
}

void ledger_gap(struct ledger *ledger, size_t group, uint32_t member, uint64_t elapsed)
{
	const uint32_t head = line_of(ledger, group, member)->whole;

	ledger->groups.at[group].irregular = true;
	ledger->cells.at[head + LINE_GAPS]++;
	ledger->cells.at[head + LINE_GAP_TICKS] += elapsed;
}

uint64_t *ledger_broken(struct ledger *ledger, size_t group, uint32_t member, uint64_t elapsed)
{
	struct line *line = line_of(ledger, group, member);

	if (!line->broken)
		line->broken = add_cells(ledger, ledger->groups.at[group].width);
	ledger_gap(ledger, group, member, elapsed);
	ledger->cells.at[line->whole + LINE_COUNTED]++;
	return &ledger->cells.at[line->broken];
}

void cells_copy(struct cells *mark, const struct cells *from)
{
	vec_reserve(mark, from->len);
	memcpy(mark->at, from->at, from->len * sizeof(*from->at));
	mark->len = from->len;
}

/* A mark lacks the cells that were added after it, which were zero then. */
static uint64_t growth(const struct window *window, size_t cell)
{
	const uint64_t to = cell < window->to->len ? window->to->at[cell] : 0;

	return cell < window->from->len ? to - window->from->at[cell] : to;
}

uint64_t window_cell(const struct window *window, enum run_cell cell)
{
	return growth(window, cell);
}

static bool tally_steady(const struct window *window, const struct group *group, size_t counter,
			 const uint32_t *members, size_t count, struct tally *tally)
{
	uint64_t sum = 0, lines = 0;

	if (!members || !window_is_steady(window, group))
		return false;
	for (size_t i = 0; i < count; i++) {
		const uint64_t before = sum;

		lines += window_add_steady(window, group, counter, members[i], &sum);
		if (sum < before || tally->seen + sum < sum)
			return false; /* the long way marks an overflow */
	}
	tally->seen += sum;
	tally->exact += sum;
	tally->paced += (double)sum;
	tally->lines += (uint32_t)lines;
	tally->counted +=
		lines * (window->to->at[CELL_INTERVALS] - window->from->at[CELL_INTERVALS]);
	return true;
}

void window_tally(const struct window *window, size_t index, size_t counter,
		  const uint32_t *members, size_t count, struct tally *tally)
{
	const struct group *group = &window->ledger->groups.at[index];
	uint64_t intervals;
	struct tally sum;
	double elapsed;

	if (!group->opened || tally_steady(window, group, counter, members, count, tally))
		return;
	intervals = growth(window, CELL_INTERVALS);
	elapsed = (double)growth(window, CELL_ELAPSED);
	sum = *tally;
	for (size_t i = 0; i < (members ? count : group->lines.len); i++) {
		const size_t member = members ? members[i] : i;
		const struct line line =
			member < group->lines.len ? group->lines.at[member] : (struct line){ 0 };
		uint64_t counted, gaps, exact, gap_time = 0, broken = 0;

		if (!line.whole)
			continue;
		counted = growth(window, line.whole + LINE_COUNTED);
		gaps = growth(window, line.whole + LINE_GAPS);
		exact = growth(window, line.whole + LINE_HEAD + counter);
		if (gaps) {
			sum.gaps += gaps;
			gap_time = growth(window, line.whole + LINE_GAP_TICKS);
			sum.blind |= gaps >= intervals;
			broken = line.broken ? growth(window, line.broken + counter) : 0;
		}
		sum.lines += counted || gaps;
		sum.counted += counted;
		sum.exact += exact;
		sum.gap_time += gap_time;
		sum.paced +=
			(double)exact * (gap_time ? elapsed / (elapsed - (double)gap_time) : 1);
		if (__builtin_add_overflow(sum.seen, exact + broken, &sum.seen)) {
			sum.seen = UINT64_MAX;
			sum.blind = true;
			sum.gaps++;
		}
	}
	*tally = sum;
}
