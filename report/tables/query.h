/* What the user asks of an input, as typed. A view checks it against a run. */
#ifndef TABLES_QUERY_H
#define TABLES_QUERY_H

#include "report/accounting/account.h"

enum grouping { BY_DEFAULT, BY_LEVEL, BY_DOMAIN, BY_CPU, BY_TIME, BY_THREAD, NR_GROUPINGS };

enum denominator { PER_DEFAULT, PER_RUN, PER_SECOND };

struct strings {
	const char **at;
	size_t len, cap;
};

struct query {
	enum grouping by;
	struct cpuset cpus; /* empty: all */
	const char *level, *fields, *sort;
	struct strings metrics; /* NAME=EXPR */
	enum denominator per;
	enum clock_kind clock;
	bool all;
	bool json, csv;
	struct hints hints;
};

#endif
