/* How often each interrupt and softirq has come on each CPU since the run began. A sample has the
 * counts that changed. */
#ifndef PARSE_SOURCES_INTERRUPTS_H
#define PARSE_SOURCES_INTERRUPTS_H

#include "parse/sources/source.h"

#define SOFTIRQ_DESCRIPTION "softirq"

struct interrupt_count {
	const char *name, *description;
	uint32_t cpu;
	uint64_t count;
};

struct interrupt_counts {
	struct interrupt_count *at;
	size_t len, cap;
	bool were_read; /* a large machine's are not, at every sample */
};

extern const struct source_parser interrupts_parser;

const struct interrupt_counts *sample_interrupts(const struct sample *sample);
void sample_set_interrupts_read(struct sample *sample);

#endif
