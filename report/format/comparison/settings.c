#include "report/format/comparison/settings.h"

#include "report/format/printer.h"

static bool has_word(const char *text, struct substr word)
{
	for (struct substr rest = substr_of(text), other; (other = substr_word(&rest)).len;)
		if (other.len == word.len && !memcmp(other.at, word.at, word.len))
			return true;
	return false;
}

/* Kernel command lines are long and mostly the same, so only what is not shared is shown. */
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
		if (setting->values[i] && streq(setting->name, "cmdline"))
			put_own_words(&value, setting, i, sides);
		else
			buf_puts(&value, setting->values[i] ? setting->values[i] : "unknown");
		text_shorten(&value, 0, 2 * (size_t)PAGE_WIDTH);
		buf_printf(&line, "%s %s", i ? " ->" : "", buf_str(&value));
	}
	fact->text = buf_take(&line);
	fact->is_warning = true;
}

void document_add_settings(struct document *document, const struct compared_settings *settings,
			   size_t sides)
{
	vec_for_each(setting, settings)
		add_setting(document, setting, sides);
}
