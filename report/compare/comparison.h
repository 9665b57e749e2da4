/*
 * Sides of runs, matched by level and field, with a verdict on each difference from the first side.
 */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "report/compare/change.h"
#include "report/compare/interval.h"
#include "report/compare/run_summary.h"
#include "report/tables/row.h"

/* The rows come in sections: this one for the machine, and then one for each level. */
#define TOTAL_SECTION 0

enum verdict {
	VERDICT_NONE, /* the first side has none */
	VERDICT_HIGHER,
	VERDICT_LOWER,
	VERDICT_NOT_SHOWN,
	VERDICT_UNTESTED,
	VERDICT_INCOMPARABLE
};
extern const char *const verdict_names[];

/* The rows of a family are tested together. The families are tested in this order. */
enum family {
	FAMILY_NAMED, /* scores, and the fields that the user names */
	FAMILY_MAIN,  /* the rest of the default table */
	FAMILY_OTHER,
	NR_FAMILIES
};

struct compared_side {
	char *label;
	size_t place; /* among the columns of the table */
	struct run_summaries runs;
	size_t left_out;
	size_t crashed;	      /* runs whose command failed or was interrupted, left out or not */
	bool has_idle_change; /* its idle time differs from the first side's, while tasks waited */
	bool is_part;	      /* of an input whose runs are not all alike */
	double alphas[NR_FAMILIES]; /* the significance level that each family got */
};

struct compared_sides {
	struct compared_side *at;
	size_t len, cap;
};

void compared_sides_free(struct compared_sides *sides);

/* How many more runs a side would let the rows that are shown be tested. */
struct run_shortage {
	size_t needed, more;  /* for the first family; 0 if it was tested */
	size_t more_for_rest; /* for the later families */
	size_t most_runs;     /* that any side has */
};
/* In place of such a count. */
#define NO_NUMBER_OF_RUNS SIZE_MAX

/* What a row compares: a column, or a value of the whole run. It points into the runs. */
struct compared_field {
	const char *key;
	const char *amount_key; /* for a rate, what it is a rate of; else the key */
	const char *rate_key;	/* for an amount; else NULL */
	const char *per, *unit_name;
	struct unit unit;
	bool is_run_value, is_score, is_rate;
	bool has_mixed_units; /* so its values cannot be compared */
	bool is_metric;	      /* from --metric */
	bool by_level;	      /* a level has its own */
	bool always_shown; /* the user asked for it, or it is an extra counter of a patched kernel
			    */
};

/* One side's part of a row. */
struct side_result {
	struct value median;
	struct value spread;	 /* the median absolute deviation; absent for one run */
	struct value spread_pct; /* of the median */
	bool exact;		 /* every run has an exact value */
	struct change change;	 /* of the median, from the first side's */
	struct change_interval interval;
	enum verdict verdict;
	struct value p;
	double *by_run; /* NAN where absent */
};

struct compared_row {
	size_t section;
	struct compared_field field;
	enum family family;
	struct side_result *results; /* by side */
};

struct compared_setting {
	const char *name;
	char **values; /* by side; NULL where it is not known */
};

struct compared_settings {
	struct compared_setting *at;
	size_t len, cap;
};

void compared_settings_free(struct compared_settings *settings, size_t sides);

/* From --fail-on. */
struct threshold {
	char *text, *name;
	bool above;
	double percent;
	const struct compared_row *row;
};

/* A sentence for each threshold passed. */
struct failures {
	char **at;
	size_t len, cap;
};

/* One of the changes that matter most. */
struct highlight {
	const struct compared_row *row;
	size_t side;
	char *phrase; /* such as "newidle pulls at MC" */
};

struct comparison {
	const struct query *query;
	struct compared_sides sides;
	VEC(struct threshold) thresholds;
	/* These four are for a row of the table of `bench`. */
	const struct strings *table_scores; /* an option may name one that this row lacks */
	bool is_of_bench;
	bool shows_only_named; /* and of those, only the machine's */
	size_t all_pairs;      /* of that table, whose chance of a false alarm it shares */

	VEC(struct level) sections; /* their names */
	VEC(struct compared_row) rows;
	struct compared_settings settings;	/* those that differ */
	VEC(const struct compared_row *) shown; /* the rows of a table */
	struct failures failures;
	struct notes notes;
	VEC(struct highlight) highlights; /* by side, and then the weightiest first */
	struct run_shortage shortage;
	bool per_second;
	bool mixes_tracing; /* so wait_ns is not counted alike in all runs */
	bool tested;	    /* some side has enough runs for verdicts */
};

/* Gives NULL if there is none. */
struct compared_row *comparison_row(const struct comparison *comparison, size_t section,
				    const char *key);
/* The second side's verdict on a table's row; VERDICT_NONE unless that is the total or a level. */
enum verdict comparison_verdict(const struct comparison *comparison, const struct row *row,
				const char *key);
/* The key for a word of the user's, or NULL and an error. */
const char *comparison_key(const struct comparison *comparison, const char *name,
			   struct error *err);
/* True for a score that only other rows of the table of `bench` have. */
bool comparison_lacks_score(const struct comparison *comparison, const char *name);
/* True if a row of the side has a verdict. */
bool comparison_side_tested(const struct comparison *comparison, size_t side);
/* True if only its named rows have. */
bool comparison_side_tested_only_named(const struct comparison *comparison, size_t side);

static inline bool verdict_is_change(enum verdict verdict)
{
	return verdict == VERDICT_HIGHER || verdict == VERDICT_LOWER;
}

/* True if every side that has a value has an exact one in each run. */
bool compared_row_complete(const struct comparison *comparison, const struct compared_row *row);
void comparison_free(struct comparison *comparison);

#endif
