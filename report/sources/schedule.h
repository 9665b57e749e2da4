/* Whether the recorder took its samples when it was asked to. */
#ifndef REPORT_SOURCES_SCHEDULE_H
#define REPORT_SOURCES_SCHEDULE_H

#include "report/sources/source.h"

extern const struct source_analyser schedule_analyser;

#endif
