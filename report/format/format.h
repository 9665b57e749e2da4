/* One way to print reports and comparisons. */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "report/compare/comparison.h"
#include "report/format/printer.h"
#include "report/trees.h"

struct format {
	const char *name;   /* which is also its option */
	enum detail detail; /* that it needs of each row */
	bool for_programs;  /* so it is never paged */
	bool lacks_notes;   /* so the command must print them elsewhere */

	void (*print_report)(struct printer *printer, const struct report *report);
	void (*print_topology)(struct printer *printer, const struct trees *trees); /* optional */
	void (*print_diff)(struct printer *printer, const struct comparison *comparison);
};

#endif
