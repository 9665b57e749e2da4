#include "schedstats/capture/rebuild_watch.h"

#include <errno.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "lib/fd.h"

#define KERNEL_UEVENTS 1
#define CPU_DEVICE "@/devices/system/cpu/cpu"

/* The kernel recreates a CPU's directory for exactly the CPUs whose domains it rebuilds. */
struct watched_dir {
	uint32_t cpu;
	ino_t inode;
};

void witness_open(struct witness *witness, const struct sysroot *root)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };

	*witness = (struct witness){ root, -1 };
	if (sysroot_is_live(root))
		witness->uevents = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
					  NETLINK_KOBJECT_UEVENT);
	if (witness->uevents >= 0 &&
	    bind(witness->uevents, (const struct sockaddr *)&address, sizeof(address)) < 0)
		fd_close(&witness->uevents);
}

static ino_t inode_of(const struct witness *witness, uint32_t cpu)
{
	char path[64];
	struct stat status;

	snprintf(path, sizeof(path), SCHED_DEBUG_DIR "/domains/cpu%u", cpu);
	return fstatat(witness->root->dir, path, &status, 0) < 0 ? 0 : status.st_ino;
}

void witness_aim(struct witness *witness, const struct snapshot *snap)
{
	witness->dirs.len = 0;
	vec_for_each(cpu, &snap->cpus) {
		const struct span *top = snapshot_top(snap, cpu);
		const ino_t inode = top && cpuset_next(&top->cpus, 0) == cpu->cpu
					    ? inode_of(witness, cpu->cpu)
					    : 0;

		if (inode)
			*vec_add(&witness->dirs) = (struct watched_dir){ cpu->cpu, inode };
	}
}

bool witness_recreated(struct witness *witness, struct cpuset *recreated)
{
	bool any = false;

	vec_for_each(dir, &witness->dirs) {
		const ino_t inode = inode_of(witness, dir->cpu);

		if (inode && inode != dir->inode) {
			cpuset_add(recreated, dir->cpu);
			dir->inode = inode;
			any = true;
		}
	}
	return any;
}

void witness_bounced(struct witness *witness, struct cpuset *bounced)
{
	AUTO_CPUSET struct cpuset left = { 0 }, came = { 0 };
	char message[128]; /* only its first line matters */

	while (witness->uevents >= 0) {
		const ssize_t len = recv(witness->uevents, message, sizeof(message), 0);
		struct slice line;
		struct cpuset *set;
		uint64_t cpu;

		if (len < 0 && errno == ENOBUFS)
			continue; /* some were dropped; the counters are witnesses too */
		if (len <= 0)
			break;
		line = (struct slice){ message, strnlen(message, (size_t)len) };
		set = slice_skip(&line, "offline")  ? &left
		      : slice_skip(&line, "online") ? &came
						    : NULL;
		if (set && slice_skip(&line, CPU_DEVICE) && slice_to_u64(line, &cpu) &&
		    cpu < MAX_CPUS)
			cpuset_add(set, (uint32_t)cpu);
	}
	cpuset_and(&left, &came);
	cpuset_or(bounced, &left);
}

void witness_close(struct witness *witness)
{
	fd_close(&witness->uevents);
	vec_free(&witness->dirs);
}
