#include "parse/recording/checkpoint.h"

#include "parse/recording/bad_lines.h"
#include "parse/recording/write.h"
#include "parse/sources/table.h"

struct latest_lines *checkpoint_begin_data(struct checkpoint *checkpoint,
					   const struct source_parser *source)
{
	const size_t index = source_index(source);
	struct latest_lines *latest = &vec_extend(&checkpoint->by_source, index + 1)[index];

	if (source->data_replaces)
		latest_lines_free(latest);
	latest->sample_number++;
	return latest;
}

void checkpoint_add_data(struct checkpoint *checkpoint, const struct source_parser *source,
			 struct substr data)
{
	struct latest_lines *latest =
		source->keep_line ? checkpoint_begin_data(checkpoint, source) : NULL;

	while (latest && data.len)
		source->keep_line(latest, substr_cut(&data, '\n'));
}

void checkpoint_put(struct buf *out, const struct checkpoint *checkpoint)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; i < checkpoint->by_source.len; i++) {
		AUTO_FREE char *name = xasprintf(LATEST_PREFIX "%s", source_parsers[i]->name);

		text.len = 0;
		latest_lines_put(&text, &checkpoint->by_source.at[i]);
		if (text.len)
			recording_put_data(out, name, substr_of_buf(&text));
	}
}

int checkpoint_read(const struct checkpoint *checkpoint, const struct source_input *in,
		    struct error *err)
{
	for (size_t i = 0; i < checkpoint->by_source.len; i++) {
		const struct source_parser *source = source_parsers[i];

		if (checkpoint->by_source.at[i].lines.len && source->begin_data)
			source->begin_data(in);
		vec_for_each(line, &checkpoint->by_source.at[i].lines) {
			const int taken =
				line->len
					? source_take_line(
						  source, in,
						  (struct substr){ buf_str(line), line->len }, err)
					: 1;

			if (taken > 0)
				continue;
			error_prepend(err, "%s, or before it", in->sample->where);
			if (taken < 0 || bad_lines_add(in->bad, line->len, err) < 0)
				return -1;
		}
	}
	return 0;
}

void checkpoint_free(struct checkpoint *checkpoint)
{
	vec_for_each(latest, &checkpoint->by_source)
		latest_lines_free(latest);
	vec_free(&checkpoint->by_source);
}
