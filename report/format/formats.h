/* Every format. The first is the default. */
#ifndef FORMAT_FORMATS_H
#define FORMAT_FORMATS_H

#include "report/format/format.h"

extern const struct format *const formats[]; /* ends with NULL */

void format_diff(const struct format *format, struct printer *printer,
		 const struct comparison *comparison);
void format_bench(const struct format *format, struct printer *printer,
		  const struct bench_table *table);

#endif
