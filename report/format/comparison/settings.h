/* The lines of `diff` and `bench` that say what differs between the sides. */
#ifndef REPORT_FORMAT_COMPARISON_SETTINGS_H
#define REPORT_FORMAT_COMPARISON_SETTINGS_H

#include "report/compare/comparison.h"
#include "report/tables/document.h"

/* Several beyond the first `most` share a line, which only names them. */
void document_add_settings(struct document *document, const struct compared_settings *settings,
			   size_t sides, size_t most);

#endif
