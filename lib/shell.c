#include "lib/shell.h"

/* For " \" or "'\" at the end of a line. */
#define CONTINUATION_WIDTH 2

void shell_put_word(struct buf *out, const char *word)
{
	if (*word && !strpbrk(word, " \t\n'\"\\$`;&|<>()*?[]{}#~!")) {
		buf_puts(out, word);
		return;
	}
	buf_putc(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buf_puts(out, "'\\'");
		buf_putc(out, *word);
	}
	buf_putc(out, '\'');
}

static bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

void shell_put_ascii_word(struct buf *out, const char *word)
{
	const char *rest = word;

	while (is_printable(*rest))
		rest++;
	if (!*rest) {
		shell_put_word(out, word);
		return;
	}
	buf_puts(out, "\"$(printf '");
	for (; *word; word++) {
		if (is_printable(*word) && !strchr("\\%'-", *word))
			buf_putc(out, *word);
		else
			buf_printf(out, "\\%03o", (uint8_t)*word);
	}
	buf_puts(out, "')\"");
}

/* Takes a character, or a backslash and the one that it quotes. Gives their length. */
static size_t step(const char *text, bool *in_quotes)
{
	*in_quotes ^= *text == '\'';
	return *text == '\\' && !*in_quotes && text[1] ? 2 : 1;
}

static size_t word_length(const char *text)
{
	bool in_quotes = false;
	size_t length = 0;

	while (text[length] && (in_quotes || text[length] != ' '))
		length += step(text + length, &in_quotes);
	return length;
}

/* Blanks would split the word, so its other lines have no indent. Gives the last one's width. */
static size_t put_split_word(struct buf *out, struct substr word, size_t column, size_t width)
{
	bool in_quotes = false;

	while (word.len) {
		size_t length;

		if (column + CONTINUATION_WIDTH >= width) {
			buf_puts(out, in_quotes ? "'\\\n'" : "\\\n");
			column = in_quotes;
		}
		length = step(word.at, &in_quotes);
		buf_add(out, word.at, length);
		column += length;
		word = substr_from(word, length);
	}
	return column;
}

void shell_put_folded(struct buf *out, const char *command, size_t indent, size_t width)
{
	size_t column = indent;

	for (const char *at = command; *at;) {
		const struct substr word = { at, word_length(at) };

		if (at != command && column + 1 + word.len + CONTINUATION_WIDTH >= width) {
			buf_puts(out, " \\\n");
			column = indent + 1;
			buf_fill(out, ' ', column);
		}
		buf_fill(out, ' ', at != command);
		column = put_split_word(out, word, column + (at != command), width - 1);
		at += word.len + (at[word.len] != '\0');
	}
}
