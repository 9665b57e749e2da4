/* Names, in a finding, the threads that waited most on its CPUs. */
#ifndef FINDINGS_WAITING_THREADS_H
#define FINDINGS_WAITING_THREADS_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

/*
 * Names none unless together they did a tenth of `wait_ns`. Gives the share of the CPUs in
 * `elsewhere` that their affinity bars, weighted by their waiting. `elsewhere` may be NULL.
 */
double finding_name_threads(struct finding *finding, const struct rule_input *input, double wait_ns,
			    const struct cpuset *elsewhere);

#endif
