#include "parse/sources/interrupts.h"

static void clear_counts(void *data)
{
	struct interrupt_counts *counts = data;

	counts->len = 0;
	counts->were_read = false;
}

static void free_counts(void *counts)
{
	vec_free((struct interrupt_counts *)counts);
}

static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct interrupt_counts, clear_counts, free_counts);

const struct interrupt_counts *sample_interrupts(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

void sample_set_interrupts_read(struct sample *sample)
{
	((struct interrupt_counts *)attachments_get(&sample->sources, &in_sample))->were_read =
		true;
}

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	if (streq(type, "sample") && meta_flag(line, "interrupts"))
		sample_set_interrupts_read(in->sample);
}

static void add_sample_keys(const struct sample *sample, struct meta *line)
{
	meta_add_flag(line, "interrupts", sample_interrupts(sample)->were_read);
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct interrupt_counts *counts = attachments_get(&in->sample->sources, &in_sample);
	const struct substr name = substr_cut(&line, '\t'), description = substr_cut(&line, '\t');
	struct interrupt_count count = { 0 };
	struct substr pair = substr_word(&line);

	if (name.len + description.len > MAX_INTERRUPT_TEXT)
		return error_set(err, "an interrupt's name is longer than the limit of %d bytes",
				 MAX_INTERRUPT_TEXT);
	count.name = span_text(in->spans, name, err);
	count.description = span_text(in->spans, description, err);
	if (!count.name || !count.description)
		return -1;
	do {
		uint64_t cpu;

		if (!name.len || !substr_to_u64(substr_cut(&pair, ':'), &cpu) || cpu >= MAX_CPUS ||
		    !substr_to_u64(pair, &count.count))
			return error_set(err, "not the counts of an interrupt");
		if (counts->len == MAX_READINGS)
			return line_over_limit(err, MAX_READINGS, "counts of interrupts");
		count.cpu = (uint32_t)cpu;
		*vec_add(counts) = count;
		pair = substr_word(&line);
	} while (pair.len);
	return 0;
}

/* A line has only the CPUs that it came on lately, so each CPU gets a line of its own. */
static void keep_line(struct latest_lines *latest, struct substr line)
{
	struct substr pairs = line;
	const struct substr name = substr_cut(&pairs, '\t');
	const uint64_t name_hash = hash_bytes(HASH_START, name.at, MIN(name.len + 1, line.len));
	AUTO_BUF struct buf own = { 0 };
	size_t head_len;

	substr_cut(&pairs, '\t');
	head_len = line.len - pairs.len;
	if (head_len > MAX_INTERRUPT_TEXT + strlen("\t\t"))
		return;
	buf_add(&own, line.at, head_len);
	for (struct substr pair; (pair = substr_word(&pairs)).len; own.len = head_len) {
		struct substr cpu;

		buf_add(&own, pair.at, pair.len);
		cpu = substr_cut(&pair, ':');
		latest_lines_set(latest, hash_bytes(name_hash, cpu.at, cpu.len),
				 substr_of_buf(&own));
	}
}

const struct source_parser interrupts_parser = {
	.name = "interrupts",
	.read_keys = read_keys,
	.read_line = read_line,
	.keep_line = keep_line,
	.add_sample_keys = add_sample_keys,
};
