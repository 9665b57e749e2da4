/* Small snapshots for the unit tests. */
#ifndef TESTS_UNIT_SNAPSHOTS_H
#define TESTS_UNIT_SNAPSHOTS_H

#include "parse/sources/schedstat.h"

/*
 * Makes a version 16 snapshot whose counters are all zero. `masks` has a word for each CPU from 0:
 * its domains' masks with '/' between them, or "-" for no domains, or "x" if it is offline.
 */
void make_sample(struct sample *sample, struct span_table *spans, uint64_t jiffies,
		 const char *masks);
uint64_t *cpu_counter(struct sample *sample, uint32_t cpu, enum cpu_field field);
uint32_t *domain_counter(struct sample *sample, uint32_t cpu, uint32_t domain, size_t field);

#endif
