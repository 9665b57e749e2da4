/* What only a recorder samples: busy time, events and threads. */
#include <math.h>

#include "report/sources/booking.h"

/*
 * Idle time is measured, but busy time is a count of ticks, and a virtual machine loses ticks.
 * When the two fall well short of the interval, what is missing was busy.
 */
static uint64_t with_lost_ticks(uint64_t busy_ns, uint64_t idle_ns, uint64_t interval_ns,
				uint64_t tick_ns)
{
	const uint64_t counted = busy_ns + idle_ns;

	return counted && counted + counted / 10 + 3 * tick_ns < interval_ns ? interval_ns - idle_ns
									     : busy_ns;
}

static uint64_t busy_ticks(const struct cpu_time *time)
{
	const uint64_t *ticks = time->ticks;

	return ticks[TIME_USER] + ticks[TIME_NICE] + ticks[TIME_SYSTEM] + ticks[TIME_IRQ] +
	       ticks[TIME_SOFTIRQ] + ticks[TIME_STEAL];
}

static uint64_t idle_ticks(const struct cpu_time *time)
{
	return time->ticks[TIME_IDLE] + time->ticks[TIME_IOWAIT];
}

void book_busy_time(struct account *account)
{
	const struct interval *interval = &account->interval;
	const struct sample *before = interval->before, *after = interval->after;
	const uint32_t user_hz = account->info->user_hz;
	size_t b = 0, a = 0;

	if (!user_hz || (!sample_cpu_times(before)->len && !sample_cpu_times(after)->len))
		return;
	vec_for_each(pair, &interval->pairs) {
		const struct cpu_time *old, *new;
		uint64_t *sums, idle_ns;

		while (b < sample_cpu_times(before)->len &&
		       sample_cpu_times(before)->at[b].cpu < pair->cpu)
			b++;
		while (a < sample_cpu_times(after)->len &&
		       sample_cpu_times(after)->at[a].cpu < pair->cpu)
			a++;
		old = b < sample_cpu_times(before)->len ? &sample_cpu_times(before)->at[b] : NULL;
		new = a < sample_cpu_times(after)->len ? &sample_cpu_times(after)->at[a] : NULL;
		/* Idle and iowait are read apart, so their sum can slip back by a tick or two. */
		if (!old || !new || old->cpu != pair->cpu || new->cpu != pair->cpu ||
		    busy_ticks(new) < busy_ticks(old) || idle_ticks(new) + 2 < idle_ticks(old) ||
		    cpuset_has(&sample_schedstat(after)->evidence.bounced, pair->cpu)) {
			ledger_gap(&account->ledger, GROUP_STAT, pair->cpu, interval->elapsed);
			continue;
		}
		sums = ledger_whole(&account->ledger, GROUP_STAT, pair->cpu);
		idle_ns = (MAX(idle_ticks(new), idle_ticks(old)) - idle_ticks(old)) *
			  NS_PER_SECOND / user_hz;
		sums[STAT_IDLE_NS] += idle_ns;
		sums[STAT_BUSY_NS] += with_lost_ticks(
			(busy_ticks(new) - busy_ticks(old)) * NS_PER_SECOND / user_hz, idle_ns,
			interval->elapsed, NS_PER_SECOND / user_hz);
	}
}

static int by_place(const struct event_reading *a, const struct event_reading *b)
{
	return a->event != b->event ? COMPARE(a->event, b->event) : COMPARE(a->cpu, b->cpu);
}

/* One event on one CPU. A bus event has a counter for each instance of its PMU. */
struct event_gain {
	uint64_t sums[NR_EVENT_COUNTERS];
	bool lost;
};

/* Scale the gain, never the totals: each interval has a coverage of its own. */
static void add_reading(struct event_gain *gain, const struct event_reading *old,
			const struct event_reading *new, bool gauge)
{
	const uint64_t enabled = new->enabled_ns - old->enabled_ns;
	const uint64_t running = new->running_ns - old->running_ns;
	uint64_t count = gauge ? new->value : new->value - old->value;

	if (new->running_ns <= old->running_ns || new->enabled_ns <= old->enabled_ns ||
	    (!gauge && new->value < old->value)) {
		gain->lost = true;
		return;
	}
	if (running < enabled && !gauge)
		count = (uint64_t)fminl(roundl((long double)count * enabled / running), 0x1p63L);
	gain->sums[EVENT_COUNT] += count;
	gain->sums[EVENT_ENABLED_NS] += enabled;
	gain->sums[EVENT_RUNNING_NS] += MIN(running, enabled);
	gain->sums[EVENT_READINGS]++;
}

static void book_event(struct account *account, const struct event_reading *place,
		       const struct event_gain *gain)
{
	const size_t group = GROUP_EVENTS + place->event;
	const uint64_t elapsed = account->interval.elapsed;
	uint64_t *sums;

	if (!gain->sums[EVENT_READINGS]) {
		ledger_gap(&account->ledger, group, place->cpu, elapsed);
		return;
	}
	sums = gain->lost ? ledger_broken(&account->ledger, group, place->cpu, elapsed)
			  : ledger_whole(&account->ledger, group, place->cpu);
	for (size_t i = 0; i < NR_EVENT_COUNTERS; i++)
		sums[i] += gain->sums[i];
}

void book_events(struct account *account)
{
	const struct sample *before = account->interval.before, *after = account->interval.after;
	const struct event_reading *place = NULL;
	struct event_gain gain = { 0 };

	for (size_t b = 0, a = 0;
	     b < sample_events(before)->len || a < sample_events(after)->len;) {
		const int order = b == sample_events(before)->len ? 1
				  : a == sample_events(after)->len
					  ? -1
					  : event_reading_compare(&sample_events(before)->at[b],
								  &sample_events(after)->at[a]);
		const struct event_reading *next =
			order < 0 ? &sample_events(before)->at[b] : &sample_events(after)->at[a];

		if (place && by_place(place, next)) {
			book_event(account, place, &gain);
			gain = (struct event_gain){ 0 };
		}
		place = next;
		if (order)
			gain.lost = true; /* opened or closed within the interval */
		else
			add_reading(&gain, &sample_events(before)->at[b], next,
				    run_events(account->info)->at[next->event].gauge);
		b += order <= 0;
		a += order >= 0;
	}
	if (place)
		book_event(account, place, &gain);
}

/* Gives the thread's member number, as a new one if this tid has not been this thread before. */
static uint32_t member_of(struct account *account, const struct thread_reading *reading)
{
	const size_t known = map_get(&account->thread_by_tid, reading->tid);

	if (known && !account->threads.at[known - 1].gone &&
	    account->threads.at[known - 1].start_ticks == reading->start_ticks)
		return (uint32_t)known - 1;
	if (known && !account->threads.at[known - 1].gone)
		ledger_gap(&account->ledger, GROUP_THREAD, (uint32_t)known - 1, 0);
	vec_extend(&account->threads, account->threads.len + 1);
	map_put(&account->thread_by_tid, reading->tid, account->threads.len);
	return (uint32_t)account->threads.len - 1;
}

void book_threads(struct account *account, const struct sample *sample)
{
	struct ledger *ledger = &account->ledger;

	vec_for_each(reading, sample_threads(sample)) {
		const size_t known = map_get(&account->thread_by_tid, reading->tid);
		struct thread_reading *last;
		uint32_t member;

		/* What it did between its last reading and its exit went with it. */
		if (reading->gone) {
			if (known) {
				ledger_gap(ledger, GROUP_THREAD, (uint32_t)known - 1, 0);
				account->threads.at[known - 1].gone = true;
			}
			continue;
		}
		member = member_of(account, reading);
		last = &account->threads.at[member];
		if (account->samples) {
			uint64_t *sums = ledger_whole(ledger, GROUP_THREAD, member);

			for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
				sums[i] +=
					MAX(reading->values[i], last->values[i]) - last->values[i];
		}
		*last = *reading;
	}
}
