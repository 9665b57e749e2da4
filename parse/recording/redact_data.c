#include "parse/recording/checkpoint.h"
#include "parse/recording/redact.h"
#include "parse/sources/trace.h"

/* Of a line of the source "threads", before the name. */
#define THREAD_WORDS 7

struct line {
	struct buf *out;
	struct pseudonyms *known;
	struct substr rest; /* its parts that are still to come, with tabs between them */
};

static bool is_only(struct substr text, const char *characters)
{
	return substr_span(text, characters) == text.len;
}

static bool is_among(struct substr word, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (substr_is(word, names[i]))
			return true;
	return false;
}

/* True for a number, a list of CPUs, a bucket, a state, flags, and the format's own words. */
static bool is_of_format(struct substr word)
{
	static const char *const kinds[] = {
		"gone",	     "from",	   "waits",   "ancestors",  "autogroup", "life",
		"cpuset",    "cpu",	   "open",    "causes",	    "holder",	 "wait",
		"wasted",    "balancing",  "lost",    "outcomes",   "refusals",	 "refused",
		"by-others", "for-others", "tunable", "placements",
	};

	return word.len == 1 || is_only(word, "0123456789-,:") || is_only(word, "wkre") ||
	       is_only(word, "np1ic") || is_among(word, kinds, ARRAY_SIZE(kinds)) ||
	       is_among(word, wait_cause_names, NR_CAUSES) ||
	       is_among(word, move_cause_names, NR_MOVE_CAUSES) ||
	       is_among(word, refusal_names, NR_REFUSALS) ||
	       is_among(word, loss_names, NR_LOSSES) || is_among(word, tunable_names, NR_TUNABLES);
}

/* Appends the words up to the first that could be a name. Returns false if there are none. */
static bool keep_words(const struct line *line, struct substr words)
{
	struct substr rest = words, word;
	size_t len = 0;

	while ((word = substr_word(&rest)).len && is_of_format(word))
		len = words.len - rest.len;
	buf_add(line->out, words.at, len);
	return len;
}

/* `kinds` has a letter for each part: c for a cgroup, and t for a task. */
static void replace_names(struct line *line, const char *kinds)
{
	for (; *kinds; kinds++) {
		buf_putc(line->out, '\t');
		(*kinds == 'c' ? pseudonym_put_cgroup : pseudonym_put_task)(
			line->out, line->known, substr_cut(&line->rest, '\t'));
	}
}

/* For so many words, and then a task's name, which may have blanks. */
static bool replace_last_name(const struct line *line, struct substr text, size_t count)
{
	struct substr name = text;

	while (count--)
		substr_word(&name);
	if (!keep_words(line, (struct substr){ text.at, text.len - name.len }))
		return false;
	buf_fill(line->out, ' ', substr_skip(&name, " "));
	pseudonym_put_task(line->out, line->known, name);
	return true;
}

static bool redact_task(struct line *line)
{
	const struct substr words = substr_cut(&line->rest, '\t');

	if (!keep_words(line, words))
		return false;
	if (is_digit(words.at[0]))
		replace_names(line, "ctt");
	while (line->rest.len) {
		struct substr part = substr_cut(&line->rest, '\t');

		buf_putc(line->out, '\t');
		if (substr_skip(&part, "cpuset ")) {
			buf_puts(line->out, "cpuset ");
			pseudonym_put_cgroup(line->out, line->known, part);
		} else if (!keep_words(line, part)) {
			line->out->len--;
		}
	}
	return true;
}

static bool redact_thread(struct line *line)
{
	return replace_last_name(line, line->rest, THREAD_WORDS);
}

static bool redact_cgroup(struct line *line)
{
	if (!keep_words(line, substr_cut(&line->rest, '\t')) || !substr_starts(line->rest, "/"))
		return false;
	buf_putc(line->out, '\t');
	pseudonym_put_cgroup(line->out, line->known, line->rest);
	return true;
}

static void redact_wait(struct line *line)
{
	replace_names(line, "ct");
	while (line->rest.len) {
		buf_putc(line->out, '\t');
		replace_last_name(line, substr_cut(&line->rest, '\t'), 2);
	}
}

static bool redact_trace(struct line *line)
{
	const struct substr words = substr_cut(&line->rest, '\t');

	if (!keep_words(line, words))
		return false;
	if (substr_starts(words, "holder "))
		replace_names(line, "ctt");
	else if (substr_starts(words, "refused "))
		replace_names(line, "t");
	else if (substr_starts(words, "wait "))
		redact_wait(line);
	return true;
}

/* clang-format off */
static const struct source_rule {
	const char *source;
	/* Returns false to leave the line out. NULL is for a source that has no such names. */
	bool (*redact)(struct line *line);
} rules[] = {
	{ "tasks", redact_task },
	{ "threads", redact_thread },
	{ "cgroups", redact_cgroup },
	{ "trace", redact_trace },
	{ "/proc/schedstat" }, { "/proc/stat" }, { "topology" }, { "sysfs-tree" }, { "events" }, { "interrupts" },
};
/* clang-format on */

static void apply(const struct source_rule *rule, struct line line, struct substr lines)
{
	if (!rule->redact) {
		buf_add(line.out, lines.at, lines.len);
		return;
	}
	while (lines.len) {
		const size_t start = line.out->len;

		line.rest = substr_cut(&lines, '\n');
		if (rule->redact(&line))
			buf_putc(line.out, '\n');
		else
			line.out->len = start;
	}
}

void redact_data(struct buf *out, struct pseudonyms *known, const char *source, struct substr lines)
{
	struct substr name = substr_of(source);

	substr_skip(&name, LATEST_PREFIX);
	array_for_each(rule, rules)
		if (substr_is(name, rule->source))
			apply(rule, (struct line){ out, known }, lines);
}
