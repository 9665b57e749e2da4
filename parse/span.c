#include "parse/span.h"

#include "parse/recording/limits.h"

/* What malloc() and the table take for each, roughly. */
#define OVERHEAD 96

static bool take_room(struct span_table *table, size_t bytes, uint64_t room, struct error *err)
{
	if (err && table->bytes + bytes + OVERHEAD > room) {
		error_format(err, "the input's names and sets of CPUs pass the limit of %u MiB",
			     (unsigned)(room / MIB));
		return false;
	}
	table->bytes += bytes + OVERHEAD;
	return true;
}

/* Without `err`, it does not fail. */
static const struct span *intern(struct span_table *table, const struct cpuset *cpus,
				 struct error *err)
{
	uint64_t key = cpus->len;
	struct span *span;

	for (size_t i = 0; i < cpus->len; i++)
		if (cpus->at[i])
			key += (cpus->at[i] ^ cpus->at[i] >> 29) * (HASH_START + 2 * i);
	/* Different sets with one hash take the keys that follow it. */
	for (size_t found; (found = map_get(&table->span_by_hash, key)); key++)
		if (cpuset_equal(&table->spans.at[found - 1]->cpus, cpus))
			return table->spans.at[found - 1];

	if (!take_room(table, cpus->len * sizeof(*cpus->at), MAX_NAME_BYTES, err))
		return NULL;
	span = xcalloc(1, sizeof(*span));
	cpuset_copy(&span->cpus, cpus);
	span->count = cpuset_count(cpus);
	span->id = (uint32_t)table->spans.len;
	*vec_add(&table->spans) = span;
	map_put(&table->span_by_hash, key, table->spans.len);
	return span;
}

const struct span *span_intern(struct span_table *table, const struct cpuset *cpus)
{
	return intern(table, cpus, NULL);
}

const struct span *span_from_mask(struct span_table *table, struct substr mask, size_t depth,
				  struct error *err)
{
	struct recent_mask *recent = &table->recent[depth % ARRAY_SIZE(table->recent)];

	if (recent->span && recent->text.len == mask.len &&
	    !memcmp(recent->text.at, mask.at, mask.len))
		return recent->span;
	if (cpuset_parse_mask(&table->scratch, mask, err) < 0)
		return NULL;
	recent->text.len = 0;
	buf_add(&recent->text, mask.at, mask.len);
	return recent->span = intern(table, &table->scratch, err);
}

const struct span *span_from_list(struct span_table *table, struct substr list, struct error *err)
{
	if (cpuset_parse_list(&table->scratch, list, err) < 0)
		return NULL;
	return intern(table, &table->scratch, err);
}

static bool is_letter(char c)
{
	return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

bool span_is_level_name(struct substr name)
{
	for (size_t i = 0; i < name.len; i++)
		if (!is_letter(name.at[i]) && !is_digit(name.at[i]) && name.at[i] != '_' &&
		    name.at[i] != '-')
			return false;
	return name.len && name.len <= MAX_NAME && is_letter(name.at[0]);
}

const char *span_text(struct span_table *table, struct substr text, struct error *err)
{
	uint64_t key;

	text.len = strnlen(text.at, text.len);
	key = hash_bytes(HASH_START, text.at, text.len);
	for (size_t found; (found = map_get(&table->name_by_hash, key)); key++)
		if (substr_is(text, table->names.at[found - 1]))
			return table->names.at[found - 1];
	if (!take_room(table, text.len, MAX_NAME_BYTES >> (text.len > USUAL_TEXT), err))
		return NULL;
	*vec_add(&table->names) = substr_dup(text);
	map_put(&table->name_by_hash, key, table->names.len);
	return *vec_last(&table->names);
}

const char *span_level_name(struct span_table *table, struct substr name, struct error *err)
{
	vec_for_each(known, &table->level_names)
		if (known->len == name.len && known->at[0] == name.at[0] &&
		    !memcmp(known->at, name.at, name.len))
			return known->at;
	if (!span_is_level_name(name)) {
		error_format(err, "'%.*s' is not a level name such as SMT or MC", SUBSTR_ARG(name));
		return NULL;
	}
	name.at = span_text(table, name, err);
	if (name.at && table->level_names.len < USUAL_LEVELS)
		*vec_add(&table->level_names) = name;
	return name.at;
}

void span_table_free(struct span_table *table)
{
	vec_for_each(span, &table->spans) {
		cpuset_free(&(*span)->cpus);
		free(*span);
	}
	vec_for_each(name, &table->names)
		free(*name);
	vec_free(&table->spans);
	vec_free(&table->names);
	vec_free(&table->level_names);
	map_free(&table->span_by_hash);
	map_free(&table->name_by_hash);
	cpuset_free(&table->scratch);
	array_for_each(recent, table->recent)
		buf_free(&recent->text);
}
