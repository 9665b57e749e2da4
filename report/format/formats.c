#include "report/format/formats.h"

#include "report/format/csv.h"
#include "report/format/html/html.h"
#include "report/format/json.h"
#include "report/format/markdown.h"
#include "report/format/text.h"

const struct format *const formats[] = { &text_format,	   &json_format, &csv_format,
					 &markdown_format, &html_format, NULL };
