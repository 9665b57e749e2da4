#include "parse/recording/secrets.h"

#include <ctype.h>
#include <strings.h>

#define MASK "***"
/* Such a value is a setting, as in "sort --key=2" or "ffmpeg -pass 1". */
#define SETTING_DIGITS 3
/* Quoted text is searched as a word of its own, to this depth. */
#define DEEPEST_QUOTES 4
#define LONGEST_PASSWORD 256

enum secrecy { PUBLIC, SECRET_UNLESS_SETTING, SECRET };

/* Options that say nothing by their name. */
/* clang-format off */
static const struct short_option {
	const char *program; /* the start of its name */
	const char *option;
	bool takes_next_word; /* else the value must be attached */
} short_options[] = {
	{ "ab", "-A", true },
	{ "curl", "-u", true },
	{ "curl", "--user", true },
	{ "curl", "--proxy-user", true },
	{ "ipmitool", "-P", true },
	{ "ldap", "-w", true },
	{ "login", "-p", true }, /* docker's and podman's */
	{ "mariadb", "-p" },
	{ "memtier", "-a", true },
	{ "mongo", "-p", true },
	{ "mysql", "-p" },
	{ "redis-", "-a", true },
	{ "redis-", "AUTH", true },
	{ "sqlcmd", "-P", true },
	{ "sshpass", "-p", true },
	{ "valkey-", "-a", true },
};
/* clang-format on */

/* What the words so far say of the next. */
struct context {
	uint32_t programs; /* a bit for each of short_options whose program has been named */
	enum secrecy next;
	bool next_is_script; /* after "-c" */
	unsigned depth;
};

static bool is_name_char(char c)
{
	return isalnum((uint8_t)c) || c == '_' || c == '-' || c == '.';
}

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static bool ends_with(struct substr name, const char *end)
{
	return name.len >= strlen(end) &&
	       !strncasecmp(name.at + name.len - strlen(end), end, strlen(end));
}

/* As "api_key" and "apiKey" end with "key", and "monkey" does not. */
static bool ends_with_part(struct substr name, const char *part)
{
	const char *start = name.at + minus_or_zero(name.len, strlen(part));

	return ends_with(name, part) && (start == name.at || !isalpha((uint8_t)start[-1]) ||
					 (islower((uint8_t)start[-1]) && isupper((uint8_t)*start)));
}

static enum secrecy secrecy_of(struct substr name)
{
	static const char *const anywhere[] = { "password", "passwd", "passphrase", "secret",
						"credential" };
	static const char *const endings[] = { "token",	     "apikey",	      "accesskey",
					       "authkey",    "sshpass",	      "requirepass",
					       "masterauth", "authorization", "cookie",
					       "bearer",     "authenticate" };
	static const char *const parts[] = { "key", "auth", "psk", "sig" };
	static const char *const other_passes[] = { "bypass",  "compass", "multipass", "onepass",
						    "twopass", "lowpass", "highpass",  "bandpass" };
	AUTO_FREE char *text = substr_dup(name);

	array_for_each(word, anywhere)
		if (strcasestr(text, *word))
			return SECRET;
	while (name.len && !isalpha((uint8_t)name.at[name.len - 1]))
		name.len--;
	array_for_each(ending, endings)
		if (ends_with(name, *ending))
			return SECRET;
	array_for_each(part, parts)
		if (ends_with_part(name, *part))
			return SECRET_UNLESS_SETTING;
	array_for_each(word, other_passes)
		if (ends_with(name, *word))
			return PUBLIC;
	return ends_with(name, "pass") || ends_with(name, "pw") || ends_with(name, "pwd")
		       ? SECRET_UNLESS_SETTING
		       : PUBLIC;
}

static struct substr take(struct substr *rest, size_t len)
{
	const struct substr head = { rest->at, len };

	*rest = substr_from(*rest, len);
	return head;
}

static void copy(struct buf *out, struct substr *rest, size_t len)
{
	buf_add(out, take(rest, len).at, len);
}

static void put_value(struct buf *out, struct substr value, enum secrecy secrecy)
{
	if (!value.len || (secrecy == SECRET_UNLESS_SETTING && value.len <= SETTING_DIGITS &&
			   substr_all_digits(value)))
		buf_add(out, value.at, value.len);
	else
		buf_puts(out, MASK);
}

/* With its quotes. One that is never closed runs to the end. */
static size_t quoted_length(struct substr text)
{
	size_t len = 1;

	while (len < text.len && text.at[len] != text.at[0])
		len += text.at[0] == '"' && text.at[len] == '\\' ? 2 : 1;
	return MIN(len + 1, text.len);
}

/* Up to the first of `ends` that is not quoted or escaped. */
static size_t length_until(struct substr text, const char *ends)
{
	size_t len = 0;

	while (len < text.len && !is_one_of(text.at[len], ends)) {
		len += text.at[len] == '\\' && len + 1 < text.len && text.at[len + 1] == '"';
		len += is_one_of(text.at[len], "'\"") ? quoted_length(substr_from(text, len))
		       : text.at[len] == '\\'	      ? 2
						      : 1;
	}
	return MIN(len, text.len);
}

/* `rest` follows `opening`. A user with no password is a token, but only on the web. */
static void put_user(struct buf *out, struct substr *rest, const char *opening, bool is_web)
{
	const char *end = memmem(rest->at, rest->len, opening, strlen(opening));
	const struct substr url = { rest->at, end ? (size_t)(end - rest->at) : rest->len };
	size_t user = 0, at = 0;

	while (user < url.len && !is_one_of(url.at[user], ":/? "))
		user++;
	/* People type '@' and '/' in a password unescaped, so it ends at the last '@'. */
	for (size_t i = 0; i < url.len && url.at[i] != ' '; i++)
		if (url.at[i] == '@' && (i < user || url.at[user] == ':'))
			at = i;
	if (at > user)
		copy(out, rest, user + 1);
	if (at > user || is_web)
		put_value(out, take(rest, at > user ? at - user - 1 : at), SECRET);
}

/* Takes what joins a name to its value, as in a=b, a = b, "a": "b" and a header's "A: b". */
static size_t joint_length(struct substr rest)
{
	size_t len = substr_starts(rest, "\\\"") ? 2 : rest.len && is_one_of(rest.at[0], "'\"");

	if (substr_starts(substr_from(rest, len), " = "))
		return len + strlen(" = ");
	if (len == rest.len || !is_one_of(rest.at[len], "=:"))
		return 0;
	for (len++; len < rest.len && rest.at[len] == ' ' && rest.at[len - 1] != '=';)
		len++;
	return len;
}

/* Of what comes before the host in Go's USER:PASSWORD@tcp(HOST); or 0. */
static size_t dsn_password_length(struct substr rest)
{
	const char *host =
		memmem(rest.at, MIN(rest.len, LONGEST_PASSWORD), "@tcp(", strlen("@tcp("));

	return host ? (size_t)(host - rest.at) : 0;
}

/* `word` is as a program gets it, so a value runs to its end: but not in a URL, or in JSON. */
static void put_pairs(struct buf *out, struct substr word)
{
	bool in_query = false;

	while (word.len) {
		struct substr name = { word.at, 0 };
		enum secrecy secrecy;
		size_t joint;

		while (name.len < word.len && is_name_char(name.at[name.len]))
			name.len++;
		in_query |= word.at[0] == '?';
		copy(out, &word, MAX(name.len, 1));
		joint = name.len ? joint_length(word) : 0;
		secrecy = joint ? secrecy_of(name) : PUBLIC;
		if (joint && substr_starts(word, "://")) {
			copy(out, &word, strlen("://"));
			put_user(out, &word, "://", substr_starts(name, "http"));
		} else if (substr_is(name, "iscsi") && substr_starts(word, ":")) {
			/* dracut's netroot=iscsi:USER:PASSWORD@HOST */
			copy(out, &word, 1);
			put_user(out, &word, "iscsi:", false);
		} else if (joint && word.at[0] == ':' && dsn_password_length(word)) {
			copy(out, &word, 1);
			put_value(out, take(&word, dsn_password_length(word)), SECRET);
		} else if (secrecy) {
			const bool is_json = !is_one_of(word.at[0], "=: ");

			copy(out, &word, joint);
			put_value(out,
				  take(&word, length_until(word, is_json    ? ",}"
								 : in_query ? "&"
									    : "")),
				  secrecy);
		}
	}
}

/* As curl's "-fsSLu", in which flags come before the option. */
static bool ends_bundle(struct substr word, const char *option)
{
	if (!streq(option, "-u") || !substr_skip(&word, "-"))
		return false;
	while (word.len && is_one_of(word.at[0], "fgiIkLsSv"))
		word = substr_from(word, 1);
	return substr_is(word, "u");
}

/* Takes the option off the front of the word. Gives NULL if it starts with none. */
static const struct short_option *take_option(const struct context *context, struct substr *word)
{
	array_for_each(known, short_options) {
		struct substr rest = *word;

		if (!(context->programs >> (known - short_options) & 1))
			continue;
		if (ends_bundle(rest, known->option))
			rest = substr_from(rest, rest.len);
		else if (!substr_skip(&rest, known->option) ||
			 (known->option[1] == '-' && rest.len && !substr_skip(&rest, "=")))
			continue;
		*word = rest;
		return known;
	}
	return NULL;
}

/* What follows any folder, "$(" or "&&". */
static struct substr program_in(struct substr word)
{
	size_t start = word.len;

	while (start && !is_one_of(word.at[start - 1], "/(`&"))
		start--;
	return substr_from(word, start);
}

static void note_word(struct context *context, struct substr word)
{
	struct substr attached = word;
	const struct short_option *option = take_option(context, &attached);
	const bool is_option = substr_starts(word, "-") && !memchr(word.at, '=', word.len);

	context->next = PUBLIC;
	if (option && option->takes_next_word && !attached.len)
		context->next = SECRET;
	else if (is_option && !substr_starts(word, "--no-"))
		context->next = secrecy_of(word);
	context->next_is_script = is_option && !substr_starts(word, "--") && substr_ends(word, "c");
	array_for_each(known, short_options)
		if ((strlen(known->program) > 2 ? substr_starts : substr_is)(program_in(word),
									     known->program))
			context->programs |= UINT32_C(1) << (known - short_options);
}

static void put_script(struct buf *out, struct substr script, unsigned depth);

static void put_word(struct buf *out, struct substr word, struct context *context)
{
	struct substr rest = word;
	const struct short_option *option = take_option(context, &rest);

	if (context->next && !substr_starts(word, "--")) {
		put_value(out, word, context->next);
	} else if (option) {
		buf_add(out, word.at, word.len - rest.len);
		put_value(out, rest, SECRET);
	} else if (context->depth < DEEPEST_QUOTES && word.len > 1 &&
		   is_one_of(word.at[0], "'\"") && quoted_length(word) == word.len &&
		   word.at[word.len - 1] == word.at[0] && context->depth) {
		struct context inside = *context;

		inside.depth++;
		copy(out, &rest, 1);
		put_word(out, take(&rest, rest.len - 1), &inside);
		copy(out, &rest, 1);
	} else if (context->depth < DEEPEST_QUOTES && context->next_is_script) {
		put_script(out, word, context->depth);
	} else if (context->depth < DEEPEST_QUOTES && length_until(word, " ") < word.len) {
		/* It may be one value with blanks, or a script, as ssh takes. */
		AUTO_BUF struct buf as_value = { 0 };

		put_pairs(&as_value, word);
		put_script(out, substr_of_buf(&as_value), context->depth);
	} else {
		put_pairs(out, word);
	}
	note_word(context, word);
}

/* Words as a shell or the kernel splits them. */
static void put_script(struct buf *out, struct substr script, unsigned depth)
{
	struct context context = { .depth = depth + 1 };

	while (script.len) {
		const size_t len = length_until(script, " \t\n;|");

		if (substr_starts(script, "\\\n"))
			copy(out, &script, 2);
		else if (len)
			put_word(out, take(&script, len), &context);
		else
			copy(out, &script, 1);
	}
}

/* Returns true if it held a secret. */
static bool replace(char **text, struct buf *masked)
{
	const bool differs = !streq(*text, buf_str(masked));

	free(*text);
	*text = xstrdup(buf_str(masked));
	masked->len = 0;
	return differs;
}

static bool mask_script(char **script)
{
	AUTO_BUF struct buf masked = { 0 };

	if (!*script)
		return false;
	put_script(&masked, substr_of(*script), 0);
	return replace(script, &masked);
}

/* Labels that differed must still differ, or their runs would be pooled. */
static void mask_label(char **label, uint32_t place)
{
	AUTO_BUF struct buf numbered = { 0 };

	if (!mask_script(label))
		return;
	buf_printf(&numbered, "%s #%u", *label, place + 1);
	replace(label, &numbered);
}

void run_mask_secrets(struct run_info *info)
{
	AUTO_BUF struct buf masked = { 0 };
	struct context context = { 0 };

	vec_for_each(word, &info->command) {
		put_word(&masked, substr_of(*word), &context);
		replace(word, &masked);
	}
	mask_script(&info->cmdline);
	mask_script(&info->cell.command);
	mask_script(&info->cell.setup);
	mask_label(&info->cell.row, info->cell.row_place);
	mask_label(&info->cell.column, info->cell.column_place);
}
