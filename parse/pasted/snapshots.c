#include "parse/pasted/snapshots.h"

#include <inttypes.h>
#include <stdio.h>

#include "parse/pasted/excerpt.h"
#include "parse/pasted/line_prefix.h"
#include "parse/pasted/tidy.h"
#include "parse/sources/schedstat.h"
#include "parse/stream.h"

/* A lone number this long is a date, such as `date +%s` prints, and no piece of a counter. */
#define DATE_DIGITS 8
#define NO_COUNTERS_MESSAGE "masks with no counters, which only 'schedstats topology' can read"

/* The parts of a cpu or domain line. */
struct record {
	struct substr text; /* up to any ellipsis */
	bool is_cpu, is_named, has_ellipsis;
	uint64_t number;
	struct substr mask;
	size_t counters;
};

static struct record record_of(struct substr line)
{
	const char *dots = memmem(line.at, line.len, "...", 3);
	struct record record = { .text = line, .has_ellipsis = dots };
	struct substr label;

	/* A word that runs into the dots may have lost its end. */
	if (dots) {
		const char *blank = memrchr(line.at, ' ', (size_t)(dots - line.at));

		record.text.len = (size_t)((blank ? blank : dots) - line.at);
	}
	line = record.text;
	label = substr_word(&line);
	record.is_cpu = substr_skip(&label, "cpu");
	substr_skip(&label, "domain");
	substr_to_u64(label, &record.number);
	if (!record.is_cpu) {
		record.mask = substr_word(&line);
		record.is_named = record.mask.len && !snapshot_word_is_mask(record.mask);
		if (record.is_named)
			record.mask = substr_word(&line);
	}
	while (substr_word(&line).len)
		record.counters++;
	return record;
}

static int fail_at(const struct pasted *p, uint64_t line, struct error *err)
{
	return error_wrap(err, "%s:%" PRIu64, p->name, line);
}

static bool in_snapshot(const struct pasted *p)
{
	return p->place >= INSIDE;
}

static void skip_line(struct pasted *p, uint64_t line)
{
	if (!p->skipped++)
		p->first_skipped = line;
}

static void note_cut(struct pasted *p, uint64_t line)
{
	if (!p->first_cut)
		p->first_cut = line;
}

static void explain_none(struct pasted *p, uint64_t line, const char *why)
{
	if (!p->why_none.text[0])
		error_format(&p->why_none, "%s:%" PRIu64 ": %s", p->name, line, why);
}

/* `certain`: one of the last CPU's own lines was lost, not only what came after it. */
static void enter_gap(struct pasted *p, uint64_t line, bool certain)
{
	struct snapshot *snap = p->parser.snap;

	if (snap->cpus.len && p->place != IN_GAP) {
		cpuset_add(&p->before_gap, vec_last(&snap->cpus)->cpu);
		vec_last(&snap->cpus)->cut |= certain;
	}
	if (certain)
		note_cut(p, line);
	p->place = IN_GAP;
}

/* The sink may have taken the last sample, so the parser is pointed at the reader's again. */
static void clear_sample(struct pasted *p)
{
	sample_clear(p->reader->sample);
	p->parser.snap = &sample_edit_schedstat(p->reader->sample)->snap;
	snapshot_parse_begin(&p->parser);
	cpuset_clear(&p->before_gap);
	p->date_line = p->ellipsis_in_prose = 0;
}

/* With neither a header nor a domain, cpu lines could be those of /proc/stat or of any listing. */
static bool is_other_text(const struct pasted *p)
{
	const struct snapshot *snap = p->parser.snap;

	return !snap->version && !snap->domains.len && snap->lacks_timestamp;
}

static int check_layout(const struct pasted *p, struct error *err)
{
	const struct snapshot *snap = p->parser.snap;

	if (p->reader->hierarchy_only)
		return 0;
	if (!snap->layout)
		return error_set(err, NO_VERSION_MESSAGE);
	if (snap->layout_in_doubt)
		return error_set(
			err,
			"version %u with extra counters is a patched kernel's, whose columns "
			"may be in an older order: give --layout 15 if it is older than Linux "
			"6.10, and otherwise --layout %u",
			snap->version, snap->version);
	return 0;
}

static int deliver(struct pasted *p, struct error *err)
{
	struct sample_sink *sink = p->reader->sink;
	struct sample *sample = p->reader->sample;

	if (snapshot_parse_end(&p->parser, err) < 0 || check_layout(p, err) < 0)
		return error_wrap(err, "%s", sample->where);
	if (excerpt_mark_cut_cpus(p->parser.snap, &p->before_gap))
		note_cut(p, p->line);
	if (!p->info)
		p->info = sink->begin(sink, INPUT_TEXT, p->name, err);
	p->snapshots++;
	return p->info ? sink->sample(sink, sample, err) : -1;
}

static int end_snapshot(struct pasted *p, struct error *err)
{
	int status = 0;

	if (!in_snapshot(p))
		return 0;
	enter_gap(p, p->line, false);
	p->place = OUTSIDE;
	if (is_other_text(p)) {
		explain_none(p, p->version_line, NO_VERSION_MESSAGE);
		for (size_t i = 0; i < p->parser.snap->cpus.len; i++)
			skip_line(p, p->version_line);
	} else if (!p->parser.snap->cpus.len && (p->snapshots || p->why_none.text[0])) {
		note_cut(p, p->line);
	} else {
		status = deliver(p, err);
	}
	clear_sample(p);
	return status;
}

/* Takes the remembered version, if there is one. `timestamp` may be empty. */
static int begin_snapshot(struct pasted *p, struct substr timestamp, uint64_t line,
			  struct error *err)
{
	struct sample *sample = p->reader->sample;

	if (end_snapshot(p, err) < 0)
		return -1;
	if (!p->version.len)
		p->version_line = line;
	snprintf(sample->where, sizeof(sample->where), "%.200s:%" PRIu64, p->name, p->version_line);
	p->place = INSIDE;
	if (!p->version.len)
		snapshot_parse_skip_line(&p->parser);
	else if (snapshot_parse_line(&p->parser, substr_of(buf_str(&p->version)), err) < 0)
		return fail_at(p, p->version_line, err);
	p->version.len = 0;
	if (!timestamp.len)
		snapshot_parse_skip_line(&p->parser);
	else if (snapshot_parse_line(&p->parser, timestamp, err) < 0)
		return fail_at(p, line, err);
	return 0;
}

static void remember_prefix(struct pasted *p, bool prefixed, uint64_t host)
{
	p->prefixed = prefixed;
	p->parser.snap->host = host;
}

/* True if the record can be the next line of the present snapshot. */
static bool is_due(const struct pasted *p, const struct record *record)
{
	const struct snapshot *snap = p->parser.snap;

	if (!in_snapshot(p) || !snap->cpus.len)
		return record->is_cpu && p->place >= AFTER_VERSION;
	return record->is_cpu ? record->number > vec_last(&snap->cpus)->cpu
			      : record->number == vec_last(&snap->cpus)->nr_domains;
}

/* How many counters the record has beyond what its kind needs; negative if it is short. */
static int64_t surplus(const struct pasted *p, const struct record *record, bool with_extras)
{
	const struct snapshot *snap = p->parser.snap;
	const unsigned layout = snap->layout ? snap->layout : record->is_named ? 17 : 15;
	size_t needed = (record->is_cpu ? cpu_line_layout : domain_line_layout(layout)).columns;

	if (with_extras)
		needed += record->is_cpu ? snap->cpu_extras : snap->domain_extras;
	return (int64_t)record->counters - (int64_t)needed;
}

/* Such as the output of `ls` in debugfs, or "cpu0 1024". */
static bool is_listing(const struct pasted *p, const struct record *record, bool cut_here)
{
	const struct snapshot *snap = p->parser.snap;
	const bool is_bare = !record->counters && !record->mask.len;

	if (record->counters >= FEWEST_RECORD_NUMBERS || (cut_here && is_due(p, record)))
		return false;
	if (!p->reader->hierarchy_only)
		return is_bare || !is_due(p, record);
	if (!record->is_cpu)
		return is_bare;
	/* A bare cpu label is a record, unless it comes out of turn after a whole snapshot. */
	return is_bare && in_snapshot(p) && !snap->lacks_timestamp && !is_due(p, record);
}

/* The mask that ends a line may have been cut too. */
static bool mask_is_whole(const struct pasted *p, const struct record *record, bool cut_here)
{
	const struct snapshot *snap = p->parser.snap;

	if (!record->mask.len || record->counters || record->has_ellipsis)
		return record->mask.len;
	return snap->mask_width ? record->mask.len == snap->mask_width : !cut_here;
}

/* A CPU's line is of no use without its counters, unless only the hierarchy is wanted. */
static int take_short_record(struct pasted *p, const struct record *record, bool cut_here,
			     struct error *err)
{
	const bool hierarchy_only = p->reader->hierarchy_only;

	if (!hierarchy_only)
		note_cut(p, p->held.line);
	/* Its domain lines may have been left out with its counters. */
	if (record->is_cpu && record->has_ellipsis && record->number < MAX_CPUS)
		cpuset_add(&p->before_gap, (uint32_t)record->number);
	if (record->is_cpu ? hierarchy_only : mask_is_whole(p, record, cut_here))
		return snapshot_parse_without_counters(&p->parser, record->text, err);
	if (record->has_ellipsis)
		explain_none(p, p->held.line,
			     record->is_cpu ? NO_COUNTERS_MESSAGE
					    : "the mask runs into the dots, so it may be cut");
	note_cut(p, p->held.line);
	enter_gap(p, p->held.line, !record->is_cpu);
	return 0;
}

static int parse_record(struct pasted *p, const struct record *record, bool cut_here,
			struct error *err)
{
	const struct snapshot *snap = p->parser.snap;

	if (record->has_ellipsis || (cut_here && surplus(p, record, true) < 0))
		return take_short_record(p, record, cut_here, err);
	if (p->held.wrapped && surplus(p, record, false) > 0 && !p->reader->layout &&
	    !p->reader->hierarchy_only)
		return error_set(err,
				 "this wrapped line has too many fields: a number was split in "
				 "two, or the kernel has extra counters (then give --layout)");
	if (snapshot_parse_line(&p->parser, record->text, err) == 0)
		return 0;
	if (p->reader->hierarchy_only)
		return take_short_record(p, record, cut_here, err);
	if (!snap->domains.len && record->counters < FEWEST_RECORD_NUMBERS) {
		const struct error cause = *err;

		error_format(err, "%s; 'schedstats topology' needs only the masks", cause.text);
	}
	return -1;
}

/*
 * Without a header, a snapshot starts at the first cpu line, and again where the CPUs start over.
 */
static bool starts_snapshot(const struct pasted *p, const struct record *record)
{
	if (!in_snapshot(p))
		return true;
	return record->is_cpu && !is_due(p, record) &&
	       (p->parser.snap->lacks_timestamp || p->reader->hierarchy_only);
}

static int begin_without_header(struct pasted *p, const struct record *record, struct error *err)
{
	if (!record->is_cpu) {
		error_format(err, "a domain line with no cpu line before it");
		return fail_at(p, p->held.line, err);
	}
	if (p->place == AFTER_VERSION && !p->reader->layout && !p->reader->hierarchy_only) {
		error_format(err,
			     "counters with no 'timestamp' line before them; with --layout they "
			     "are read without it");
		return fail_at(p, p->held.line, err);
	}
	if (p->place != AFTER_VERSION)
		p->version.len = 0;
	if (begin_snapshot(p, substr_of(""), p->held.line, err) < 0)
		return -1;
	remember_prefix(p, p->held.prefixed, p->held.host);
	return 0;
}

/* If no CPU is missing across a marked gap, it was domain lines that were left out. */
static void leave_gap(struct pasted *p, const struct record *record)
{
	struct snapshot *snap = p->parser.snap;

	if (p->place == IN_GAP && p->gap_is_marked && snap->cpus.len &&
	    record->number == vec_last(&snap->cpus)->cpu + 1) {
		vec_last(&snap->cpus)->cut = true;
		note_cut(p, p->held.line - 1);
	}
	if (p->ellipsis_in_prose) {
		snap->excerpt = true;
		note_cut(p, p->ellipsis_in_prose);
	}
	p->gap_is_marked = p->follows_prose = false;
	p->place = INSIDE;
}

static int stray_numbers(const struct pasted *p, uint64_t line, struct error *err)
{
	error_format(err,
		     "numbers that belong to no line: was the line above split inside a number?");
	return fail_at(p, line, err);
}

/* `cut_here`: the input ends, or an ellipsis stands, right after the held record. */
static int release_held(struct pasted *p, bool cut_here, struct error *err)
{
	struct record record;

	if (!p->held.text.len)
		return 0;
	record = record_of(substr_of(buf_str(&p->held.text)));
	p->held.text.len = 0;
	if (p->place == IN_PROC_STAT || (p->place == IN_GAP && !record.is_cpu)) {
		skip_line(p, p->held.line);
		return 0;
	}
	if (is_listing(p, &record, cut_here || record.has_ellipsis)) {
		if (record.mask.len)
			explain_none(p, p->held.line, NO_COUNTERS_MESSAGE);
		if (in_snapshot(p))
			enter_gap(p, p->held.line, false);
		skip_line(p, p->held.line);
		return 0;
	}
	if (starts_snapshot(p, &record) && begin_without_header(p, &record, err) < 0)
		return -1;
	if (p->date_line)
		return stray_numbers(p, p->date_line, err);
	if (p->prefixed && p->held.host != p->parser.snap->host) {
		error_format(err,
			     "the prefix names another host or program than that of %s: pick "
			     "one host's lines with grep",
			     p->reader->sample->where);
		return fail_at(p, p->held.line, err);
	}
	leave_gap(p, &record);
	return parse_record(p, &record, cut_here, err) < 0 ? fail_at(p, p->held.line, err) : 0;
}

static bool held_is_short(const struct pasted *p)
{
	const struct record record = record_of(substr_of_buf(&p->held.text));

	return surplus(p, &record, true) < 0;
}

/* In wrapped text, a short number could be the end of a counter that was split. */
static bool is_date(const struct pasted *p, struct substr line)
{
	const struct substr first = substr_word(&line);

	substr_word(&line);
	return !line.len &&
	       (first.len >= DATE_DIGITS || !p->any_wrapped || !substr_all_digits(first));
}

static int take_numbers(struct pasted *p, struct substr line, struct error *err)
{
	if (p->held.text.len && (held_is_short(p) || !is_date(p, line))) {
		buf_putc(&p->held.text, ' ');
		buf_add(&p->held.text, line.at, line.len);
		p->held.wrapped = p->any_wrapped = true;
		return p->held.text.len > MAX_LINE ? release_held(p, false, err) : 0;
	}
	if (release_held(p, false, err) < 0)
		return -1;
	if (p->place == INSIDE && !is_date(p, line))
		return stray_numbers(p, p->line, err);
	if (p->place == INSIDE)
		p->date_line = p->line;
	skip_line(p, p->line);
	return 0;
}

static void take_ellipsis(struct pasted *p)
{
	struct snapshot *snap = p->parser.snap;

	snap->excerpt = true;
	note_cut(p, p->line);
	/* If no CPU has shown a domain yet, nothing can tell whether this one has any. */
	enter_gap(p, p->line, !snap->domains.len);
}

static void take_other_line(struct pasted *p, enum line_kind kind, struct substr line)
{
	const struct substr version = tidy_trailing_version(line);

	if (in_snapshot(p) && (kind == LINE_ELLIPSIS || substr_is(line, "--"))) {
		if (kind == LINE_ELLIPSIS && p->follows_prose)
			p->ellipsis_in_prose = p->line;
		else if (kind == LINE_ELLIPSIS)
			take_ellipsis(p);
		enter_gap(p, p->line, false);
		p->gap_is_marked = true;
	} else if (p->place == INSIDE) {
		p->place = IN_VENDOR_LINE;
	}
	p->follows_prose |= kind == LINE_PROSE;
	if (tidy_is_perf_report(line))
		explain_none(p, p->line,
			     "this is a report that 'perf sched stats' printed, which has averages "
			     "and no snapshots: give the perf.data that it was made from");
	if (kind != LINE_VERSION)
		skip_line(p, p->line);
	/* A later boot that has run for longer cannot be told by its counters. */
	if (memmem(line.at, line.len, "reboot", 6) || memmem(line.at, line.len, "Reboot", 6))
		p->mentions_reboot = true;
	p->version.len = 0;
	buf_add(&p->version, version.at, version.len);
	if (version.len)
		p->version_line = p->line;
}

/* After a bare domain label, the rest of the line starts with a level's name. */
static bool continues_label(const struct pasted *p, enum line_kind kind)
{
	const struct substr held = substr_of_buf(&p->held.text);

	return (kind == LINE_VENDOR || kind == LINE_PROSE) && substr_starts(held, "domain") &&
	       !memchr(held.at, ' ', held.len);
}

static int take_one_line(struct pasted *p, struct substr line, struct substr prefix,
			 struct error *err)
{
	const enum line_kind kind = tidy_kind(line);

	if (kind == LINE_BLANK)
		return 0;
	if ((kind == LINE_NUMBERS && !(p->prefixed && in_snapshot(p))) || continues_label(p, kind))
		return take_numbers(p, line, err);
	if (release_held(p, kind == LINE_ELLIPSIS, err) < 0)
		return -1;
	if (kind == LINE_CPU || kind == LINE_DOMAIN) {
		p->held = (struct held_record){ p->held.text, p->line, line_prefix_host(prefix),
						.prefixed = prefix.len };
		buf_add(&p->held.text, line.at, line.len);
		return 0;
	}
	if (kind == LINE_TIMESTAMP) {
		if (begin_snapshot(p, line, p->line, err) < 0)
			return -1;
		remember_prefix(p, prefix.len, line_prefix_host(prefix));
		return 0;
	}
	if (kind == LINE_VERSION || kind == LINE_PROC_STAT) {
		if (end_snapshot(p, err) < 0)
			return -1;
		p->place = kind == LINE_VERSION ? AFTER_VERSION : IN_PROC_STAT;
	}
	take_other_line(p, kind, line);
	return 0;
}

/*
 * Prose may quote a line, and in reflowed text a line starts with the last numbers of the one
 * before. So in a snapshot with no prefix, one is believed only before the record that is due.
 */
static int prefix_is_believed(struct pasted *p, struct substr prefix, struct substr rest,
			      struct error *err)
{
	const enum line_kind kind = tidy_kind(tidy_without_remark(rest));
	const bool is_record = kind == LINE_CPU || kind == LINE_DOMAIN;
	struct record record;

	if (p->held.text.len ? p->held.prefixed : p->prefixed && in_snapshot(p))
		return kind != LINE_VERSION;
	if (tidy_kind(prefix) == LINE_NUMBERS && p->held.text.len)
		return false;
	if (!is_record)
		return kind == LINE_PROC_STAT || (kind == LINE_TIMESTAMP && p->version.len);
	if (tidy_kind(prefix) == LINE_CPU || tidy_kind(prefix) == LINE_DOMAIN)
		return false;
	if (release_held(p, false, err) < 0)
		return -1;
	record = record_of(rest);
	return is_due(p, &record) || (record.is_cpu && !in_snapshot(p));
}

int pasted_take_line(struct pasted *p, struct substr line, struct error *err)
{
	struct substr prefix = { line.at, line_prefix_length(line) };
	const int believed =
		prefix.len ? prefix_is_believed(p, prefix, substr_from(line, prefix.len), err) : 0;

	if (believed < 0)
		return -1;
	prefix.len = believed ? prefix.len : 0;
	for (line = tidy_without_remark(substr_from(line, prefix.len)); line.len;)
		if (take_one_line(p, tidy_split(&line), prefix, err) < 0)
			return -1;
	return 0;
}

int pasted_take_clean_line(struct pasted *p, struct substr line, struct error *err)
{
	struct substr rest = line;
	const bool is_cpu = substr_skip(&rest, "cpu");
	const struct snapshot *snap;

	if (p->place != INSIDE || !(is_cpu || substr_skip(&rest, "domain")) || !rest.len ||
	    !is_digit(rest.at[0]))
		return 0;
	if (release_held(p, false, err) < 0)
		return -1;
	snap = p->parser.snap;
	return p->place == INSIDE && !p->date_line &&
	       (is_cpu ? snap->cpus.len : snap->domains.len) &&
	       snapshot_parse_line(&p->parser, line, err) == 0;
}

/* Without its newline, a last cpu line may have lost digits. It has, if domains were due. */
static void drop_doubtful_cpu(struct pasted *p)
{
	struct snapshot *snap = p->parser.snap;
	AUTO_CPUSET struct cpuset spanned = { 0 };

	if (p->place != INSIDE || !snap->cpus.len || vec_last(&snap->cpus)->nr_domains)
		return;
	snapshot_spanned(snap, &spanned);
	if (cpuset_has(&spanned, vec_last(&snap->cpus)->cpu)) {
		snapshot_drop_last_cpu(snap);
		note_cut(p, p->line);
	}
}

/* Most files end in a dead field, which has no digits to lose. */
static bool ends_in_live_field(const struct pasted *p)
{
	const struct snapshot *snap = p->parser.snap;

	return p->place == INSIDE && !p->date_line && snap->cpus.len &&
	       (!vec_last(&snap->cpus)->nr_domains || snap->domain_extras);
}

static int found_none(struct pasted *p, struct error *err)
{
	if (p->place == AFTER_VERSION)
		explain_none(p, p->line, "the snapshot ends after its version");
	explain_none(p, MAX(p->line, 1),
		     p->line ? "no snapshot: found no line such as 'version 17'"
			     : "the input is empty");
	*err = p->why_none;
	return -1;
}

int pasted_finish(struct pasted *p, bool last_line_whole, struct error *err)
{
	bool doubtful;

	if (release_held(p, !last_line_whole, err) < 0)
		return -1;
	if (!last_line_whole)
		drop_doubtful_cpu(p);
	doubtful = !last_line_whole && !p->first_cut && ends_in_live_field(p);
	if (p->place == AFTER_VERSION)
		note_cut(p, p->line);
	if (end_snapshot(p, err) < 0) {
		const struct error cause = *err;

		if (doubtful)
			error_format(err,
				     "%s (or line %" PRIu64
				     ", which has no newline, was cut short)",
				     cause.text, p->line);
		return -1;
	}
	if (!p->info)
		return found_none(p, err);
	if (doubtful)
		notes_add(&p->info->notes, "no-final-newline", NULL,
			  "%s ends without a newline. If it was cut there, its last counter is too "
			  "small.",
			  p->name);
	if (p->first_cut)
		notes_add(&p->info->notes, "truncated", NULL,
			  "%s is cut short at line %" PRIu64 "; only its whole lines are used.",
			  p->name, p->first_cut);
	if (p->skipped)
		notes_add(&p->info->notes, "skipped-lines", NULL,
			  "%s: skipped %" PRIu64 " line%s of other text, from line %" PRIu64 ".%s",
			  p->name, p->skipped, plural(p->skipped), p->first_skipped,
			  p->mentions_reboot && p->snapshots > 1
				  ? " It speaks of a reboot: if the snapshots are of different "
				    "boots, read each alone with --snapshot."
				  : "");
	return 0;
}

void pasted_init(struct pasted *p, const struct reader *reader, const char *name)
{
	*p = (struct pasted){ reader, name, .parser = { NULL, reader->spans, reader->layout } };
	clear_sample(p);
}

void pasted_free(struct pasted *p)
{
	buf_free(&p->version);
	buf_free(&p->held.text);
	cpuset_free(&p->before_gap);
}
