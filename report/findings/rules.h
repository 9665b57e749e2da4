/* Every rule, and the checking of a view against them. */
#ifndef FINDINGS_RULES_H
#define FINDINGS_RULES_H

#include "report/findings/rule.h"

extern const struct rule *const rules[]; /* ends with NULL */
extern const size_t nr_rules;

/* What a run has, or will have. */
struct rule_data {
	bool trace, schedstat, threads;
};

/* Names what the rule cannot do without, and the run lacks; or gives NULL. */
const char *rule_lacks(const struct rule *rule, struct rule_data has);
/* False if the window is too short for any finding, or is the time since boot. */
bool rules_can_check(const struct view *view);
/* Appends the findings over the view's window, ranked. `is_step` is as in struct rule_input. */
void rules_check(struct findings *findings, const struct view *view, bool is_step);

#endif
