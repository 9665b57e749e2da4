#include "report/accounting/window.h"

/* Each member is in a cache line of its own, so a sum over thousands waits for memory. */
#define READ_AHEAD 32

/* Returns false if the slow path is needed. */
static bool sum_gapless(const struct window *window, const struct ledger_group *group,
			size_t counter, const uint32_t *members, size_t count,
			struct counter_sum *sum)
{
	const uint64_t intervals = window_cell(window, CELL_INTERVALS);
	uint64_t total = 0, entries = 0;

	if (!members || !intervals || !window_is_gapless(window, group))
		return false;
	for (size_t i = 0; i < count; i++) {
		const size_t first = ledger_first_counter(group, members[i]);

		if (i + READ_AHEAD < count)
			__builtin_prefetch(window->to->at +
					   ledger_first_counter(group, members[i + READ_AHEAD]) +
					   counter);
		if (!first)
			continue;
		entries++;
		if (__builtin_add_overflow(total,
					   window->to->at[first + counter] -
						   cells_get(window->from, first + counter),
					   &total))
			return false; /* the slow path marks an overflow */
	}
	if (sum->total + total < total)
		return false;
	sum->total += total;
	sum->exact += total;
	sum->extrapolated += (double)total;
	sum->entries += (uint32_t)entries;
	sum->counted += entries * intervals;
	return true;
}

static void add_entry(const struct window *window, struct ledger_entry entry, size_t counter,
		      struct counter_sum *sum)
{
	const uint64_t counted = window_cell(window, entry.exact + ENTRY_COUNTED);
	const uint64_t gaps = window_cell(window, entry.exact + ENTRY_GAPS);
	const uint64_t exact = window_cell(window, entry.exact + ENTRY_HEAD + counter);
	uint64_t bound = 0;
	double scale = 1;

	if (gaps) {
		const uint64_t gap_time = window_cell(window, entry.exact + ENTRY_GAP_TIME);
		const double elapsed = (double)window_cell(window, CELL_ELAPSED);

		sum->gaps += gaps;
		sum->gap_time += gap_time;
		sum->never_exact |= gaps >= window_cell(window, CELL_INTERVALS);
		bound = entry.bound ? window_cell(window, entry.bound + counter) : 0;
		scale = gap_time ? elapsed / (elapsed - (double)gap_time) : 1;
	}
	sum->entries += counted || gaps;
	sum->counted += counted;
	sum->exact += exact;
	sum->extrapolated += (double)exact * scale;
	if (__builtin_add_overflow(sum->total, exact + bound, &sum->total)) {
		sum->total = UINT64_MAX;
		sum->never_exact = true;
		sum->gaps++;
	}
}

void window_sum(const struct window *window, uint32_t group, size_t counter,
		const uint32_t *members, size_t count, struct counter_sum *sum)
{
	const struct ledger_group *own = &window->ledger->groups.at[group];

	if (!own->nr_entries || sum_gapless(window, own, counter, members, count, sum))
		return;
	for (size_t i = 0; i < (members ? count : own->entries.len); i++) {
		const size_t member = members ? members[i] : i;

		if (member < own->entries.len && own->entries.at[member].exact)
			add_entry(window, own->entries.at[member], counter, sum);
	}
}
