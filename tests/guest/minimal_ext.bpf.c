/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A sched_ext scheduler that wakes every task on CPU 0 and leaves the rest to the kernel's global
 * queue. With -DPARTIAL=1 it takes only the tasks of policy SCHED_EXT.
 */
#include <linux/types.h>

#include <bpf/bpf_helpers.h>

#define SCX_OPS_SWITCH_PARTIAL (1 << 3)

char licence[] SEC("license") = "Dual MIT/GPL";

/* libbpf finds each member in the kernel's structure by its name. */
struct sched_ext_ops {
	int (*select_cpu)(void *arguments);
	__u64 flags;
	char name[128];
};

SEC("struct_ops/select_cpu")
int select_cpu(void *arguments)
{
	return 0;
}

SEC(".struct_ops")
struct sched_ext_ops minimal = { select_cpu, PARTIAL ? SCX_OPS_SWITCH_PARTIAL : 0, "minimal" };
