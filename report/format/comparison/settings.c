#include "report/format/comparison/settings.h"

#include "report/format/printer.h"

static bool has_word(const char *text, struct substr word)
{
	for (struct substr rest = substr_of(text), other; (other = substr_word(&rest)).len;)
		if (other.len == word.len && !memcmp(other.at, word.at, word.len))
			return true;
	return false;
}

/* Kernel command lines and flags are long and mostly the same, so only what is not shared is shown.
 */
static void put_own_words(struct buf *out, const struct compared_setting *setting, size_t side,
			  size_t sides)
{
	for (struct substr rest = substr_of(setting->values[side]), word;
	     (word = substr_word(&rest)).len;) {
		bool shared = true;

		for (size_t i = 0; i < sides; i++)
			shared &= !setting->values[i] || has_word(setting->values[i], word);
		if (!shared)
			buf_printf(out, "%s%.*s", out->len ? " " : "", (int)word.len, word.at);
	}
	buf_puts(out, out->len ? "" : "(nothing more)");
}

static void add_setting(struct document *document, const struct compared_setting *setting,
			size_t sides)
{
	struct block_item *fact = document_add_item(document, BLOCK_FACTS, "differs");
	AUTO_BUF struct buf line = { 0 }, value = { 0 };

	buf_printf(&line, "%s:", setting->name);
	for (size_t i = 0; i < sides; i++) {
		value.len = 0;
		if (setting->values[i] && (streq(setting->name, "cmdline") ||
					   substr_ends(substr_of(setting->name), "/flags")))
			put_own_words(&value, setting, i, sides);
		else
			buf_puts(&value, setting->values[i] ? setting->values[i] : "unknown");
		buf_puts(&value, value.len ? "" : "(empty)");
		text_shorten(&value, 0, 2 * (size_t)PAGE_WIDTH);
		buf_printf(&line, "%s %s", i ? " ->" : "", buf_str(&value));
	}
	fact->text = buf_take(&line);
	fact->is_warning = true;
}

void document_add_settings(struct document *document, const struct compared_settings *settings,
			   size_t sides, size_t most)
{
	const size_t shown = minus_or_zero(settings->len, 1) <= most ? settings->len : most;
	struct buf rest = { 0 };

	for (size_t i = 0; i < shown; i++)
		add_setting(document, &settings->at[i], sides);
	if (shown == settings->len)
		return;
	for (size_t i = shown; i < settings->len; i++)
		buf_printf(&rest, "%s%s", i > shown ? ", " : "also ", settings->at[i].name);
	buf_puts(&rest, "; --all has their values");
	document_add_item(document, BLOCK_FACTS, "differs")->text = buf_take(&rest);
}
