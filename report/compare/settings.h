/* What differs between the sides of a comparison, besides their numbers. */
#ifndef COMPARE_SETTINGS_H
#define COMPARE_SETTINGS_H

#include "report/compare/comparison.h"

void comparison_find_settings(struct comparison *comparison);

#endif
