/* Substrings, numbers in text, and names that are safe to show. */
#ifndef LIB_TEXT_H
#define LIB_TEXT_H

#include <stdbool.h>

#include "lib/buf.h"
#include "lib/error.h"

/* Borrowed bytes, not terminated. */
struct substr {
	const char *at;
	size_t len;
};

/* For "%.*s", cut to a length that suits a message. */
#define SUBSTR_ARG(text) (int)MIN((text).len, 60), (text).at

static inline struct substr substr_of(const char *text)
{
	return (struct substr){ text, strlen(text) };
}

static inline struct substr substr_of_buf(const struct buf *buf)
{
	return (struct substr){ buf->at ? buf->at : "", buf->len };
}

static inline struct substr substr_from(struct substr text, size_t offset)
{
	return (struct substr){ text.at + offset, text.len - offset };
}

static inline bool substr_is(struct substr text, const char *word)
{
	return text.len == strlen(word) && !memcmp(text.at, word, text.len);
}

static inline bool substr_starts(struct substr text, const char *prefix)
{
	return text.len >= strlen(prefix) && !memcmp(text.at, prefix, strlen(prefix));
}

/* Drops the prefix, if the text has it. */
static inline bool substr_skip(struct substr *text, const char *prefix)
{
	if (!substr_starts(*text, prefix))
		return false;
	*text = substr_from(*text, strlen(prefix));
	return true;
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

bool substr_ends(struct substr text, const char *suffix);
bool substr_all_digits(struct substr text);
/* As strspn(). */
size_t substr_span(struct substr text, const char *characters);
/* A letter or '_', and then those, digits, '-' and '.'. */
bool substr_is_name(struct substr text);
struct substr substr_trim(struct substr text);
/* Takes what comes before the next separator (or the end) off the front of *rest. */
struct substr substr_cut(struct substr *rest, char separator);
/* Takes the next blank-separated word off the front of *rest; empty at the end. */
struct substr substr_word(struct substr *rest);
char *substr_dup(struct substr text);
/* Decimal digits and nothing else, within 64 bits. */
bool substr_to_u64(struct substr text, uint64_t *number);
/* The same, or hexadecimal after "0x". A leading zero never means octal. */
bool substr_to_u64_or_hex(struct substr text, uint64_t *number);
/* Takes `count` decimal words off the front of *rest. */
bool substr_numbers(struct substr *rest, uint64_t *numbers, size_t count);
/* The value of a hexadecimal digit, or -1. */
int hex_digit(char c);

/* The length of the character that starts the text, or 0 if it is not valid UTF-8. */
size_t utf8_decode(struct substr text, uint32_t *code);
/* Terminal cells that the text takes. */
size_t text_width(struct substr text);
/* The longest start of the text that fits in so many cells. */
struct substr text_clip(struct substr text, size_t width);
/* Cuts what the buffer holds from `start` on to a width, ending it in "..." if it was cut. */
void text_shorten(struct buf *text, size_t start, size_t width);
/* Appends text with control characters and invalid bytes (or all but ASCII) as \xNN. */
void text_put_safe(struct buf *out, const char *text, bool ascii);
/* Appends text with each byte that is not valid UTF-8 replaced by U+FFFD. */
void text_put_utf8(struct buf *out, const char *text);
/* Takes the words that fit in one line off the front of *rest. */
struct substr text_wrap(struct substr *rest, size_t width);

/* Finds which of the offered names is closest to a misspelt one. Start with only `wanted` set. */
struct nearest {
	const char *wanted;
	char best[128];
	size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);
/* "unknown WHAT 'wanted'; did you mean 'best'?" */
void nearest_describe(const struct nearest *nearest, const char *what, struct error *err);
#define nearest_error(nearest, what, err) (nearest_describe(nearest, what, err), -1)

/* FNV-1a. Chain calls by passing the last result; start from HASH_START. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t len);

/* The same use, with one multiplication for each word, and not eight. */
static inline uint64_t hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return hash;
}

#endif
