#include "tui/glossary.h"

#include <ctype.h>

#include "tui/terminal.h"

static bool is_bound(struct substr word)
{
	return substr_skip(&word, ">=") && word.len && is_digit(word.at[0]);
}

static bool is_estimate(struct substr word)
{
	return word.len > 1 && word.at[0] == '~' && isalnum((unsigned char)word.at[1]);
}

static bool is_absent(struct substr word)
{
	return substr_is(word, "-");
}

static bool is_guess(struct substr word)
{
	return word.len > 2 && isupper((unsigned char)word.at[0]) && substr_ends(word, "?");
}

static bool is_change(struct substr word)
{
	return word.len > 2 && strchr("+-x>n", word.at[0]) && substr_ends(word, "*");
}

static bool is_noise(struct substr word)
{
	return substr_is(word, "~");
}

static const struct {
	bool (*matches)(struct substr word);
	struct term term;
} marks[] = {
	{ is_bound, { ">= before a value", "a lower bound" } },
	{ is_estimate, { "~ before a value", "an estimate" } },
	{ is_absent, { "-", "no value" } },
	{ is_guess, { "? after a level", "its name is a guess" } },
	{ is_change, { "* after a change", "it is beyond noise" } },
	{ is_noise, { "~ as a change", "it may be noise" } },
};

void glossary_add(struct glossary *glossary, const char *name, const char *help)
{
	vec_for_each(term, glossary)
		if (streq(term->name, name) || term->help == help)
			return;
	*vec_add(glossary) = (struct term){ name, help };
}

static void read_word(struct glossary *glossary, const struct columns *columns, struct substr word)
{
	array_for_each(mark, marks)
		if (mark->matches(word))
			glossary_add(glossary, mark->term.name, mark->term.help);
	/* The mark of the sorted column. */
	(void)(substr_skip(&word, "▾") || substr_skip(&word, "▴") ||
	       (word.len > 1 && isupper((unsigned char)word.at[1]) &&
		(substr_skip(&word, "v") || substr_skip(&word, "^"))));
	/* A title in lower case may be a word of a sentence. */
	if (!isupper((unsigned char)word.at[word.len > 1 && word.at[0] == '~']))
		return;
	vec_for_each(column, &columns->all)
		if ((*column)->help && substr_is(word, (*column)->title))
			glossary_add(glossary, (*column)->title, (*column)->help);
}

void glossary_read_screen(struct glossary *glossary, const struct columns *columns, int top,
			  int bottom)
{
	AUTO_FREE char *line = xcalloc((size_t)COLS + 1, MB_CUR_MAX);

	for (int y = top; y < bottom; y++) {
		struct substr rest;

		mvwinnstr(stdscr, y, 0, line, COLS * (int)MB_CUR_MAX);
		rest = substr_of(line);
		for (struct substr word = substr_word(&rest); word.len; word = substr_word(&rest))
			read_word(glossary, columns, word);
	}
}
