/* Sides of runs, matched by level and field, with a verdict on each difference from the first. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "report/compare/run_summary.h"

#define TOTAL_SCOPE 0

enum verdict {
	VERDICT_NONE,
	VERDICT_HIGHER,
	VERDICT_LOWER,
	VERDICT_NOT_SHOWN,
	VERDICT_UNTESTED,
	VERDICT_INCOMPARABLE
};
extern const char *const verdict_names[];

struct compared_side {
	const char *label;
	VEC(struct run_summary) runs;
	size_t left_out;
};

/* One side's part of a row. */
struct figure {
	struct value median;
	struct value spread;	 /* the median absolute deviation; absent for one run */
	struct value spread_pct; /* of the median */
	struct value change_pct;
	bool is_new; /* it was 0 on the first side, and is not here */
	bool sound;  /* every run has an exact value */
	enum verdict verdict;
	struct value p;
	double *samples; /* by run; NAN where absent */
};

struct compared_row {
	size_t scope;
	const struct column *column;
	bool decisive; /* in the family of tests that has most of the allowance for false alarms */
	struct figure *figures; /* by side */
};

struct compared_setting {
	const char *name;
	char **values; /* by side; NULL where it is not known */
};

/* From --fail-on. */
struct threshold {
	char *text, *name;
	bool above;
	double percent;
	const struct compared_row *row;
};

struct comparison {
	const struct query *query;
	VEC(struct compared_side) sides;
	VEC(struct threshold) thresholds;

	VEC(struct level) scopes; /* the total, then the levels */
	VEC(struct compared_row) rows;
	VEC(struct compared_setting) settings;	/* those that differ */
	VEC(const struct compared_row *) shown; /* the text table */
	VEC(char *) failures;			/* a sentence for each threshold passed */
	struct notes notes;
	bool per_second;
	bool tested; /* some side has enough runs for verdicts */
};

/* '[LEVEL:]FIELD>N%' or '<', several with commas between. */
int comparison_add_thresholds(struct comparison *comparison, const char *text, struct error *err);
/* Once the sides have their runs. An error is one of usage. */
int comparison_make(struct comparison *comparison, struct error *err);
void comparison_free(struct comparison *comparison);

/* True if every side that has a value has an exact one in each run. */
bool compared_row_complete(const struct comparison *comparison, const struct compared_row *row);

/* How one value differs from another, for a pair of single runs too. */
struct figure figure_against(struct value base, struct value value);

/* Whether totals would mislead, and rates should be shown. */
bool lengths_differ(struct value base, struct value length);

/* The parts of comparison_make(). */
void comparison_find_settings(struct comparison *comparison);
void comparison_judge(struct comparison *comparison);
int comparison_mark_thresholds(struct comparison *comparison, struct error *err);
void comparison_check_thresholds(struct comparison *comparison);
int comparison_choose_rows(struct comparison *comparison, struct error *err);
/* Gives NULL if there is none. */
struct compared_row *comparison_row(const struct comparison *comparison, size_t scope,
				    const char *key);
/* The key for a word of the user's, or NULL and an error. */
const char *comparison_key(const struct comparison *comparison, const char *name,
			   struct error *err);

#endif
