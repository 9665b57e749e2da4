#include "report/format/formats.h"

#include "report/format/format.h"

const struct format *const formats[] = { &text_format,	   &json_format, &csv_format,
					 &markdown_format, &html_format, NULL };
