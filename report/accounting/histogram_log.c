#include "report/accounting/histogram_log.h"

/* Its buckets follow it. */
struct entry {
	uint64_t member, max;
	uint32_t len, are_open;
};

void histogram_log_add(struct interval_log *log, uint64_t member, const struct bucket_count *counts,
		       size_t len, uint64_t max, bool are_open)
{
	if (!len && !max)
		return;
	buf_add(&log->record, &(struct entry){ member, max, (uint32_t)len, are_open },
		sizeof(struct entry));
	buf_add(&log->record, counts, len * sizeof(*counts));
}

static void add_record(void *context, struct substr record, bool is_last)
{
	struct histograms *sums = context;

	while (record.len) {
		const struct entry *entry = (const void *)record.at;
		size_t found = map_get(&sums->by_member, entry->member);

		record = substr_from(record,
				     sizeof(*entry) + entry->len * sizeof(struct bucket_count));
		if (entry->are_open && !is_last)
			continue;
		if (!found) {
			found = sums->all.len + 1;
			vec_extend(&sums->all, found);
			map_put(&sums->by_member, entry->member, found);
		}
		histogram_add(&sums->all.at[found - 1], (const void *)(entry + 1), entry->len,
			      entry->max);
	}
}

void histograms_sum(struct histograms *sums, const struct interval_log *log,
		    const struct window *window)
{
	interval_log_visit(log, window, add_record, sums);
}

static void add_ended(void *sums, struct substr record, bool is_last)
{
	(void)is_last;
	add_record(sums, record, false);
}

void histograms_sum_ended(struct histograms *sums, const struct interval_log *log,
			  const struct window *window)
{
	interval_log_visit(log, window, add_ended, sums);
}

const struct histogram *histograms_get(const struct histograms *sums, uint64_t member)
{
	static const struct histogram none;
	const size_t found = map_get(&sums->by_member, member);

	return found ? &sums->all.at[found - 1] : &none;
}

void histograms_free(struct histograms *sums)
{
	vec_for_each(histogram, &sums->all)
		histogram_free(histogram);
	vec_free(&sums->all);
	map_free(&sums->by_member);
}
