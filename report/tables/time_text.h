/* A run's times in words. */
#ifndef TABLES_TIME_TEXT_H
#define TABLES_TIME_TEXT_H

#include "report/tables/view.h"

/* The clock that times are shown in, or CLOCK_KIND_UNSET if the input has none. */
enum clock_kind shown_clock(const struct view *view);
/* "UTC", "monotonic" or "boottime". */
const char *clock_label(enum clock_kind clock);
/* Since the run's start: "1.25 s", or "312 jiffies". */
void put_offset(struct buf *out, const struct account *account, const struct moment *moment);
/* "14:03:07.250" in UTC, or the seconds of another clock. With no clock, nothing. */
void put_clock_time(struct buf *out, enum clock_kind clock, const struct moment *moment);
/* The same for programs: wall time is "2026-01-31T14:03:07.250Z". */
void put_full_time(struct buf *out, enum clock_kind clock, const struct moment *moment);
/* "2026-01-31" and "2026-01-31 14:03:07", in UTC. */
void put_date(struct buf *out, uint64_t wall_ns);
void put_date_and_time(struct buf *out, uint64_t wall_ns);
/* "--from 3.500 --to 4.000", for a timed run. */
void put_range_flags(struct buf *out, const struct account *account, const struct moment *start,
		     const struct moment *end);
void put_wall_range_flags(struct buf *out, const struct account *account,
			  const struct moment *start, const struct moment *end);
/* "5.60 s", "1,409 jiffies", "Since boot" */
void put_run_length(struct buf *out, const struct view *view);

#endif
