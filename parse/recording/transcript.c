#include "parse/recording/transcript.h"

#include "parse/recording/limits.h"

/* What an empty piece of data takes, roughly. */
#define OVERHEAD 100

static void clear_sample(struct transcript *transcript)
{
	vec_for_each(data, &transcript->data) {
		free(data->source);
		buf_free(&data->lines);
	}
	transcript->data.len = transcript->sample_line.len = transcript->data_bytes = 0;
}

void transcript_begin_run(struct transcript *transcript)
{
	clear_sample(transcript);
	transcript->header.len = transcript->ending.len = 0;
	transcript->has_end = false;
}

static int check_size(const struct transcript *transcript, struct error *err)
{
	if (transcript->header.len + transcript->ending.len + transcript->data_bytes <=
	    MAX_COPIED_SAMPLE)
		return 0;
	return error_set(err, "a sample passes the limit of %u MiB for a copy",
			 (unsigned)(MAX_COPIED_SAMPLE / MIB));
}

static void add_line(struct buf *lines, struct substr line)
{
	buf_add(lines, line.at, line.len);
	buf_putc(lines, '\n');
}

int transcript_add_json(struct transcript *transcript, const char *type, const char *source,
			struct substr line, struct error *err)
{
	/* A copy has a layout of its own. */
	const bool is_of_layout = streq(type, "checkpoint") || streq(type, "start");

	if (streq(type, "sample")) {
		clear_sample(transcript);
		add_line(&transcript->sample_line, line);
	} else if (streq(type, "data")) {
		vec_add(&transcript->data)->source = xstrdup(source ? source : "");
		transcript->data_bytes += line.len + OVERHEAD;
	} else if (!is_of_layout) {
		add_line(transcript->sample_line.len ? &transcript->ending : &transcript->header,
			 line);
		transcript->has_end = streq(type, "end");
	}
	return check_size(transcript, err);
}

int transcript_add_data(struct transcript *transcript, struct substr line, struct error *err)
{
	if (!transcript->data.len)
		return 0;
	add_line(&vec_last(&transcript->data)->lines, line);
	transcript->data_bytes += line.len + 1;
	return check_size(transcript, err);
}

void transcript_free(struct transcript *transcript)
{
	clear_sample(transcript);
	vec_free(&transcript->data);
	buf_free(&transcript->header);
	buf_free(&transcript->ending);
	buf_free(&transcript->sample_line);
}
