#include "schedstats/capture/run_writer.h"

#include <errno.h>

#include "lib/fd.h"
#include "lib/human.h"
#include "parse/recording/secrets.h"
#include "parse/recording/write.h"
#include "schedstats/capture/host.h"

/* A reader of a part of the run goes through at most so many samples that it does not want. */
#define SAMPLES_A_CHECKPOINT 256

static void add_frame(struct run_writer *writer, struct buf *out, const struct buf *text)
{
	const struct substr frame = frame_pack(&writer->frames, substr_of_buf(text));

	buf_add(out, frame.at, frame.len);
}

static void warn(const struct run_writer *writer, const char *trouble, const char *outcome)
{
	AUTO_FREE char *message = xasprintf("%s; %s", trouble, outcome);

	if (writer->warn)
		writer->warn(message);
}

void run_writer_put_header(const struct run_writer *writer, struct buf *out)
{
	struct run_info info = { .clock = writer->info.clock, .keep_ns = writer->trimmer.keep_ns };

	machine_describe(writer->machine, &info);
	host_read_settings(&writer->machine->sampling.root, &info);
	vec_for_each(word, &writer->info.command)
		*vec_add(&info.command) = xstrdup(*word);
	vec_for_each(score, &writer->info.scores)
		*vec_add(&info.scores) =
			(struct score){ xstrdup(score->name), xstrdup(score->pattern) };
	run_info_copy_cell(&info, &writer->info.cell);
	run_mask_secrets(&info);
	recording_put_header(out, &info);
	run_info_free(&info);
}

static void add_header_frames(struct run_writer *writer, struct buf *out, const struct buf *header)
{
	AUTO_BUF struct buf start = { 0 };

	add_frame(writer, out, header);
	if (!writer->trimmer.keep_ns)
		return;
	recording_put_start_line(&start, substr_of_buf(header));
	add_frame(writer, out, &start);
}

/* `earlier` is the header of an earlier run, or NULL for ours. */
static void add_trimmed_header_frames(struct run_writer *writer, struct buf *out,
				      const char *earlier, const char *why)
{
	AUTO_BUF struct buf own = { 0 }, trimmed = { 0 };

	if (!earlier)
		run_writer_put_header(writer, &own);
	recording_put_trimmed_header(&trimmed, substr_of(earlier ? earlier : buf_str(&own)), why);
	add_header_frames(writer, out, &trimmed);
}

/* It fails only if no later trim could succeed. */
static int trim(struct run_writer *writer, size_t point, uint64_t now_ns, struct error *err)
{
	struct trimmer *trimmer = &writer->trimmer;
	const bool is_early = point > trimmer_expired(trimmer, now_ns);
	const off_t length = writer->file->length;
	AUTO_BUF struct buf header = { 0 };
	struct error why;
	bool fails;

	if (writer->holds_trimming || now_ns < writer->retry_trim_ns)
		return 0;
	if (trimmer_has_lost_name(writer->file))
		return error_set(err,
				 "%s is now another file, so --keep cannot trim ours; the "
				 "recording ends here",
				 writer->file->name);
	if (point && trimmer->points.at[point].kind != POINT_RUN_START)
		add_trimmed_header_frames(writer, &header, trimmer->points.at[point].header,
					  is_early ? "the disk had no room for the time of --keep"
						   : NULL);
	fails = trimmer_trim(trimmer, writer->file, point, substr_of_buf(&header), &why) < 0;
	if (fails && !writer->trim_fails)
		warn(writer, why.text, "recording goes on, and tries again");
	writer->trim_fails = fails;
	writer->retry_trim_ns = fails ? now_ns + trimmer_spacing_ns(trimmer) : 0;
	if (fails)
		return 0;
	if (is_early && !writer->trimmer.regrown_length) {
		error_format(&why, "%s: its disk has no room for the last %s", writer->file->name,
			     human_time((double)trimmer->keep_ns).text);
		warn(writer, why.text, "it keeps the latest samples that fit");
	}
	writer->trimmer.regrown_length = is_early ? (length + writer->file->length) / 2 : 0;
	writer->lost_start &= !point;
	return 0;
}

static int make_room(struct run_writer *writer, size_t needed, struct error *err)
{
	const uint64_t now_ns = monotonic_ns();
	size_t point = trimmer_expired(&writer->trimmer, now_ns);

	if (!point && trimmer_may_drop_early(&writer->trimmer, writer->file, (off_t)needed))
		point = 1;
	return point ? trim(writer, point, now_ns, err) : 0;
}

/* Gives 1 if a recorder with --keep could not write them, and may go on. */
static int write_frames(struct run_writer *writer, struct error *err)
{
	const struct substr frames = substr_of_buf(&writer->packed);
	const bool keeps = writer->trimmer.keep_ns;

	writer->packed.len = 0;
	if (writer->copy >= 0)
		fd_write_all(writer->copy, frames.at, frames.len);
	if (keeps && trimmer_room(writer->file) < frames.len &&
	    make_room(writer, frames.len, err) < 0)
		return -1;
	if (outfile_write(writer->file, frames, err) == 0)
		return 0;
	if (keeps && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) &&
	    make_room(writer, frames.len, err) < 0)
		return -1;
	return keeps ? 1 : -1;
}

int run_writer_begin(struct run_writer *writer, struct run_info *info, struct error *err)
{
	AUTO_BUF struct buf header = { 0 };

	run_info_free(&writer->info);
	writer->info = *info;
	*info = (struct run_info){ 0 };
	writer->samples = writer->checkpoint_sample = writer->text.len = 0;
	writer->machine->keeps_latest = writer->machine->sampling.request.interval_ns;
	if (writer->trimmer.keep_ns)
		trimmer_begin(&writer->trimmer, writer->file);
	run_writer_put_header(writer, &header);
	add_header_frames(writer, &writer->packed, &header);
	return write_frames(writer, err) ? -1 : 0;
}

/* What is left becomes an earlier run, and ours starts again at the next sample. */
static void survive_truncation(struct run_writer *writer)
{
	AUTO_FREE char *trouble =
		xasprintf("%s was truncated by another program", writer->file->name);

	warn(writer, trouble, "what was cut off is lost, and recording goes on");
	outfile_resume(writer->file);
	trimmer_begin(&writer->trimmer, writer->file);
	writer->lost_start = true;
}

static unsigned options_of_next(const struct run_writer *writer, bool is_last)
{
	const bool is_due =
		writer->samples - writer->checkpoint_sample >= SAMPLES_A_CHECKPOINT ||
		monotonic_ns() - writer->checkpoint_ns >= trimmer_spacing_ns(&writer->trimmer) ||
		trimmer_needs_checkpoint(&writer->trimmer, writer->file);

	if (writer->unwritten || (writer->samples && !writer->trimmer.first_ns))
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

static void pack_sample(struct run_writer *writer, bool is_checkpoint)
{
	AUTO_BUF struct buf index = { 0 };

	if (writer->samples && !writer->trimmer.first_ns) {
		add_trimmed_header_frames(writer, &writer->packed, NULL,
					  "another program truncated the file");
	} else if (is_checkpoint) {
		recording_put_index_line(&index, writer->machine->run_id,
					 &writer->machine->sampling.sample.clocks);
		add_frame(writer, &writer->packed, &index);
	}
	if (writer->unwritten)
		put_unwritten_note(&writer->text, writer->unwritten);
	add_frame(writer, &writer->packed, &writer->text);
}

int run_writer_sample(struct run_writer *writer, bool is_last, struct error *err)
{
	const struct sampling *sampling = &writer->machine->sampling;
	struct trimmer *trimmer = &writer->trimmer;
	uint64_t now_ns;
	unsigned options;
	size_t len;
	int status;

	if (trimmer->keep_ns && outfile_was_truncated(writer->file))
		survive_truncation(writer);
	options = options_of_next(writer, is_last);
	writer->text.len = 0;
	if (machine_sample(writer->machine, &writer->text, options, err) < 0)
		return -1;
	now_ns = sampling->sample.clocks.ns[CLOCK_KIND_MONOTONIC];
	pack_sample(writer, options & SAMPLE_CHECKPOINT);
	len = writer->packed.len;
	status = write_frames(writer, err);
	writer->samples++;
	if (status < 0 || (status && (writer->samples == 1 || is_last)))
		return -1;
	if (status && !writer->unwritten)
		warn(writer, err->text, "recording goes on, and tries again");
	writer->unwritten = status ? writer->unwritten + 1 : 0;
	if (status)
		return 0;
	if (options & SAMPLE_CHECKPOINT || writer->samples == 1) {
		writer->checkpoint_sample = writer->samples - 1;
		writer->checkpoint_ns = now_ns;
	}
	trimmer_add_sample(trimmer, writer->file->length - (off_t)len, now_ns,
			   options & SAMPLE_CHECKPOINT);
	/* Until its second sample, a run can be refused, and must then have changed nothing. */
	if (writer->samples == 2 && !writer->lost_start)
		trimmer_save_earlier(trimmer, writer->file);
	if (is_last || writer->samples == 1 ||
	    !(trimmer_is_due(trimmer, writer->file, now_ns, sampling->request.interval_ns) ||
	      (trimmer->keep_ns && trimmer_was_removed(writer->file))))
		return 0;
	return trim(writer, trimmer_expired(trimmer, now_ns), now_ns, err);
}

int run_writer_end(struct run_writer *writer, const struct run_info *info, struct error *err)
{
	writer->text.len = 0;
	recording_put_scores(&writer->text, &info->scores);
	vec_for_each(note, &info->notes)
		recording_put_note(&writer->text, note);
	recording_put_end(&writer->text, writer->machine->run_id, &info->outcome);
	add_frame(writer, &writer->packed, &writer->text);
	return write_frames(writer, err) ? -1 : 0;
}

void run_writer_free(struct run_writer *writer)
{
	run_info_free(&writer->info);
	vec_free(&writer->trimmer.points);
	frame_writer_free(&writer->frames);
	buf_free(&writer->text);
	buf_free(&writer->packed);
}
