/* Makes a comparison, once its sides have their runs. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "report/compare/comparison.h"

/* An error is one of usage. */
int comparison_make(struct comparison *comparison, struct error *err);

#endif
