#include "schedstats/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/human.h"

#define CLEAR_LINE "\r\033[K"
#define BAR_WIDTH 24
#define LABEL_WIDTH 20

static bool is_shown;

/* In the background, it would overwrite the user's prompt. */
bool progress_is_wanted(const struct options *options)
{
	const pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return !options->quiet && isatty(STDERR_FILENO) &&
	       (foreground < 0 || foreground == getpgrp());
}

void progress_show_time(const struct recorder *recorder)
{
	fprintf(stderr, CLEAR_LINE "recording: %" PRIu64 " s",
		recorder->elapsed_ns / NS_PER_SECOND);
	if (recorder->duration_ns)
		fprintf(stderr, " of %g", (double)recorder->duration_ns / NS_PER_SECOND);
	fprintf(stderr, ", %s sample%s, %s kB; Ctrl-C stops",
		human_count(recorder->writer.samples).text, plural(recorder->writer.samples),
		human_count((uint64_t)recorder->writer.file->length / 1000).text);
	is_shown = true;
}

void progress_show_bar(const struct run_counts *counts, const char *label)
{
	const uint64_t all = counts->warmups + counts->runs, done = counts->done;
	const bool warming = done < counts->warmups;
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, label, true);
	text_shorten(&safe, 0, LABEL_WIDTH);
	fputs(CLEAR_LINE "[", stderr);
	for (uint64_t i = 0; i < BAR_WIDTH; i++)
		fputc(i * all < done * BAR_WIDTH ? '#' : '-', stderr);
	fprintf(stderr, "] %s %" PRIu64 "/%" PRIu64 "%s%s", warming ? "warm-up" : "run",
		done + 1 - (warming ? 0 : counts->warmups),
		warming ? counts->warmups : counts->runs, safe.len ? " " : "", buf_str(&safe));
	if (done)
		fprintf(stderr, ", about %s left",
			human_time((double)(monotonic_ns() - counts->start_ns) / (double)done *
				   (double)(all - done))
				.text);
	fputc(' ', stderr);
	is_shown = true;
}

void progress_clear(void)
{
	if (is_shown)
		fputs(CLEAR_LINE, stderr);
	is_shown = false;
}
