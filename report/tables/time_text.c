#include "report/tables/time_text.h"

#include <inttypes.h>
#include <time.h>

#include "lib/human.h"

/* A file that keeps so much, or has so much after a moment, may come to hold its time of day twice.
 */
#define DATED_FROM_NS (NS_PER_SECOND * 3600 * 11)
/* NTP steps the clock only for a greater error than this. */
#define SET_BACK_NS (100 * NS_PER_MS)

enum clock_kind shown_clock(const struct view *view)
{
	if (view->account->info->kind != INPUT_RECORDING)
		return CLOCK_KIND_UNSET;
	if (view->query->clock)
		return view->query->clock;
	return view->account->info->clock ? view->account->info->clock : CLOCK_KIND_WALL;
}

const char *clock_label(enum clock_kind clock)
{
	return clock == CLOCK_KIND_WALL ? "UTC" : clock_kind_names[clock];
}

static void put_seconds(struct buf *out, uint64_t ns)
{
	buf_printf(out, "%" PRIu64 ".%03" PRIu64, ns / NS_PER_SECOND,
		   ns % NS_PER_SECOND / NS_PER_MS);
}

void put_offset(struct buf *out, const struct account *account, const struct moment *moment)
{
	if (account->timed)
		buf_printf(out, "%.2f s",
			   (double)moment_in_run(account, *moment).elapsed / NS_PER_SECOND);
	else
		buf_printf(out, "%s jiffies", human_count(moment->jiffies).text);
}

/* In UTC, because a report must not depend on the machine that reads it. */
static void put_wall_time(struct buf *out, uint64_t wall_ns, bool with_date)
{
	const time_t seconds = (time_t)(wall_ns / NS_PER_SECOND);
	struct tm utc;

	gmtime_r(&seconds, &utc);
	if (with_date)
		buf_printf(out, "%04d-%02d-%02dT", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday);
	buf_printf(out, "%02d:%02d:%02d.%03" PRIu64, utc.tm_hour, utc.tm_min, utc.tm_sec,
		   wall_ns % NS_PER_SECOND / NS_PER_MS);
}

void put_date(struct buf *out, uint64_t wall_ns)
{
	put_wall_time(out, wall_ns, true);
	out->len -= strlen("T14:03:07.250");
}

void put_date_and_time(struct buf *out, uint64_t wall_ns)
{
	put_date(out, wall_ns);
	buf_putc(out, ' ');
	put_wall_time(out, wall_ns, false);
	out->len -= strlen(".250");
}

void put_clock_time(struct buf *out, enum clock_kind clock, const struct moment *moment)
{
	if (clock == CLOCK_KIND_WALL)
		put_wall_time(out, moment->clocks[clock], false);
	else if (clock)
		put_seconds(out, moment->clocks[clock]);
}

void put_full_time(struct buf *out, enum clock_kind clock, const struct moment *moment)
{
	if (clock == CLOCK_KIND_WALL) {
		put_wall_time(out, moment->clocks[clock], true);
		buf_putc(out, 'Z');
	} else if (clock) {
		put_seconds(out, moment->clocks[clock]);
	}
}

void put_wall_range_flags(struct buf *out, const struct account *account,
			  const struct moment *start, const struct moment *end)
{
	const uint64_t latest_ns = moment_of(&account->ledger.cells).clocks[CLOCK_KIND_WALL];
	const bool with_date =
		MAX(account->info->keep_ns,
		    minus_or_zero(latest_ns, start->clocks[CLOCK_KIND_WALL])) >= DATED_FROM_NS;

	buf_puts(out, "--from ");
	put_wall_time(out, start->clocks[CLOCK_KIND_WALL] + NS_PER_MS / 2, with_date);
	buf_puts(out, " --to ");
	put_wall_time(out, end->clocks[CLOCK_KIND_WALL] + NS_PER_MS / 2, with_date);
}

/* Then a wall time can have come twice. */
static bool was_clock_set_back(const struct account *account)
{
	const struct moment first = moment_of(&account->start),
			    last = moment_of(&account->ledger.cells);

	return last.clocks[CLOCK_KIND_WALL] + SET_BACK_NS <
	       first.clocks[CLOCK_KIND_WALL] + last.elapsed;
}

/* Trimming moves the start of a recording, so there only the wall time lasts. */
void put_range_flags(struct buf *out, const struct account *account, const struct moment *start,
		     const struct moment *end)
{
	if (account->info->picked_as)
		buf_printf(out, "--run %" PRIu64 " ", account->info->picked_as);
	if (account->info->keep_ns && !was_clock_set_back(account)) {
		put_wall_range_flags(out, account, start, end);
		return;
	}
	buf_puts(out, "--from ");
	put_seconds(out, moment_in_run(account, *start).elapsed + NS_PER_MS / 2);
	buf_puts(out, " --to ");
	put_seconds(out, moment_in_run(account, *end).elapsed + NS_PER_MS / 2);
}

void put_run_length(struct buf *out, const struct view *view)
{
	const struct account *account = view->account;
	const uint64_t elapsed = window_cell(&view->window, CELL_ELAPSED);

	if (account->timed)
		buf_puts(out, elapsed ? human_time((double)elapsed).text : "0 s");
	else if (!account->since_boot && account->lacks_timestamps)
		buf_puts(out, "Unknown time");
	else if (!account->since_boot)
		buf_printf(out, "%s jiffies", human_count(elapsed).text);
	if (account->since_boot)
		buf_puts(out, account->timed ? " since boot" : "Since boot");
}
