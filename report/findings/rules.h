/* Every rule, and the checking of a view against them. */
#ifndef FINDINGS_RULES_H
#define FINDINGS_RULES_H

#include "report/findings/rule.h"

extern const struct rule *const rules[]; /* ends with NULL */
extern const size_t nr_rules;

/* Appends the findings over the view's window, the most time at stake first. */
void rules_check(struct findings *findings, const struct view *view);

#endif
