/* One HTML page, which needs no network and no script. */
#ifndef REPORT_FORMAT_HTML_HTML_H
#define REPORT_FORMAT_HTML_HTML_H

#include "report/format/format.h"

extern const struct format html_format;

#endif
