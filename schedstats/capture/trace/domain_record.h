/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What bpf/domains.bpf.c writes for each domain of each CPU. */
#ifndef CAPTURE_TRACE_DOMAIN_RECORD_H
#define CAPTURE_TRACE_DOMAIN_RECORD_H

#include <linux/types.h>

struct domain_record {
	__u32 cpu, index, flags;
	__u64 tunables[5]; /* by enum domain_tunable */
};

#endif
