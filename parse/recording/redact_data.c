#include "parse/recording/checkpoint.h"
#include "parse/recording/redact.h"

#define NUMBERS "0123456789 -,:"
/* Of a line of the source "threads", before the name. */
#define THREAD_WORDS 7

struct line {
	struct buf *out;
	struct pseudonyms *known;
	struct substr rest; /* its parts that are still to come, with tabs between them */
};

static bool is_only(struct substr text, const char *characters)
{
	for (size_t i = 0; i < text.len; i++)
		if (!text.at[i] || !strchr(characters, text.at[i]))
			return false;
	return true;
}

static void keep(const struct line *line, struct substr text)
{
	buf_add(line->out, text.at, text.len);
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

/* Takes so many words and the blank after them off the front, and gives them. */
static struct substr take_words(struct substr *text, size_t count)
{
	const struct substr all = *text;

	while (count--)
		substr_word(text);
	substr_skip(text, " ");
	return (struct substr){ all.at, all.len - text->len };
}

/* True for a word such as "ancestors", with only numbers after it. */
static bool is_kind_and_numbers(struct substr text)
{
	return is_only(take_words(&text, 1), "abcdefghijklmnopqrstuvwxyz" NUMBERS) &&
	       is_only(text, NUMBERS);
}

static bool redact_task(struct line *line)
{
	const struct substr words = substr_cut(&line->rest, '\t');

	keep(line, words);
	if (words.len && is_digit(words.at[0]))
		replace_names(line, "ctt");
	else if (!is_kind_and_numbers(words))
		return false;
	while (line->rest.len) {
		struct substr part = substr_cut(&line->rest, '\t');

		if (substr_skip(&part, "cpuset ")) {
			buf_puts(line->out, "\tcpuset ");
			pseudonym_put_cgroup(line->out, line->known, part);
		} else if (is_kind_and_numbers(part)) {
			buf_putc(line->out, '\t');
			keep(line, part);
		}
	}
	return true;
}

static bool redact_thread_of_0_1(struct line *line)
{
	const struct substr words = take_words(&line->rest, THREAD_WORDS);

	keep(line, words);
	pseudonym_put_task(line->out, line->known, line->rest);
	return is_kind_and_numbers(words);
}

static bool redact_cgroup(struct line *line)
{
	keep(line, substr_cut(&line->rest, '\t'));
	if (!substr_starts(line->rest, "/"))
		return false;
	buf_putc(line->out, '\t');
	pseudonym_put_cgroup(line->out, line->known, line->rest);
	return true;
}

static void redact_wait(struct line *line)
{
	replace_names(line, "ct");
	while (line->rest.len) {
		struct substr ran_instead = substr_cut(&line->rest, '\t');

		buf_putc(line->out, '\t');
		keep(line, take_words(&ran_instead, 2));
		pseudonym_put_task(line->out, line->known, ran_instead);
	}
}

static bool redact_trace(struct line *line)
{
	const struct substr words = substr_cut(&line->rest, '\t');

	keep(line, words);
	if (substr_starts(words, "holder "))
		replace_names(line, "ctt");
	else if (substr_starts(words, "refused "))
		replace_names(line, "t");
	else if (substr_starts(words, "wait "))
		redact_wait(line);
	else
		return substr_starts(words, "lost ") || substr_starts(words, "tunable ") ||
		       is_kind_and_numbers(words);
	return true;
}

static const struct source_rule {
	const char *source;
	/* Returns false to leave the line out. NULL is for a source that has no such names. */
	bool (*redact)(struct line *line);
} rules[] = {
	{ "tasks", redact_task },
	{ "threads", redact_thread_of_0_1 },
	{ "cgroups", redact_cgroup },
	{ "trace", redact_trace },
	{ "/proc/schedstat" },
	{ "/proc/stat" },
	{ "topology" },
	{ "sysfs-tree" },
	{ "events" },
	{ "interrupts" },
};

static void apply(const struct source_rule *rule, struct line line, struct substr lines)
{
	if (!rule->redact) {
		keep(&line, lines);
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
