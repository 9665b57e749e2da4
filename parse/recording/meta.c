#include "parse/recording/meta.h"

#include <cJSON.h>
#include <math.h>

/* A byte can take six to write, and a line with three such strings must be within MAX_LINE. */
#define LONGEST_STRING ((size_t)48 << 10)

static const cJSON *item_of(struct meta *line, const char *key,
			    cJSON_bool (*is_kind)(const cJSON *))
{
	const cJSON *item = cJSON_GetObjectItemCaseSensitive(line->json, key);

	if (item && is_kind(item))
		return item;
	if (item && !cJSON_IsNull(item))
		line->bad = key;
	return NULL;
}

const char *meta_string(struct meta *line, const char *key)
{
	return cJSON_GetStringValue(item_of(line, key, cJSON_IsString));
}

char *meta_string_copy(struct meta *line, const char *key)
{
	const char *text = meta_string(line, key);

	return text ? xstrdup(text) : NULL;
}

const char *meta_required(struct meta *line, const char *key)
{
	const char *text = meta_string(line, key);

	if (!text)
		line->bad = key;
	return text ? text : "";
}

bool meta_has_number(struct meta *line, const char *key)
{
	return item_of(line, key, cJSON_IsNumber);
}

double meta_real(struct meta *line, const char *key, double if_missing)
{
	const cJSON *item = item_of(line, key, cJSON_IsNumber);

	if (item && isfinite(item->valuedouble))
		return item->valuedouble;
	if (item)
		line->bad = key;
	return if_missing;
}

uint64_t meta_number(struct meta *line, const char *key, uint64_t most)
{
	const double number = meta_real(line, key, 0);

	if (number >= 0 && number <= (double)most)
		return (uint64_t)number;
	line->bad = key;
	return 0;
}

uint64_t meta_u64(struct meta *line, const char *key)
{
	const char *digits = meta_string(line, key);
	uint64_t number = 0;

	if (digits && !substr_to_u64(substr_of(digits), &number))
		line->bad = key;
	return number;
}

enum tristate meta_state(struct meta *line, const char *key)
{
	const cJSON *item = item_of(line, key, cJSON_IsBool);

	if (!item)
		return STATE_UNKNOWN;
	return cJSON_IsTrue(item) ? STATE_ON : STATE_OFF;
}

void meta_cpus(struct meta *line, const char *key, struct cpuset *cpus)
{
	const char *list = meta_string(line, key);
	struct error ignored;

	if (list && cpuset_parse_list(cpus, substr_of(list), &ignored) < 0)
		line->bad = key;
}

const cJSON *meta_array(struct meta *line, const char *key)
{
	return item_of(line, key, cJSON_IsArray);
}

struct meta meta_new(const char *type)
{
	struct meta line = { mem_must(cJSON_CreateObject()) };

	meta_add_string(&line, "type", type);
	return line;
}

static cJSON *new_string(const char *text)
{
	AUTO_BUF struct buf valid = { 0 };

	text_put_utf8(&valid, text);
	return mem_must(cJSON_CreateString(buf_str(&valid)));
}

void meta_add_string(struct meta *line, const char *key, const char *text)
{
	AUTO_FREE char *start = text ? xstrndup(text, strnlen(text, LONGEST_STRING)) : NULL;

	if (start)
		cJSON_AddItemToObjectCS(line->json, key, new_string(start));
}

void meta_add_strings(struct meta *line, const char *key, char *const *texts, size_t count)
{
	cJSON *array = mem_must(cJSON_AddArrayToObject(line->json, key));

	for (size_t i = 0; i < count; i++)
		cJSON_AddItemToArray(array, new_string(texts[i]));
}

void meta_add_u64(struct meta *line, const char *key, uint64_t number)
{
	AUTO_BUF struct buf digits = { 0 };

	buf_put_u64(&digits, number);
	meta_add_string(line, key, buf_str(&digits));
}

/* Added raw, because cJSON would take it through printf and scanf as a double. */
void meta_add_number(struct meta *line, const char *key, uint64_t number)
{
	AUTO_BUF struct buf digits = { 0 };

	buf_put_u64(&digits, number);
	mem_must(cJSON_AddRawToObject(line->json, key, buf_str(&digits)));
}

void meta_add_real(struct meta *line, const char *key, double number)
{
	AUTO_FREE char *digits = xasprintf("%.17g", number);

	mem_must(cJSON_AddRawToObject(line->json, key, digits));
}

void meta_add_state(struct meta *line, const char *key, enum tristate state)
{
	if (state != STATE_UNKNOWN)
		mem_must(cJSON_AddBoolToObject(line->json, key, state == STATE_ON));
}

void meta_add_flag(struct meta *line, const char *key, bool set)
{
	meta_add_state(line, key, set ? STATE_ON : STATE_UNKNOWN);
}

void meta_add_cpus(struct meta *line, const char *key, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_put_list(&list, cpus);
	if (list.len)
		meta_add_string(line, key, buf_str(&list));
}

void meta_put(struct buf *out, struct meta *line)
{
	char *text = mem_must(cJSON_PrintUnformatted(line->json));

	buf_puts(out, text);
	buf_putc(out, '\n');
	cJSON_free(text);
	cJSON_Delete(line->json);
}
