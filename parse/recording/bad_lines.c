#include "parse/recording/bad_lines.h"

#include <cJSON.h>

#include "lib/human.h"
#include "parse/sources/table.h"

static void count_line(struct bad_lines *bad, const struct error *err)
{
	if (!bad->lines++)
		bad->first = xstrdup(err->text);
}

int bad_lines_add(struct bad_lines *bad, size_t len, struct error *err)
{
	count_line(bad, err);
	bad->all_bytes += len;
	if (++bad->all <= MAX_BAD_LINES && bad->all_bytes <= MAX_BAD_BYTES)
		return 0;
	return error_set(err, "%s; such lines pass the limit of %s bad lines, or of %u MiB of them",
			 bad->first, human_count(MAX_BAD_LINES).text,
			 (unsigned)(MAX_BAD_BYTES / MIB));
}

void bad_lines_end_run(struct bad_lines *bad, struct run_info *info)
{
	AUTO_BUF struct buf samples = { 0 };

	if (bad->samples)
		buf_printf(&samples, ", and %s sample%s with %s", human_count(bad->samples).text,
			   plural(bad->samples), bad->lines == 1 ? "it" : "them");
	if (bad->lines && info) {
		notes_add(&info->notes, "bad-lines", NULL,
			  "Skipped %s line%s that could not be read%s (%s). Sums that may lack "
			  "something are lower bounds.",
			  human_count(bad->lines).text, plural(bad->lines), buf_str(&samples),
			  bad->first);
		vec_last(&info->notes)->is_of_damage = true;
	}
	free(bad->first);
	*bad = (struct bad_lines){ bad->all, bad->all_bytes };
}

static uint32_t bit_of(const struct source_parser *source)
{
	return UINT32_C(1) << source_index(source);
}

int source_take_line(const struct source_parser *source, const struct source_input *in,
		     struct substr line, struct error *err)
{
	const int status = source->read_line(in, line, err);

	in->sample->lacking_sources |= status ? bit_of(source) : 0;
	if (status == LINE_HAS_NO_ROOM)
		count_line(in->bad, err);
	if (status == LINE_OVER_LIMIT)
		return -1;
	return status == 0 || status == LINE_HAS_NO_ROOM;
}

bool sample_lacks_lines(const struct sample *sample, const struct source_parser *source)
{
	return sample->lacking_sources && sample->lacking_sources & bit_of(source);
}

void bad_lines_add_key(struct meta *line, const struct sample *sample)
{
	VEC(char *) names = { 0 };

	list_for_each(source, source_parsers)
		if (sample_lacks_lines(sample, source))
			*vec_add(&names) = (char *)source->name;
	if (names.len)
		meta_add_strings(line, "lacking", names.at, names.len);
	vec_free(&names);
}

void bad_lines_read_key(struct meta *line, struct sample *sample)
{
	const cJSON *names = meta_array(line, "lacking"), *name;

	cJSON_ArrayForEach(name, names)
		list_for_each(source, source_parsers)
			if (cJSON_IsString(name) && streq(name->valuestring, source->name))
				sample->lacking_sources |= bit_of(source);
}
