#include "parse/pasted/line_prefix.h"

#include <ctype.h>

#include "parse/pasted/tidy.h"

size_t line_prefix_length(struct substr line)
{
	if (tidy_starts_line(line))
		return 0;
	for (size_t i = 1; i < line.len; i++)
		if (strchr(" :]->", line.at[i - 1]) && tidy_starts_line(substr_from(line, i)))
			return i;
	return 0;
}

static bool is_ipv4(struct substr word)
{
	size_t parts = 0;

	while (word.len && substr_all_digits(substr_cut(&word, '.')))
		parts++;
	return parts == 4;
}

/* "Mon" and "Jan" are parts of a date. */
static bool is_name(struct substr word)
{
	const bool is_date = word.len == 3 && isupper((unsigned char)word.at[0]) &&
			     islower((unsigned char)word.at[2]);

	return is_ipv4(word) || (word.len && isalpha((unsigned char)word.at[0]) && !is_date);
}

uint64_t line_prefix_host(struct substr prefix)
{
	uint64_t hash = 0;

	if (!substr_ends(prefix, " "))
		return 0;
	for (struct substr word; (word = substr_word(&prefix)).len;) {
		substr_skip(&word, "[");
		for (const char *end = "[]:"; *end; end++)
			word = substr_cut(&word, *end);
		if (is_name(word))
			hash = hash_bytes(hash ? hash : HASH_START, word.at, word.len);
	}
	return hash;
}
