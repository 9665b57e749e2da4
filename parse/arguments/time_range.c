#include "parse/arguments/time_range.h"

#include <math.h>

#define SECONDS_PER_DAY 86400
#define NS_PER_DAY (SECONDS_PER_DAY * NS_PER_SECOND)
#define LONGEST_NS 1e18
/* Times are printed to 10 ms, so a time this close to a sample means that sample. */
#define ROUNDING_NS (5 * NS_PER_MS)
/* But at most this part of an interval, or of the range. */
#define ROUNDING_PARTS 10

bool duration_parse(const char *text, uint64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 },     { "ns", 1 },	{ "us", 1e3 },
		      { "ms", 1e6 },   { "s", 1e9 },	{ "m", 60e9 },
		      { "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 } };
	char *end = (char *)text;
	const double number = is_digit(text[0]) || text[0] == '.' ? strtod(text, &end) : NAN;

	array_for_each(unit, units) {
		if (end > text && streq(end + (*end == ' '), unit->name) &&
		    number * unit->ns <= LONGEST_NS) {
			*ns = (uint64_t)llround(number * unit->ns);
			return true;
		}
	}
	return false;
}

/* Gives what follows the date, or NULL if the text starts with none that exists. */
static const char *parse_date(const char *text, struct tm *date)
{
	const char *rest = strptime(text, "%Y-%m-%d", date);
	const int day = date->tm_mday;

	return rest && date->tm_year >= 70 && date->tm_year <= 500 && timegm(date) >= 0 &&
			       date->tm_mday == day
		       ? rest
		       : NULL;
}

/* "Z", " UTC" or "+01:00". Gives the seconds by which it is ahead of UTC. */
static bool parse_zone(const char *text, int64_t *ahead)
{
	struct tm zone = { 0 };
	const char *rest = !*text || streq(text, " UTC") ? "" : strptime(text, "%z", &zone);

	*ahead = zone.tm_gmtoff;
	return rest && !*rest;
}

static bool parse_wall_time(const char *text, struct time_point *point)
{
	struct tm date = { 0 }, time = { 0 };
	const char *after_date = parse_date(text, &date), *rest;
	int64_t whole, ahead;
	double seconds = 0;

	if (after_date && *after_date != 'T' && *after_date != ' ')
		return false;
	rest = strptime(after_date ? after_date + 1 : text, "%H:%M", &time);
	if (rest && rest[0] == ':' && is_digit(rest[1]))
		seconds = strtod(rest + 1, (char **)&rest);
	if (!rest || !(seconds < 60) || !parse_zone(rest, &ahead))
		return false;
	whole = ((int64_t)time.tm_hour * 60 + time.tm_min) * 60 - ahead;
	whole = after_date ? whole + timegm(&date)
			   : (whole % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY;
	*point = (struct time_point){ after_date ? TIME_WALL : TIME_OF_DAY,
				      (uint64_t)whole * NS_PER_SECOND +
					      (uint64_t)llround(seconds * 1e9) };
	return whole >= 0;
}

bool time_point_parse(const char *text, struct time_point *point)
{
	point->kind = text[0] == '-' ? TIME_FROM_END : TIME_FROM_START;
	return duration_parse(text + (text[0] == '-'), &point->ns) || parse_wall_time(text, point);
}

/* The latest time of day that is in the span; or else the nearest to it. */
static uint64_t place_in_span(uint64_t time_of_day, uint64_t start, uint64_t end)
{
	const uint64_t same_day = end / NS_PER_DAY * NS_PER_DAY + time_of_day;
	const uint64_t next = same_day > end ? same_day : same_day + NS_PER_DAY;

	return next >= NS_PER_DAY && minus_or_zero(start, next - NS_PER_DAY) <= next - end
		       ? next - NS_PER_DAY
		       : next;
}

static struct cut cut_at(struct time_point point, const struct clocks *first,
			 const struct clocks *last)
{
	switch (point.kind) {
	case TIME_FROM_END:
		return (struct cut){ CLOCK_KIND_MONOTONIC,
				     minus_or_zero(last->ns[CLOCK_KIND_MONOTONIC], point.ns) };
	case TIME_OF_DAY:
		return (struct cut){ CLOCK_KIND_WALL,
				     place_in_span(point.ns, first->ns[CLOCK_KIND_WALL],
						   last->ns[CLOCK_KIND_WALL]) };
	case TIME_WALL:
		return (struct cut){ CLOCK_KIND_WALL, point.ns };
	default:
		return (struct cut){ CLOCK_KIND_MONOTONIC,
				     first->ns[CLOCK_KIND_MONOTONIC] + point.ns };
	}
}

/* In seconds, to put cuts of two clocks in order. */
static double offset_of(struct cut cut, const struct clocks *first)
{
	return (double)(int64_t)(cut.ns - first->ns[cut.clock]) / NS_PER_SECOND;
}

static uint64_t distance_from_run(struct cut cut, const struct clocks *first,
				  const struct clocks *last)
{
	return cut.clock == CLOCK_KIND_WALL ? minus_or_zero(first->ns[cut.clock], cut.ns) +
						      minus_or_zero(cut.ns, last->ns[cut.clock])
					    : 0;
}

bool time_range_resolve(const struct time_range *range, const struct clocks *first,
			const struct clocks *last, uint64_t interval_ns, struct cuts *cuts)
{
	uint64_t slack_ns =
		interval_ns ? MIN(interval_ns / ROUNDING_PARTS, ROUNDING_NS) : ROUNDING_NS;
	struct cut *from = &cuts->from, *to = &cuts->to;

	*from = cut_at(range->from, first, last);
	*to = cut_at(range->to, first, last);
	cuts->miss_ns =
		distance_from_run(from->clock == CLOCK_KIND_WALL ? *from : *to, first, last);
	if (range->from.kind == TIME_OF_DAY && range->to.kind == TIME_OF_DAY && to->ns < from->ns &&
	    last->ns[CLOCK_KIND_WALL] - first->ns[CLOCK_KIND_WALL] > NS_PER_DAY)
		to->ns += NS_PER_DAY;
	if (from->ns >= last->ns[from->clock] ||
	    (range->to.kind && (to->ns <= first->ns[to->clock] ||
				(to->clock == CLOCK_KIND_WALL && !first->ns[CLOCK_KIND_WALL]) ||
				offset_of(*to, first) <= offset_of(*from, first))))
		return false;
	if (range->to.kind && to->clock == from->clock)
		slack_ns = MIN(slack_ns, (to->ns - from->ns) / ROUNDING_PARTS);
	/* The last sample cannot be the first. */
	from->ns = MIN(from->ns + slack_ns, last->ns[from->clock] - 1);
	to->ns = range->to.kind ? minus_or_zero(to->ns, slack_ns + 1) : UINT64_MAX;
	return true;
}
