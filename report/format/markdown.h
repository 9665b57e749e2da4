/* GitHub's Markdown. */
#ifndef REPORT_FORMAT_MARKDOWN_H
#define REPORT_FORMAT_MARKDOWN_H

#include "report/format/format.h"

extern const struct format markdown_format;

#endif
