#include "schedstats/capture/run_writer.h"

#include "lib/fd.h"
#include "lib/human.h"
#include "parse/recording_write.h"
#include "schedstats/capture/host.h"

/* A reader of a part of the run goes through at most so many samples that it does not want. */
#define SAMPLES_A_CHECKPOINT 256

static void add_frame(struct run_writer *writer, const struct buf *text)
{
	const struct substr frame = frame_pack(&writer->frames, substr_of_buf(text));

	buf_add(&writer->packed, frame.at, frame.len);
}

static int write_frames(struct run_writer *writer, struct error *err)
{
	const struct substr frames = substr_of_buf(&writer->packed);

	writer->packed.len = 0;
	if (writer->copy >= 0)
		fd_write_all(writer->copy, frames.at, frames.len);
	return outfile_write(writer->file, frames, err);
}

void run_writer_put_header(const struct run_writer *writer, struct buf *out, bool is_trimmed)
{
	struct run_info info = { .clock = writer->info.clock,
				 .keep_ns = writer->trimmer.keep_ns,
				 .is_trimmed = is_trimmed };

	machine_describe(writer->machine, &info);
	host_read_settings(&writer->machine->sampling.root, &info);
	vec_for_each(word, &writer->info.command)
		*vec_add(&info.command) = xstrdup(*word);
	vec_for_each(score, &writer->info.scores)
		vec_add(&info.scores)->name = xstrdup(score->name);
	run_info_copy_cell(&info, &writer->info.cell);
	if (is_trimmed)
		notes_add(&info.notes, "trimmed", NULL,
			  "The run began earlier: its recorder keeps only the last %s or so.",
			  human_time((double)info.keep_ns).text);
	recording_put_header(out, &info);
	run_info_free(&info);
}

static void add_header_frames(struct run_writer *writer, bool is_trimmed)
{
	AUTO_BUF struct buf text = { 0 };

	run_writer_put_header(writer, &text, is_trimmed);
	add_frame(writer, &text);
	if (!writer->trimmer.keep_ns)
		return;
	text.len = 0;
	recording_put_start_line(&text, writer->machine->run_id);
	add_frame(writer, &text);
}

int run_writer_begin(struct run_writer *writer, struct run_info *info, struct error *err)
{
	run_info_free(&writer->info);
	writer->info = *info;
	*info = (struct run_info){ 0 };
	writer->samples = writer->checkpoint_sample = writer->text.len = 0;
	writer->machine->keeps_latest = writer->machine->sampling.request.interval_ns;
	if (writer->trimmer.keep_ns)
		trimmer_clean(writer->file);
	add_header_frames(writer, false);
	return write_frames(writer, err);
}

/* It fails only if no later trim could succeed. */
static int trim(struct run_writer *writer, uint64_t now_ns, struct error *err)
{
	bool fails;

	if (writer->holds_trimming || now_ns < writer->retry_trim_ns ||
	    !trimmer_is_due(&writer->trimmer, now_ns,
			    writer->machine->sampling.request.interval_ns))
		return 0;
	if (trimmer_has_lost_name(writer->file))
		return error_set(err,
				 "%s is now another file, so --keep cannot trim ours; the "
				 "recording ends here",
				 writer->file->name);
	add_header_frames(writer, true);
	fails = trimmer_trim(&writer->trimmer, writer->file, substr_of_buf(&writer->packed), now_ns,
			     err) < 0;
	writer->packed.len = 0;
	if (fails && !writer->trim_fails && writer->warn)
		writer->warn(err);
	writer->trim_fails = fails;
	writer->retry_trim_ns = fails ? now_ns + trimmer_spacing_ns(&writer->trimmer) : 0;
	return 0;
}

static unsigned options_of_next(const struct run_writer *writer, bool is_last)
{
	const bool is_due =
		writer->samples - writer->checkpoint_sample >= SAMPLES_A_CHECKPOINT ||
		monotonic_ns() - writer->checkpoint_ns >= trimmer_spacing_ns(&writer->trimmer);

	if (writer->unwritten)
		return SAMPLE_CHECKPOINT | SAMPLE_FOLLOWS_LOSS | (is_last ? SAMPLE_LAST : 0);
	if (is_last)
		return SAMPLE_LAST;
	return writer->samples && is_due ? SAMPLE_CHECKPOINT : 0;
}

static void put_unwritten_note(struct buf *out, uint64_t count)
{
	struct notes notes = { 0 };

	notes_add(&notes, "samples-unwritten", NULL,
		  "The recorder could not write %s sample%s, so one interval spans them.",
		  human_count(count).text, plural(count));
	recording_put_note(out, notes.at);
	notes_free(&notes);
}

int run_writer_sample(struct run_writer *writer, bool is_last, struct error *err)
{
	const struct clocks *clocks = &writer->machine->sampling.sample.clocks;
	const unsigned options = options_of_next(writer, is_last);
	const off_t offset = writer->file->length;
	AUTO_BUF struct buf index = { 0 };
	uint64_t now_ns;

	writer->text.len = 0;
	if (machine_sample(writer->machine, &writer->text, options, err) < 0)
		return -1;
	now_ns = clocks->ns[CLOCK_KIND_MONOTONIC];
	if (!writer->samples++)
		writer->trimmer.start_ns = writer->checkpoint_ns = now_ns;
	if (writer->unwritten)
		put_unwritten_note(&writer->text, writer->unwritten);
	if (options & SAMPLE_CHECKPOINT) {
		recording_put_index_line(&index, writer->machine->run_id, clocks);
		add_frame(writer, &index);
	}
	add_frame(writer, &writer->text);
	if (write_frames(writer, err) < 0) {
		if (!writer->trimmer.keep_ns || writer->samples == 1 || is_last)
			return -1;
		if (!writer->unwritten++ && writer->warn)
			writer->warn(err);
		return trim(writer, now_ns, err);
	}
	writer->unwritten = 0;
	if (options & SAMPLE_CHECKPOINT) {
		writer->checkpoint_sample = writer->samples - 1;
		writer->checkpoint_ns = now_ns;
	}
	if (options & SAMPLE_CHECKPOINT && writer->trimmer.keep_ns)
		*vec_add(&writer->trimmer.checkpoints) = (struct kept_checkpoint){ offset, now_ns };
	return is_last ? 0 : trim(writer, now_ns, err);
}

int run_writer_end(struct run_writer *writer, const struct run_info *info, struct error *err)
{
	writer->text.len = 0;
	recording_put_scores(&writer->text, &info->scores);
	vec_for_each(note, &info->notes)
		recording_put_note(&writer->text, note);
	recording_put_end(&writer->text, writer->machine->run_id, &info->outcome);
	add_frame(writer, &writer->text);
	return write_frames(writer, err);
}

void run_writer_free(struct run_writer *writer)
{
	run_info_free(&writer->info);
	vec_free(&writer->trimmer.checkpoints);
	frame_writer_free(&writer->frames);
	buf_free(&writer->text);
	buf_free(&writer->packed);
}
