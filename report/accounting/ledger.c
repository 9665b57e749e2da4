#include "report/accounting/ledger.h"

#include "lib/fatal.h"

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){ 0 };
	vec_extend(&ledger->cells, NR_RUN_CELLS);
	vec_extend(&ledger->groups, NO_GROUP + 1);
}

void ledger_expect(struct ledger *ledger, size_t entries, size_t counters)
{
	const size_t count = entries * ENTRY_HEAD + counters;

	/* Twice the room, for the other sources. Pages that are never touched cost nothing. */
	vec_reserve(&ledger->cells, ledger->cells.len + 2 * count);
	mem_prefault(ledger->cells.at + ledger->cells.len, count * sizeof(*ledger->cells.at));
}

void ledger_free(struct ledger *ledger)
{
	vec_for_each(group, &ledger->groups) {
		vec_free(&group->entries);
		vec_free(&group->levels);
	}
	vec_free(&ledger->groups);
	vec_free(&ledger->cells);
}

static uint32_t add_cells(struct ledger *ledger, size_t count)
{
	const size_t first = ledger->cells.len;

	if (first + count > UINT32_MAX)
		fatal("out of memory: the run's sums take more than 32 GiB");
	vec_extend(&ledger->cells, first + count);
	return (uint32_t)first;
}

uint32_t ledger_add_cell(struct ledger *ledger)
{
	return add_cells(ledger, 1);
}

uint32_t ledger_add_group(struct ledger *ledger, size_t width)
{
	vec_add(&ledger->groups)->width = width;
	return (uint32_t)ledger->groups.len - 1;
}

void ledger_add_levels(struct ledger *ledger, uint32_t group, uint32_t nr_levels, size_t width)
{
	while (ledger->groups.at[group].levels.len < nr_levels) {
		const uint32_t added = ledger_add_group(ledger, width);

		*vec_add(&ledger->groups.at[group].levels) = added;
	}
}

const struct ledger_entry *ledger_entry(struct ledger *ledger, uint32_t group, uint32_t member)
{
	struct ledger_group *own = &ledger->groups.at[group];

	if (member >= own->entries.len)
		vec_extend(&own->entries, member + 1);
	if (!own->entries.at[member].exact) {
		own->entries.at[member].exact = add_cells(ledger, ENTRY_HEAD + own->width);
		own->nr_entries++;
	}
	return &own->entries.at[member];
}

uint64_t *ledger_book_exact(struct ledger *ledger, uint32_t group, uint32_t member)
{
	const uint32_t head = ledger_entry(ledger, group, member)->exact;

	ledger->groups.at[group].exact_bookings++;
	if (++ledger->cells.at[head + ENTRY_COUNTED] != ledger->cells.at[CELL_INTERVALS])
		ledger->groups.at[group].irregular = true;
	return &ledger->cells.at[head + ENTRY_HEAD];
}

void ledger_book_gap(struct ledger *ledger, uint32_t group, uint32_t member, uint64_t elapsed)
{
	const uint32_t head = ledger_entry(ledger, group, member)->exact;

	ledger->groups.at[group].irregular = true;
	ledger->cells.at[head + ENTRY_GAPS]++;
	ledger->cells.at[head + ENTRY_GAP_TIME] += elapsed;
}

uint64_t *ledger_book_bound(struct ledger *ledger, uint32_t group, uint32_t member,
			    uint64_t elapsed)
{
	struct ledger_entry *entry;

	ledger_book_gap(ledger, group, member, elapsed);
	entry = &ledger->groups.at[group].entries.at[member];
	if (!entry->bound)
		entry->bound = add_cells(ledger, ledger->groups.at[group].width);
	ledger->cells.at[entry->exact + ENTRY_COUNTED]++;
	return &ledger->cells.at[entry->bound];
}

void cells_copy(struct cells *mark, const struct cells *from)
{
	vec_reserve(mark, from->len);
	memcpy(mark->at, from->at, from->len * sizeof(*from->at));
	mark->len = from->len;
}

struct moment moment_of(const struct cells *mark)
{
	struct moment moment = { mark->at[CELL_JIFFIES], mark->at[CELL_ELAPSED] };

	memcpy(moment.clocks, &mark->at[CELL_CLOCKS], sizeof(moment.clocks));
	return moment;
}
