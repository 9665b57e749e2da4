/* Text for a terminal or a mail. */
#ifndef FORMAT_TEXT_H
#define FORMAT_TEXT_H

#include "report/format/format.h"

extern const struct format text_format;

#endif
