/* How often each interrupt and softirq came on each CPU. */
#ifndef REPORT_SOURCES_INTERRUPTS_H
#define REPORT_SOURCES_INTERRUPTS_H

#include "report/sources/source.h"

extern const struct source_analyser interrupts_analyser;

/* One interrupt or softirq within a window, on some CPUs. */
struct interrupt {
	const char *name, *description;
	uint32_t number; /* in the order that they were first seen */
	uint64_t count;
	struct cpuset cpus; /* those that it came on */
};

struct interrupts {
	struct interrupt *at; /* the most frequent first */
	size_t len, cap;
	bool is_bound; /* they were not read at the window's end */
};

/* Lists those that came on the CPUs, or on any if there are none. Lists nothing if they were not
 * read at the window's start. */
void interrupts_list(struct interrupts *list, const struct selection *selection,
		     const struct cpuset *cpus);
void interrupts_free(struct interrupts *list);
#define AUTO_INTERRUPTS __attribute__((cleanup(interrupts_free)))

enum interrupt_kind {
	INTERRUPT_DEVICE,
	INTERRUPT_TIMER,
	INTERRUPT_IPI,
	INTERRUPT_SOFTIRQ,
	NR_INTERRUPT_KINDS
};

enum interrupt_kind interrupt_kind_of(const struct interrupt *interrupt);
/* "NET_RX", "LOC", or for a numbered one "irq 24 (eth0-rx-1)". */
void interrupt_put_name(struct buf *out, const struct interrupt *interrupt);
/* True if they were read at both ends of the window. */
bool interrupts_were_read(const struct selection *selection);
struct counter interrupts_counter(const struct account *account);
/* Why there are none, or why their counts are lower bounds. */
void interrupts_note_sampling(const struct selection *selection, struct notes *notes);

#endif
