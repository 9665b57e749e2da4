#include "parse/schedstat/snapshot_text.h"

#include <endian.h>
#include <inttypes.h>

#define MAX_COLUMNS (48 + MAX_EXTRAS)
/* Any number of fewer digits fits in 64 bits. */
#define U64_DIGITS 20
/*
 * The out-of-tree task stealing patch adds counters to the cpu lines, and says version 16 while
 * keeping the order of 15. openEuler's CONFIG_SCHED_STEAL has more of them than the original.
 */
#define STEAL_EXTRAS 4
#define OPENEULER_STEAL_EXTRAS 7

struct numbers {
	uint64_t at[MAX_COLUMNS];
	size_t len;
};

static int bad_number(const char *start, const char *end, struct error *err)
{
	struct substr rest = { start, (size_t)(end - start) };
	const struct substr word = substr_cut(&rest, ' ');

	if (!word.len)
		return error_set(err, "stray blank between counters");
	if (substr_all_digits(word))
		return error_set(err, "'%.*s' is more than 64 bits can hold", SUBSTR_ARG(word));
	return error_set(err, "'%.*s' is not a counter", SUBSTR_ARG(word));
}

/*
 * Reads up to eight digits at once, and gives how many there were. It has no branch for each digit,
 * which would be mispredicted, because the counters' lengths vary.
 */
static size_t parse_short_number(const char *at, uint64_t *value)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	uint64_t digits, others;
	size_t len;

	memcpy(&digits, at, sizeof(digits));
	digits = le64toh(digits) ^ ones * '0';
	/* A byte's top bit ends up set unless it is from 0 to 9. */
	others = ((digits + ones * (0x80 - 10)) | digits) & ones * 0x80;
	len = others ? (size_t)__builtin_ctzll(others) / 8 : sizeof(digits);
	/* With the digits at the high end, neighbours join into pairs, fours and then eight. */
	digits = digits << (64 - 8 * len) % 64;
	digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*value = (uint32_t)(digits * 10000 + (digits >> 32));
	return len;
}

/*
 * Most of the time spent on a long recording is spent here. The byte after a line is
 * always readable and never a digit, so the inner loop needs no bound.
 */
static int parse_numbers(struct substr text, struct numbers *numbers, struct error *err)
{
	const char *at = text.at, *const end = text.at + text.len;
	size_t len = 0;

	for (; at < end; at++) {
		const char *const start = at;
		uint64_t value = 0;

		/* Most columns are always 0, so this branch is well predicted. */
		if (at[0] == '0' && at[1] == ' ')
			at++;
		else if (end - at >= (ptrdiff_t)sizeof(value))
			at += parse_short_number(at, &value);
		if (*at != ' ' || at == start) {
			for (; is_digit(*at); at++)
				value = value * 10 + (uint64_t)(*at - '0');
			if (at == start || (*at != ' ' && at != end) ||
			    (at - start >= U64_DIGITS &&
			     !substr_to_u64((struct substr){ start, (size_t)(at - start) },
					    &value)))
				return bad_number(start, end, err);
		}
		if (len == MAX_COLUMNS)
			return error_set(err, "more than the limit of %d extra counters",
					 MAX_EXTRAS);
		numbers->at[len++] = value;
	}
	numbers->len = len;
	return 0;
}

unsigned snapshot_layout(uint64_t version, unsigned forced_layout, struct error *err)
{
	if (version < OLDEST_VERSION) {
		error_format(err,
			     "schedstat version %" PRIu64
			     " is too old: versions %d to %d are supported",
			     version, OLDEST_VERSION, NEWEST_VERSION);
		return 0;
	}
	if (version > UINT16_MAX || (version > NEWEST_VERSION && !forced_layout)) {
		error_format(
			err,
			"unknown schedstat version %" PRIu64
			": if its columns are those of a known one, give --layout 15, 16 or 17",
			version);
		return 0;
	}
	return forced_layout ? forced_layout : (unsigned)version;
}

static void set_layout(struct snapshot_parser *parser, unsigned layout)
{
	parser->snap->layout = layout;
	parser->domain_line = domain_line_layout(layout);
}

static int parse_version(struct snapshot_parser *parser, struct substr line, struct error *err)
{
	uint64_t version;
	unsigned layout;

	if (!substr_skip(&line, "version ") || !substr_to_u64(line, &version))
		return error_set(err, "expected a line such as 'version 17'");
	layout = snapshot_layout(version, parser->forced_layout, err);
	if (!layout)
		return -1;
	parser->snap->version = (unsigned)version;
	parser->past_version = true;
	set_layout(parser, layout);
	return 0;
}

static int parse_timestamp(struct snapshot_parser *parser, struct substr line, struct error *err)
{
	if (!substr_skip(&line, "timestamp ") || !substr_to_u64(line, &parser->snap->jiffies))
		return error_set(
			err, "expected a line such as 'timestamp 4295000000' after the version");
	parser->past_timestamp = true;
	return 0;
}

/* The first line of a kind sets how many extras there are; the others must agree. */
static int check_count(const struct snapshot *snap, struct substr label, size_t count,
		       size_t needed, bool first, size_t *extras, struct error *err)
{
	if (count < needed)
		return error_set(err, "%.*s has %zu field%s, version %u needs %zu%s",
				 SUBSTR_ARG(label), count, plural(count),
				 snap->layout ? snap->layout : OLDEST_VERSION, needed,
				 count == domain_line_layout(16).columns
					 ? "; for an older layout, give --layout 15 or 16"
					 : "");
	if (count - needed > MAX_EXTRAS)
		return error_set(err, "more than the limit of %d extra counters", MAX_EXTRAS);
	if (first)
		*extras = count - needed;
	else if (count != needed + *extras)
		return error_set(err, "%.*s has %zu fields, but earlier lines of its kind have %zu",
				 SUBSTR_ARG(label), count, needed + *extras);
	return 0;
}

static int parse_cpu(struct snapshot_parser *parser, struct substr label, uint64_t cpu,
		     struct substr rest, struct error *err)
{
	struct snapshot *snap = parser->snap;
	struct numbers numbers;

	if (parse_numbers(rest, &numbers, err) < 0 ||
	    check_count(snap, label, numbers.len, cpu_line_layout.columns, !snap->cpus.len,
			&snap->cpu_extras, err) < 0 ||
	    snapshot_add_cpu(snap, cpu, numbers.at, err) < 0)
		return -1;
	if (snap->layout == 16 && !parser->forced_layout &&
	    (snap->cpu_extras == STEAL_EXTRAS || snap->cpu_extras == OPENEULER_STEAL_EXTRAS))
		set_layout(parser, 15);
	return 0;
}

bool snapshot_word_is_mask(struct substr word)
{
	for (size_t i = 0; i < MIN(word.len, MAX_NAME); i++)
		if (!is_digit(word.at[i]) && (word.at[i] < 'a' || word.at[i] > 'f') &&
		    word.at[i] != ',')
			return is_digit(word.at[0]);
	return true;
}

/* Takes the name and the mask off the front of *rest. */
static int parse_span(struct snapshot_parser *parser, struct substr label, uint64_t index,
		      struct substr *rest, struct snapshot_domain *domain, struct error *err)
{
	struct snapshot *snap = parser->snap;
	struct substr word = substr_cut(rest, ' ');

	if (!snap->cpus.len)
		return error_set(err, "%.*s comes before any cpu line", SUBSTR_ARG(label));
	if (index != vec_last(&snap->cpus)->nr_domains)
		return error_set(
			err, "%.*s where domain%u of cpu%u was due: a line is missing or repeated",
			SUBSTR_ARG(label), vec_last(&snap->cpus)->nr_domains,
			vec_last(&snap->cpus)->cpu);
	if (!snapshot_word_is_mask(word)) {
		domain->name = span_level_name(parser->spans, word, err);
		if (!domain->name)
			return -1;
		word = substr_cut(rest, ' ');
	}
	domain->span = span_from_mask(parser->spans, word, index, err);
	if (!domain->span)
		return -1;
	if (!snap->domains.len)
		snap->mask_width = word.len;
	else if (snap->mask_width != word.len)
		snap->mask_width = 0;
	return 0;
}

/* The first domain line shows whether the layout fits, or gives it if there was no version. */
static int check_layout(struct snapshot_parser *parser, struct substr label, bool named,
			size_t count, struct error *err)
{
	struct snapshot *snap = parser->snap;
	const bool as_wide_as_17 = count == domain_line_layout(17).columns;

	if (!snap->layout && !(named && as_wide_as_17))
		return error_set(err, NO_VERSION_MESSAGE);
	if (!snap->layout) {
		snap->version = 17;
		set_layout(parser, 17);
	}
	if (parser->forced_layout)
		return 0;
	if (snap->layout < 17 && as_wide_as_17)
		return error_set(err,
				 "%.*s has the %zu fields of version 17 but the file says %u: give "
				 "--layout 17, or --layout %u if the last nine are extra counters",
				 SUBSTR_ARG(label), count, snap->version, snap->layout);
	/*
	 * A patch that adds counters often raises the version, to a number that mainline used
	 * later.
	 */
	snap->layout_in_doubt =
		snap->layout == 16
			? snap->cpu_extras || count > parser->domain_line.columns
			: snap->layout == 17 && !named && count > parser->domain_line.columns;
	return 0;
}

static int parse_domain(struct snapshot_parser *parser, struct substr label, uint64_t index,
			struct substr rest, struct error *err)
{
	struct snapshot *snap = parser->snap;
	struct snapshot_domain domain = { 0 };
	struct numbers numbers;

	if (parse_span(parser, label, index, &rest, &domain, err) < 0 ||
	    parse_numbers(rest, &numbers, err) < 0)
		return -1;
	if ((!snap->domains.len || !snap->layout) &&
	    check_layout(parser, label, domain.name, numbers.len, err) < 0)
		return -1;
	if (check_count(snap, label, numbers.len, parser->domain_line.columns, !snap->domains.len,
			&snap->domain_extras, err) < 0)
		return -1;
	return snapshot_add_domain(snap, domain, &parser->domain_line, numbers.at, err);
}

void snapshot_parse_begin(struct snapshot_parser *parser)
{
	snapshot_clear(parser->snap);
	parser->past_version = parser->past_timestamp = false;
}

int snapshot_parse_line(struct snapshot_parser *parser, struct substr line, struct error *err)
{
	struct substr label, number;
	uint64_t index;

	if (!parser->past_version)
		return parse_version(parser, line, err);
	if (!parser->past_timestamp)
		return parse_timestamp(parser, line, err);

	number = label = substr_cut(&line, ' ');
	if (substr_skip(&number, "domain") && substr_to_u64(number, &index))
		return parse_domain(parser, label, index, line, err);
	if (substr_skip(&number, "cpu") && substr_to_u64(number, &index))
		return parse_cpu(parser, label, index, line, err);
	if (number.len != label.len && number.len && is_digit(number.at[0]))
		return error_set(err, "'%.*s' is not a CPU or a domain", SUBSTR_ARG(label));
	return 0; /* a vendor's own kind of line, such as Android's "eas" */
}

void snapshot_parse_skip_line(struct snapshot_parser *parser)
{
	if (parser->past_version) {
		parser->past_timestamp = parser->snap->lacks_timestamp = true;
		return;
	}
	parser->past_version = true;
	parser->snap->version = parser->forced_layout;
	if (parser->forced_layout)
		set_layout(parser, parser->forced_layout);
}

int snapshot_parse_without_counters(struct snapshot_parser *parser, struct substr line,
				    struct error *err)
{
	static const uint64_t zeros[MAX_COLUMNS];
	const struct substr label = substr_cut(&line, ' ');
	struct snapshot_domain domain = { 0 };
	struct substr number = label;
	uint64_t index;

	if (substr_skip(&number, "cpu") && substr_to_u64(number, &index))
		return snapshot_add_cpu(parser->snap, index, zeros, err);
	if (!substr_skip(&number, "domain") || !substr_to_u64(number, &index))
		return error_set(err, "'%.*s' is not a CPU or a domain", SUBSTR_ARG(label));
	if (parse_span(parser, label, index, &line, &domain, err) < 0)
		return -1;
	return snapshot_add_domain(parser->snap, domain, &parser->domain_line, NULL, err);
}

int snapshot_parse_end(const struct snapshot_parser *parser, struct error *err)
{
	return parser->snap->cpus.len ? 0 : error_set(err, "the snapshot has no cpu lines");
}

int snapshot_parse(struct snapshot_parser *parser, struct substr text, struct error *err)
{
	snapshot_parse_begin(parser);
	while (text.len)
		if (snapshot_parse_line(parser, substr_cut(&text, '\n'), err) < 0)
			return -1;
	return snapshot_parse_end(parser, err);
}
