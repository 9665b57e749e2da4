/* How a source describes a column. report/metrics turns the description into an expression. */
#ifndef REPORT_SOURCES_COLUMN_SPEC_H
#define REPORT_SOURCES_COLUMN_SPEC_H

#include "parse/schedstat/fields.h"
#include "report/accounting/window.h"

enum unit_kind { UNIT_COUNT, UNIT_NS, UNIT_PERCENT, UNIT_NUMBER, UNIT_SCORE, UNIT_SECONDS };

enum column_kind {
	COLUMN_METRIC,	/* built in */
	COLUMN_COUNTER, /* one of the kernel's, as it is */
	COLUMN_EVENT,
	COLUMN_COVERAGE, /* of an event */
	COLUMN_USER,	 /* from --metric */
	COLUMN_RATE,	 /* another column, per second */
};

/* The strings `per`, `formula` and `help` must outlive the column. The others are copied. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the tables read. */
struct column_spec {
	const char *key;
	const char *title; /* NULL: the key */
	enum unit_kind unit;
	const char *per; /* its denominator, in a word; NULL: "run" for an amount */
	const char *formula;
	const char *help;

	enum column_kind kind;
	const char *name;   /* within a row that has only its owner's counters; NULL: the key */
	const char *symbol; /* a unit of its own, such as "MiB" */
	const struct field *field; /* for a counter of /proc/schedstat */
	bool is_extra;		   /* a patched kernel added it to those */
	bool requested;		   /* the user asked for it, so the usual tables show it */
	/*
	 * Its value is one column over another, if these keys are set; or else counter / divisor *
	 * factor, of which only the counter is required; or else its formula.
	 */
	const char *numerator, *denominator;
	struct counter counter, divisor;
	const double *factor;
	bool is_rate;	 /* then the counter is divided by the seconds too */
	double quantile; /* if above 0, of the histogram of the waits that `counter` counts */
	bool absent;	 /* this kernel or this run lacks it */
};

struct column_sink {
	/* Returns false, and adds nothing, if the key is taken. */
	bool (*add)(struct column_sink *sink, const struct column_spec *spec);
	bool for_manual; /* list what any run could have */
};

#endif
