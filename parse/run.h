/* What an input says about a run as a whole. Strings are NULL where it does not say. */
#ifndef PARSE_RUN_H
#define PARSE_RUN_H

#include "lib/attachments.h"
#include "lib/clock.h"
#include "lib/cpuset.h"

enum input_kind { INPUT_TEXT, INPUT_RECORDING, INPUT_PERF };

enum clock_kind {
	CLOCK_KIND_UNSET,
	CLOCK_KIND_WALL,
	CLOCK_KIND_MONOTONIC,
	CLOCK_KIND_BOOTTIME,
	NR_CLOCK_KINDS
};
extern const char *const clock_kind_names[NR_CLOCK_KINDS];
/* Gives CLOCK_KIND_UNSET for a name that is none of them. */
enum clock_kind clock_kind_of(const char *name);

/* Something that changes how a report is to be read. */
struct note {
	char *code, *message;
	struct cpuset cpus;
	bool is_of_damage; /* that the reader of a recording met */
};

struct notes {
	struct note *at;
	size_t len, cap;
};

/* `cpus` may be NULL. If it is not, the message follows a phrase such as "CPUs 0-3 ". */
void notes_add(struct notes *notes, const char *code, const struct cpuset *cpus, const char *format,
	       ...) PRINTF(4);
bool notes_have(const struct notes *notes, const char *code);
void notes_copy(struct notes *notes, const struct note *note);
/* An empty label adds nothing. */
void notes_copy_labelled(struct notes *notes, const char *label, const struct note *note);
void notes_free(struct notes *notes);

struct setting {
	char *name, *value;
};

#define MAX_SCORES 32

struct score_unit {
	bool is_seconds;	/* the pattern took a unit of time with the number */
	bool knows_word_beside; /* false in a recording of 0.2.0 */
	char word_beside[16];	/* a unit that the pattern left out, or "" */
};

/* True if the two values can be compared. */
bool score_units_agree(const struct score_unit *one, const struct score_unit *other);
const char *score_unit_name(const struct score_unit *unit);

/* A number that the command printed. A run that lacks one has failed. */
struct score {
	char *name;
	char *pattern; /* NULL if it was not recorded */
	bool found;
	double value;
	struct score_unit unit;
};

struct scores {
	struct score *at;
	size_t len, cap;
};

/* Where a run of `bench` belongs in its table. */
struct bench_cell {
	char *row, *column; /* labels such as "g=4", or ""; NULL for any other run */
	uint32_t row_place, column_place;
	char *command;	       /* with each {NAME} still in it */
	char *setup;	       /* likewise; "" for none, and NULL in a recording of 0.2.0 */
	uint64_t batch;	       /* the same for all runs of one `bench`; 0 if unknown */
	bool has_plain_values; /* none has a blank, so each word of a label is one NAME=VALUE */
};

bool bench_cells_agree(const struct bench_cell *one, const struct bench_cell *other);
/* Appends "g=4 SIS_UTIL=on", which may be empty. */
void bench_cell_put_label(struct buf *out, const struct bench_cell *cell);

/* The code of a note that makes its run a failed one. */
#define SETTING_CHANGED_NOTE "setting-changed"

struct outcome {
	bool interrupted; /* a signal ended it before its time */
	bool has_status;
	int status;	     /* as a shell would give it */
	uint64_t elapsed_ns; /* from the workload's start to its end */
	uint64_t cpu_ns;     /* its own and its waited-for descendants' */
};

/* What --from and --to have cut from a run. It is zeroed without them. */
struct run_part {
	bool is_cut;
	bool is_empty;			      /* they select none of it */
	uint64_t skipped_ns, skipped_jiffies; /* before its first sample */
	uint64_t whole_ns, start_wall_ns; /* of the run; the second is 0 if it has no wall clock */
	uint64_t miss_ns;		  /* as in struct cuts */
	uint64_t to_wall_ns;		  /* --to, if that is a wall time; else UINT64_MAX */
};

struct run_info {
	enum input_kind kind;
	uint64_t id;	    /* of a recorded run: the monotonic clock as it began; 0 if unknown */
	uint64_t picked_as; /* its number, if --run picked it; else 0 */
	char *label;	    /* the input's name */
	char *hostname, *kernel, *arch, *cmdline, *boot_id;
	char *kernel_build;   /* as `uname -v` gives it */
	uint32_t hz, user_hz; /* 0: unknown */
	uint64_t interval_ns;
	uint64_t keep_ns;   /* from --keep, so the start moves as the file is trimmed; else 0 */
	bool is_trimmed;    /* it has been */
	bool is_before_0_3; /* the release that recorded it */
	uint32_t pid;

	enum clock_kind clock;
	VEC(char *) command;
	VEC(struct setting) settings;
	struct scores scores;
	struct bench_cell cell;
	struct attachments sources; /* what each source says of the run; see parse/sources */
	struct notes notes;
	struct outcome outcome;
	uint64_t detail_bytes; /* the text of all this, in a recording */
	bool truncated;
	struct run_part part;
};

/* False after --from, --to or a trim. */
static inline bool run_is_whole(const struct run_info *info)
{
	return !info->part.is_cut && !info->is_trimmed;
}

/* NAN if the command printed none, or if the run is not whole. */
double run_score(const struct run_info *info, const struct score *score);
void run_info_add_setting(struct run_info *info, const char *name, const char *value);

/* Gives NULL if it was not recorded. */
const char *run_info_setting(const struct run_info *info, const char *name);

#define KERNEL_VERSION(major, minor) ((major)*1000 + (minor))
/* Of a release such as "6.12.9-amd64"; 0 if it is NULL, or has no version. */
uint32_t kernel_version(const char *release);

/* Gives NULL if it has them all. */
const struct score *run_info_missing_score(const struct run_info *info);
void run_info_copy_cell(struct run_info *info, const struct bench_cell *cell);

/* Appends the command as a shell would take it, or the process that was watched. */
void run_info_put_command(struct buf *out, const struct run_info *info);
void run_info_free(struct run_info *info);

#endif
