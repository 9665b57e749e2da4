/* Which differences noise does not explain. */
#ifndef COMPARE_VERDICTS_H
#define COMPARE_VERDICTS_H

#include "report/compare/comparison.h"

void comparison_test(struct comparison *comparison);

#endif
