#include "report/format/json/writer.h"

#include "report/format/value_text.h"

/* Items this deep or less start a line, which gives each row of a report its own. */
#define LINE_DEPTH 2

static void put_string(struct buf *out, const char *text)
{
	buf_putc(out, '"');
	for (struct substr rest = substr_of(text); rest.len;) {
		size_t len = 0;
		uint32_t code;

		while (len < rest.len && rest.at[len] >= ' ' && rest.at[len] <= '~' &&
		       rest.at[len] != '"' && rest.at[len] != '\\')
			len++;
		buf_add(out, rest.at, len);
		rest = substr_from(rest, len);
		if (!rest.len)
			break;
		/* All else is escaped, so that the output is harmless on a terminal too. */
		len = utf8_decode(rest, &code);
		if (code == '"' || code == '\\')
			buf_printf(out, "\\%c", (char)code);
		else if (len && code > 0xffff)
			buf_printf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10),
				   0xdc00 + (code & 0x3ff));
		else
			buf_printf(out, "\\u%04x", len ? code : 0xfffd);
		rest = substr_from(rest, MAX(len, 1));
	}
	buf_putc(out, '"');
}

static struct buf *begin_item(struct json *json, const char *key)
{
	struct buf *out = &json->printer->buf;
	const size_t depth = json->closers.len;

	if (json->follows)
		buf_putc(out, ',');
	if ((depth == 1 && json->follows) || (depth == LINE_DEPTH && !key)) {
		print_newline(json->printer);
		buf_fill(out, ' ', depth);
	}
	if (key) {
		put_string(out, key);
		buf_putc(out, ':');
	}
	json->follows = true;
	return out;
}

static void open_with(struct json *json, const char *key, char opener, char closer)
{
	buf_putc(begin_item(json, key), opener);
	buf_putc(&json->closers, closer);
	json->follows = false;
}

void json_begin(struct json *json, struct printer *printer, const char *kind)
{
	*json = (struct json){ printer };
	json_object(json, NULL);
	json_count(json, "schema", JSON_SCHEMA);
	json_string(json, "kind", kind);
}

void json_object(struct json *json, const char *key)
{
	open_with(json, key, '{', '}');
}

void json_array(struct json *json, const char *key)
{
	open_with(json, key, '[', ']');
}

void json_end(struct json *json)
{
	buf_putc(&json->printer->buf, json->closers.at[--json->closers.len]);
	json->follows = true;
	if (!json->closers.len) {
		print_newline(json->printer);
		buf_free(&json->closers);
	}
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (text)
		put_string(begin_item(json, key), text);
	else
		json_value(json, key, (struct value){ 0 });
}

void json_cpus(struct json *json, const char *key, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	if (cpus)
		cpuset_put_list(&list, cpus);
	json_string(json, key, cpus ? buf_str(&list) : NULL);
}

void json_value(struct json *json, const char *key, struct value value)
{
	struct buf *out = begin_item(json, key);

	if (value.kind == VALUE_ABSENT)
		buf_puts(out, "null");
	else
		put_plain_value(out, value);
}

void json_count(struct json *json, const char *key, uint64_t count)
{
	json_count_if(json, key, true, count);
}

void json_count_if(struct json *json, const char *key, bool known, uint64_t count)
{
	json_value(json, key, (struct value){ known ? VALUE_COUNT : VALUE_ABSENT, .count = count });
}

void json_bool(struct json *json, const char *key, bool truth)
{
	buf_puts(begin_item(json, key), truth ? "true" : "false");
}

void json_notes(struct json *json, const struct notes *notes)
{
	json_array(json, "notes");
	vec_for_each(note, notes) {
		json_object(json, NULL);
		json_string(json, "code", note->code);
		json_cpus(json, "cpus", cpuset_empty(&note->cpus) ? NULL : &note->cpus);
		json_string(json, "message", note->message);
		json_end(json);
	}
	json_end(json);
}
