/* Gathers the tidy lines of a text into snapshots, whole or cut, and hands them to the sink. */
#ifndef PARSE_PASTED_SNAPSHOTS_H
#define PARSE_PASTED_SNAPSHOTS_H

#include "parse/sample.h"
#include "parse/schedstat/snapshot_text.h"

enum place {
	OUTSIDE,
	IN_PROC_STAT,
	AFTER_VERSION,
	INSIDE,
	IN_VENDOR_LINE, /* numbers here are the rest of a line that is skipped */
	IN_GAP,		/* domain lines here could be any CPU's */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, grouped by subject. */
struct pasted {
	const struct reader *reader;
	const char *name;
	uint64_t line; /* the caller's to set */

	struct run_info *info; /* NULL until the first snapshot */
	struct snapshot_parser parser;
	enum place place;
	uint64_t snapshots;
	bool prefixed; /* the present snapshot's first line had a prefix */

	struct buf version; /* the line that a timestamp would make the start of a snapshot */
	uint64_t version_line;

	/* A record is a cpu or domain line. This one waits, as the next line may continue it. */
	struct held_record {
		struct buf text;
		uint64_t line, host;
		bool wrapped, prefixed;
	} held;
	bool any_wrapped;
	uint64_t date_line; /* of a number taken for a date; no record may follow it */

	struct cpuset before_gap;   /* CPUs that may have lost their outer domains */
	bool gap_is_marked;	    /* by an ellipsis, or by grep's "--" */
	bool follows_prose;	    /* there has been some since the last cpu or domain line */
	uint64_t ellipsis_in_prose; /* its line; a cut only if the snapshot goes on */
	uint64_t skipped, first_skipped, first_cut;
	bool mentions_reboot;
	struct error why_none; /* what to say if the text turns out to have no snapshot */
};

void pasted_init(struct pasted *p, const struct reader *reader, const char *name);
/*
 * Once the first line of its kind has set the width, a line as the kernel prints it needs no
 * tidying. Gives 1 if the line was taken, and 0 if it needs a closer look.
 */
int pasted_take_clean_line(struct pasted *p, struct substr line, struct error *err);
/* Takes a tidy line, which may have a prefix or hold several lines that a mailer joined. */
int pasted_take_line(struct pasted *p, struct substr line, struct error *err);
int pasted_finish(struct pasted *p, bool last_line_whole, struct error *err);
void pasted_free(struct pasted *p);

#endif
