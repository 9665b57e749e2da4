#include "report/tables/peaks.h"

#include <math.h>

#include "report/waiting/waiting.h"

#define MOST_COLUMNS 128

static bool is_absent(const struct peak *peak, enum peak_kind kind)
{
	return peak->values[kind].kind == VALUE_ABSENT;
}

static bool is_worse(const struct peak *one, const struct peak *other, enum peak_kind kind)
{
	return !is_absent(one, kind) && (is_absent(other, kind) || one->rank > other->rank);
}

static void merge_peak(struct peak *worst, const struct peak *peak, enum peak_kind kind)
{
	const bool lacks_samples = worst->lacks_samples || peak->lacks_samples;

	if (is_worse(peak, worst, kind))
		*worst = *peak;
	worst->lacks_samples = lacks_samples;
}

static void merge_column(struct peak_column *into, struct peak_column *from)
{
	vec_extend(into, from->len);
	for (size_t cpu = 0; cpu < from->len; cpu++)
		for (enum peak_kind kind = 0; kind < NR_PEAK_KINDS; kind++)
			merge_peak(&into->at[cpu].of[kind], &from->at[cpu].of[kind], kind);
	vec_free(from);
}

static void halve_columns(struct peaks *peaks)
{
	for (size_t i = 0; i < peaks->columns.len; i++) {
		if (i % 2)
			merge_column(&peaks->columns.at[i / 2], &peaks->columns.at[i]);
		else
			peaks->columns.at[i / 2] = peaks->columns.at[i];
	}
	peaks->columns.len = (peaks->columns.len + 1) / 2;
	peaks->stride *= 2;
}

static struct peak_column *column_for_next(struct peaks *peaks, size_t cpus)
{
	const size_t most = MIN(MOST_PEAK_CELLS / MIN(MAX(cpus, 1), MOST_PEAK_ROWS), MOST_COLUMNS);

	peaks->stride = MAX(peaks->stride, 1);
	while (peaks->intervals / peaks->stride >= most)
		halve_columns(peaks);
	vec_extend(&peaks->columns, peaks->intervals / peaks->stride + 1);
	vec_extend(vec_last(&peaks->columns), cpus);
	return vec_last(&peaks->columns);
}

static void add_moment(struct peaks *peaks, const struct cells *mark)
{
	const struct moment moment = moment_of(mark);

	spool_add(&peaks->moments, &moment, sizeof(moment));
}

void peaks_add(struct peaks *peaks, const struct account *account, const struct columns *columns,
	       const struct cells *mark)
{
	const struct view view = { account, columns,
				   .window = { &account->ledger, mark, &account->ledger.cells } };
	const struct scope machine = { .account = account,
				       .window = &view.window,
				       .level = ALL_LEVELS };
	struct peak_column *column = column_for_next(peaks, account->hierarchy.cpus.len);
	/* A run's last interval can be very short, and then a little waiting is a large share. */
	const double weight = fmin((double)window_cell(&view.window, CELL_ELAPSED) /
					   (double)MAX(account->info->interval_ns / 2, 1),
				   1);

	if (!peaks->intervals)
		add_moment(peaks, mark);
	add_moment(peaks, view.window.to);
	for (uint32_t cpu = 0; cpu < account->hierarchy.cpus.len; cpu++) {
		const struct scope scope = scope_narrow(&machine, &cpu, 1);
		const struct cpu_load load = cpu_load_of(&view, &scope);
		struct peak peak = { { load.waiting, load.busy_pct },
				     .interval = (uint32_t)peaks->intervals,
				     .is_displaced =
					     waiting_may_be_displaced(account, &view.window, cpu) };

		/* It is then no lower bound on this one interval. */
		peak.values[PEAK_WAITING].is_estimate |= peak.is_displaced;
		for (enum peak_kind kind = 0; kind < NR_PEAK_KINDS; kind++) {
			peak.rank = (float)(weight * value_number(peak.values[kind]));
			peak.lacks_samples =
				peak.values[kind].bound || (is_absent(&peak, kind) && weight == 1);
			merge_peak(&column->at[cpu].of[kind], &peak, kind);
		}
	}
	peaks->intervals++;
}

uint32_t peaks_find(const struct peaks *peaks, size_t column, enum peak_kind kind,
		    const uint32_t *cpus, size_t count, struct peak *worst)
{
	const struct peak_column *own = &peaks->columns.at[column];
	uint32_t found = cpus[0];
	bool lacks_samples = false;

	*worst = (struct peak){ 0 };
	for (size_t i = 0; i < count; i++) {
		const struct peak *peak = cpus[i] < own->len ? &own->at[cpus[i]].of[kind] : NULL;

		if (!peak || is_absent(peak, kind))
			continue;
		lacks_samples |= peak->lacks_samples;
		if (is_worse(peak, worst, kind)) {
			*worst = *peak;
			found = cpus[i];
		}
	}
	worst->lacks_samples = lacks_samples;
	return found;
}

struct moment peaks_moment(const struct peaks *peaks, uint64_t sample)
{
	AUTO_SPOOL_READER struct spool_reader reader = { &peaks->moments };

	return *(const struct moment *)(const void *)spool_read(&reader, sample).at;
}

void peaks_free(struct peaks *peaks)
{
	vec_for_each(column, &peaks->columns)
		vec_free(column);
	vec_free(&peaks->columns);
	spool_free(&peaks->moments);
}
