/* Reads the domains' flags and tunables from the kernel's memory, with BPF. */
#ifndef CAPTURE_TRACE_DOMAIN_READER_H
#define CAPTURE_TRACE_DOMAIN_READER_H

#include "lib/buf.h"
#include "schedstats/capture/trace/domain_record.h"

#define NR_FLAG_BITS 32

/* A zeroed one reads nothing. */
struct domain_reader {
	struct bpf_object *object;
	struct bpf_link *link;
	char *flag_names[NR_FLAG_BITS]; /* by bit; NULL for one that this kernel lacks */
};

/* It stays closed where the kernel, the build or the user's rights do not allow it. */
void domain_reader_open(struct domain_reader *reader);
/* Appends a struct domain_record for each domain of each CPU that has a task in view. */
void domain_reader_read(const struct domain_reader *reader, struct buf *records);
void domain_reader_close(struct domain_reader *reader);

#endif
