/*
 * One row of a table, and the description of its kind that every format and the browser work from.
 */
#ifndef TABLES_ROW_H
#define TABLES_ROW_H

#include "report/sources/threads/subject.h"
#include "report/tables/view.h"

#define NO_ROW UINT32_MAX

struct row {
	const struct row_kind *kind;
	const struct view *view;
	struct scope scope;
	const struct span *span; /* a domain's span, a bus's package, a thread's allowed CPUs */
	const void *record;	 /* whatever else its kind needs */
	uint32_t member; /* tells apart the rows that have no CPUs, from one window to the next */

	uint32_t id;	    /* its place before any sorting */
	uint32_t parent_id; /* of its parent in the tree of domains, or NO_ROW */
	uint32_t parent;    /* an index of its own table, or NO_ROW */
	uint32_t depth;
	uint32_t size; /* of its subtree, itself included */
	bool last;     /* among its siblings */
};

enum datum_kind {
	DATUM_NULL,
	DATUM_TEXT,
	DATUM_NUMBER,
	DATUM_REAL,
	DATUM_FLAG,
	DATUM_CPUS,
	DATUM_MOMENT,
	DATUM_DURATION
};

/* The value of an identity column. A zeroed one can be filled again and again. */
struct datum {
	enum datum_kind kind;
	struct buf text; /* from the input, as it is */
	uint64_t number; /* or the flag */
	double real;	 /* for text, what to sort it by, or NAN */
	struct cpuset cpus;
	struct moment moment; /* a duration has only `jiffies` and `elapsed` */
};

void datum_free(struct datum *datum);
#define AUTO_DATUM __attribute__((cleanup(datum_free)))

/* For the `get` functions. NULL, NAN, or `known` false, leaves the datum null. */
void datum_set_text(struct datum *datum, const char *text);
void datum_set_number(struct datum *datum, bool known, uint64_t number);
void datum_set_real(struct datum *datum, double real);
void datum_set_flag(struct datum *datum, bool flag);
void datum_set_span(struct datum *datum, const struct span *span);

/* Says which row this is. It appears wherever it has a name. */
struct identity_column {
	void (*get)(const struct row *row, struct datum *datum);
	const char *key;      /* in nested data, such as JSON */
	const char *flat_key; /* in flat data, such as CSV */
	const char *title;    /* in a table for people, beside the row's label */
	const char *(*title_for)(const struct view *view); /* in place of `title` */
	const char *in_label; /* what comes before it where a label must do alone */
	bool trailing;	      /* for people, it follows the values */
	bool minor;	      /* and it is drawn dim */
	bool follows_values;  /* in flat data */
};

void identity_get(const struct identity_column *column, const struct row *row, struct datum *datum);
/* Gives NULL if it is not for people. */
const char *identity_title(const struct identity_column *column, const struct view *view);
/* For people: safe for a terminal, with a list of CPUs cut to about `list_width`. */
void datum_put(struct buf *out, const struct datum *datum, size_t list_width, bool ascii);

/* Siblings keep this order, however they are sorted. */
enum row_rank { RANK_TOTAL, RANK_LEVEL, RANK_DOMAIN, RANK_OUTSIDE, RANK_CPU, RANK_OTHER };

struct table;

struct row_kind {
	enum row_rank rank;
	enum counter_owner owner; /* whose counters are the row's own; 0 if it has no values */
	bool has_cpu_total;	  /* it also has the sums of its CPUs' counters */
	bool has_all_cpus;	  /* of the view, so it is the same row whichever those are */
	/* For people. It must be safe for a terminal. */
	void (*put_label)(struct buf *out, const struct row *row, size_t list_width, bool ascii);
	/* Ends with a zeroed one. Rows that have none are left out of data. */
	const struct identity_column *identity;
	/* Optional: the tasks that the row is about. False if they are no one subject. */
	bool (*get_subject)(const struct row *row, struct subject *subject);
	/* Optional: smaller rows that belong to this one, such as a CPU's domains. */
	const char *parts_key;
	void (*add_parts)(struct table *parts, const struct row *row);
};

#define identity_for_each(column, kind)                                                          \
	for (const struct identity_column *column = (kind)->identity; (column) && (column)->get; \
	     (column)++)

static inline void row_put_label(struct buf *out, const struct row *row, size_t list_width,
				 bool ascii)
{
	row->kind->put_label(out, row, list_width, ascii);
}

/* The label with the identity columns that go in it: "make/4711 on 0-3". */
void row_put_long_label(struct buf *out, const struct row *row, size_t list_width, bool ascii);

struct value row_value(const struct row *row, const struct column *column);
/* True if the row's counts of these owners are all exact. */
bool row_complete(const struct row *row, unsigned owners);
/* True if the column is among the counters and metrics of one owner in this scope. */
bool scope_has_column(const struct scope *scope, const struct column *column,
		      enum counter_owner owner);

/* Getters that several kinds share. */
void row_get_level(const struct row *row, struct datum *datum);
void row_get_span(const struct row *row, struct datum *datum);
void row_get_cpus(const struct row *row, struct datum *datum);
void row_get_parent(const struct row *row, struct datum *datum);

#endif
