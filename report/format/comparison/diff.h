/* The document of `diff`, which points into the comparison. */
#ifndef REPORT_FORMAT_COMPARISON_DIFF_H
#define REPORT_FORMAT_COMPARISON_DIFF_H

#include "report/compare/comparison.h"
#include "report/tables/document.h"

void document_of_diff(struct document *document, const struct comparison *comparison);
/* Its grid alone. */
void document_add_diff_grid(struct document *document, const struct comparison *comparison,
			    const char *title);

#endif
