#include "parse/pasted.h"

#include <inttypes.h>
#include <stdio.h>

#include "parse/snapshot_text.h"
#include "parse/sources/schedstat.h"
#include "parse/tidy.h"

/* A lone number this long is a date, such as `date +%s` prints, and no piece of a counter. */
#define DATE_DIGITS 8

enum place {
	OUTSIDE,
	IN_PROC_STAT,
	AFTER_VERSION,
	INSIDE,
	IN_VENDOR_LINE, /* numbers here are the rest of a line that is skipped */
	IN_GAP,		/* domain lines here could be any CPU's */
};

struct pasted {
	const struct reader *reader;
	struct stream *stream;
	struct run_info *info; /* NULL until the first snapshot */
	struct snapshot_parser parser;
	enum place place;
	uint64_t line, snapshots;
	struct tidier tidy;
	struct buf soft_broken;

	struct buf version; /* the line that a timestamp would make the start of a snapshot */
	uint64_t version_line;

	struct buf held; /* a record that the next line may continue */
	uint64_t held_line;
	bool held_wrapped, any_wrapped;
	uint64_t date_line; /* of a number taken for a date; no record may follow it */

	struct cpuset before_gap; /* CPUs that may have lost their outer domains */
	uint64_t skipped, first_skipped, first_cut;
};

static int fail_at(const struct pasted *p, uint64_t line, struct error *err)
{
	return error_wrap(err, "%s:%" PRIu64, p->stream->name, line);
}

static bool in_snapshot(const struct pasted *p)
{
	return p->place >= INSIDE;
}

static void skip_line(struct pasted *p)
{
	if (!p->skipped++)
		p->first_skipped = p->line;
}

static void note_cut(struct pasted *p, uint64_t line)
{
	if (!p->first_cut)
		p->first_cut = line;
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

/* How many fields the held record has beyond what its kind needs; negative if it is short. */
static int64_t held_surplus(const struct pasted *p, bool with_extras)
{
	const struct snapshot *snap = p->parser.snap;
	struct substr rest = substr_of_buf(&p->held);
	const bool is_cpu = substr_starts(substr_word(&rest), "cpu");
	size_t needed = is_cpu ? cpu_line_layout.columns : p->parser.domain_line.columns + 1;
	int64_t fields = 0;

	for (struct substr word; (word = substr_word(&rest)).len; fields++)
		needed += !fields && !is_cpu && !snapshot_word_is_mask(word);
	if (with_extras)
		needed += is_cpu ? snap->cpu_extras : snap->domain_extras;
	return fields - (int64_t)needed;
}

/* `cut_here`: the input ends, or an ellipsis stands, right after the held record. */
static int release_held(struct pasted *p, bool cut_here, struct error *err)
{
	int status = 0;

	if (!p->held.len)
		return 0;
	if (cut_here && held_surplus(p, true) < 0)
		enter_gap(p, p->held_line, true);
	else if (p->held_wrapped && held_surplus(p, false) > 0 && !p->reader->layout)
		status = error_set(err,
				   "this wrapped line has too many fields: a number was split in "
				   "two, or the kernel has extra counters (then give --layout)");
	else
		status = snapshot_parse_line(&p->parser, substr_of(buf_str(&p->held)), err);
	p->held.len = 0;
	return status < 0 ? fail_at(p, p->held_line, err) : 0;
}

/* An excerpt can end amid a CPU's domains. The other CPUs' masks give that away. */
static void mark_cut_cpus(struct pasted *p)
{
	struct snapshot *snap = p->parser.snap;
	AUTO_CPUSET struct cpuset listed = { 0 };

	snapshot_listed(snap, &listed);
	vec_for_each(cpu, &snap->cpus) {
		const struct span *top = snapshot_partition(snap, cpu);

		if (!cpuset_has(&p->before_gap, cpu->cpu))
			continue;
		vec_for_each(other, &snap->cpus) {
			const struct span *wider = snapshot_partition(snap, other);

			cpu->cut |= wider && wider->count > (top ? top->count : 0) &&
				    cpuset_has(&wider->cpus, cpu->cpu);
		}
		if (cpu->cut)
			note_cut(p, p->line);
		/* With CPUs missing, a wider domain may have been lost unseen. */
		cpu->cut |= top && !cpuset_subset(&top->cpus, &listed);
	}
}

static int end_snapshot(struct pasted *p, struct error *err)
{
	struct sample_sink *sink = p->reader->sink;
	struct sample *sample = p->reader->sample;

	if (release_held(p, false, err) < 0)
		return -1;
	if (!in_snapshot(p))
		return 0;
	enter_gap(p, p->line, false);
	p->place = OUTSIDE;
	if (!p->parser.snap->cpus.len && p->snapshots) {
		note_cut(p, p->line);
		return 0;
	}
	if (snapshot_parse_end(&p->parser, err) < 0)
		return error_wrap(err, "%s", sample->where);
	mark_cut_cpus(p);
	if (!p->info)
		p->info = sink->begin(sink, INPUT_TEXT, p->stream->name, err);
	p->snapshots++;
	return p->info ? sink->sample(sink, sample, err) : -1;
}

static void remember_version(struct pasted *p, struct substr version)
{
	p->version.len = 0;
	buf_add(&p->version, version.at, version.len);
	p->version_line = p->line;
}

static int begin_snapshot(struct pasted *p, struct substr timestamp, struct error *err)
{
	struct sample *sample = p->reader->sample;

	if (end_snapshot(p, err) < 0)
		return -1;
	if (!p->version.len) {
		error_format(err, "a timestamp with no 'version' line before it");
		return fail_at(p, p->line, err);
	}
	sample_clear(sample);
	snprintf(sample->where, sizeof(sample->where), "%.200s:%" PRIu64, p->stream->name,
		 p->version_line);
	p->parser.snap = &sample_edit_schedstat(sample)->snap;
	snapshot_parse_begin(&p->parser);
	cpuset_clear(&p->before_gap);
	p->date_line = 0;
	p->place = INSIDE;
	if (snapshot_parse_line(&p->parser, substr_of_buf(&p->version), err) < 0)
		return fail_at(p, p->version_line, err);
	p->version.len = 0;
	return snapshot_parse_line(&p->parser, timestamp, err) < 0 ? fail_at(p, p->line, err) : 0;
}

static int stray_numbers(const struct pasted *p, uint64_t line, struct error *err)
{
	error_format(err,
		     "numbers that belong to no line: was the line above split inside a number?");
	return fail_at(p, line, err);
}

static int take_record(struct pasted *p, struct substr line, bool is_cpu, struct error *err)
{
	if (p->place == IN_PROC_STAT || (p->place == IN_GAP && !is_cpu)) {
		skip_line(p);
		return 0;
	}
	if (!in_snapshot(p)) {
		error_format(err, "counters with no '%s' line before them",
			     p->place == AFTER_VERSION ? "timestamp" : "version");
		return fail_at(p, p->line, err);
	}
	if (p->date_line)
		return stray_numbers(p, p->date_line, err);
	if (memmem(line.at, line.len, "...", 3)) {
		note_cut(p, p->line);
		enter_gap(p, p->line, !is_cpu);
		return 0;
	}
	p->place = INSIDE;
	buf_add(&p->held, line.at, line.len);
	p->held_line = p->line;
	p->held_wrapped = false;
	return 0;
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
	if (p->held.len && (held_surplus(p, true) < 0 || !is_date(p, line))) {
		buf_putc(&p->held, ' ');
		buf_add(&p->held, line.at, line.len);
		p->held_wrapped = p->any_wrapped = true;
		return p->held.len > MAX_LINE ? release_held(p, false, err) : 0;
	}
	if (p->place == INSIDE && !is_date(p, line))
		return stray_numbers(p, p->line, err);
	if (p->place == INSIDE)
		p->date_line = p->line;
	skip_line(p);
	return 0;
}

static void take_ellipsis(struct pasted *p)
{
	struct snapshot *snap = p->parser.snap;

	if (!in_snapshot(p))
		return;
	snap->excerpt = true;
	note_cut(p, p->line);
	/* If no CPU has shown a domain yet, nothing can tell whether this one has any. */
	enter_gap(p, p->line, !snap->domains.len);
}

static int take_line(struct pasted *p, struct substr line, struct error *err)
{
	const enum line_kind kind = tidy_kind(line);

	if (kind == LINE_BLANK)
		return 0;
	/* After a bare label, the rest of the line starts with a level's name. */
	if (kind == LINE_NUMBERS ||
	    (p->held.len && kind != LINE_ELLIPSIS && !strchr(buf_str(&p->held), ' ')))
		return take_numbers(p, line, err);
	if (release_held(p, kind == LINE_ELLIPSIS, err) < 0)
		return -1;

	switch (kind) {
	case LINE_TIMESTAMP:
		return begin_snapshot(p, line, err);
	case LINE_CPU:
	case LINE_DOMAIN:
		return take_record(p, line, kind == LINE_CPU, err);
	case LINE_VERSION:
	case LINE_PROC_STAT:
		if (end_snapshot(p, err) < 0)
			return -1;
		p->place = kind == LINE_VERSION ? AFTER_VERSION : IN_PROC_STAT;
		break;
	case LINE_ELLIPSIS:
		take_ellipsis(p);
		break;
	default:
		if (p->place == INSIDE)
			p->place = IN_VENDOR_LINE;
	}
	if (kind != LINE_VERSION)
		skip_line(p);
	remember_version(p, tidy_trailing_version(line));
	return 0;
}

/*
 * Once the first line of its kind has set the width, a clean line needs no tidying.
 * Gives 1 if the line was taken, and 0 if it needs a closer look.
 */
static int take_clean_line(struct pasted *p, struct substr line, struct error *err)
{
	const struct snapshot *snap = p->parser.snap;
	struct substr rest = line;
	const bool is_cpu = substr_skip(&rest, "cpu");

	if (p->place != INSIDE || p->date_line || p->soft_broken.len ||
	    !(is_cpu || substr_skip(&rest, "domain")) || !rest.len || !is_digit(rest.at[0]))
		return 0;
	if (release_held(p, false, err) < 0)
		return -1;
	return (is_cpu ? snap->cpus.len : snap->domains.len) &&
	       snapshot_parse_line(&p->parser, line, err) == 0;
}

static int take_untidy_line(struct pasted *p, struct substr raw, struct error *err)
{
	struct substr line;

	if (memchr(raw.at, '\0', raw.len)) {
		error_format(err, "binary data: this is not a recording, a perf.data or "
				  "/proc/schedstat text");
		return fail_at(p, p->line, err);
	}
	/* Quoted-printable mail marks the breaks that it adds. */
	if (substr_ends(raw, "=") && raw.len > 1 && raw.at[raw.len - 2] != '=' && in_snapshot(p) &&
	    p->soft_broken.len < MAX_LINE) {
		buf_add(&p->soft_broken, raw.at, raw.len - 1);
		return 0;
	}
	if (p->soft_broken.len) {
		buf_add(&p->soft_broken, raw.at, raw.len);
		raw = substr_of_buf(&p->soft_broken);
		p->soft_broken.len = 0;
	}
	for (line = tidy_line(&p->tidy, raw); line.len;)
		if (take_line(p, tidy_split(&line), err) < 0)
			return -1;
	return 0;
}

/* Gives 1 and a line, or 0 at the end. *ended says whether the line had its newline. */
static int next_line(struct pasted *p, struct substr *line, bool *ended, struct error *err)
{
	struct stream *stream = p->stream;
	const char *end;

	for (;;) {
		*line = stream_peek(stream);
		end = memchr(line->at, '\n', line->len);
		if (end || stream->ended || line->len > MAX_LINE)
			break;
		if (stream_fill(stream, 2 * line->len + 1, err) < 0)
			return -1;
	}
	if (!end) /* old Macintosh files have only these */
		end = memchr(line->at, '\r', line->len);
	if (!line->len)
		return 0;
	p->line++;
	*ended = end;
	line->len = end ? (size_t)(end - line->at) : line->len;
	if (line->len > MAX_LINE) {
		error_format(err, LONG_LINE_MESSAGE);
		return fail_at(p, p->line, err);
	}
	stream_use(stream, line->len + *ended);
	line->len -= substr_ends(*line, "\r");
	return 1;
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

static int finish(struct pasted *p, bool last_line_whole, struct error *err)
{
	const char *name = p->stream->name;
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

		return doubtful ? error_set(err,
					    "%s (or line %" PRIu64
					    ", which has no newline, was cut short)",
					    cause.text, p->line)
				: -1;
	}
	if (doubtful && p->info)
		notes_add(&p->info->notes, "no-final-newline", NULL,
			  "%s ends without a newline. If it was cut there, its last counter is too "
			  "small.",
			  name);
	if (!p->info)
		return error_set(err, "%s:%" PRIu64 ": %s", name, MAX(p->line, 1),
				 !p->line ? "the input is empty"
				 : p->place == AFTER_VERSION
					 ? "the snapshot ends after its version"
					 : "no snapshot: found no line such as 'version 17'");
	if (p->first_cut)
		notes_add(&p->info->notes, "truncated", NULL,
			  "%s is cut short at line %" PRIu64 "; only its whole lines are used.",
			  name, p->first_cut);
	if (p->skipped)
		notes_add(&p->info->notes, "skipped-lines", NULL,
			  "%s: skipped %" PRIu64 " line%s of other text, from line %" PRIu64 ".",
			  name, p->skipped, plural(p->skipped), p->first_skipped);
	return 0;
}

int pasted_read(struct stream *stream, const struct reader *reader, struct error *err)
{
	struct pasted p = {
		.reader = reader,
		.stream = stream,
		.parser = { &sample_edit_schedstat(reader->sample)->snap, reader->spans,
			    reader->layout },
	};
	struct substr line;
	bool whole = true;
	int status;

	while ((status = next_line(&p, &line, &whole, err)) > 0) {
		status = take_clean_line(&p, line, err);
		if (status == 0)
			status = take_untidy_line(&p, line, err);
		if (status < 0)
			break;
	}
	if (status == 0)
		status = finish(&p, whole, err);
	buf_free(&p.tidy.line);
	buf_free(&p.soft_broken);
	buf_free(&p.version);
	buf_free(&p.held);
	cpuset_free(&p.before_gap);
	return status;
}
