#include "schedstats/capture/rebuild_watch.h"

#include <errno.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "lib/fd.h"

#define KERNEL_UEVENTS 1
#define CPU_DEVICE "@/devices/system/cpu/cpu"

/* update_sched_domain_debugfs() recreates the directories of exactly the CPUs that were rebuilt. */
struct watched_dir {
	uint32_t cpu;
	ino_t inode;
};

void rebuild_watch_open(struct rebuild_watch *watch, const struct sysroot *root)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };

	*watch = (struct rebuild_watch){ root, -1 };
	if (sysroot_is_live(root))
		watch->uevents = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
					NETLINK_KOBJECT_UEVENT);
	if (watch->uevents >= 0 &&
	    bind(watch->uevents, (const struct sockaddr *)&address, sizeof(address)) < 0)
		fd_close(&watch->uevents);
}

static ino_t inode_of(const struct rebuild_watch *watch, uint32_t cpu)
{
	char path[64];
	struct stat status;

	snprintf(path, sizeof(path), SCHED_DEBUG_DIR "/domains/cpu%u", cpu);
	return fstatat(watch->root->dir, path, &status, 0) < 0 ? 0 : status.st_ino;
}

void rebuild_watch_select(struct rebuild_watch *watch, const struct snapshot *snap)
{
	watch->dirs.len = 0;
	vec_for_each(cpu, &snap->cpus) {
		const struct span *top = snapshot_partition(snap, cpu);
		const ino_t inode = top && cpuset_next(&top->cpus, 0) == cpu->cpu
					    ? inode_of(watch, cpu->cpu)
					    : 0;

		if (inode)
			*vec_add(&watch->dirs) = (struct watched_dir){ cpu->cpu, inode };
	}
}

bool rebuild_watch_recreated(struct rebuild_watch *watch, struct cpuset *recreated)
{
	bool any = false;

	vec_for_each(dir, &watch->dirs) {
		const ino_t inode = inode_of(watch, dir->cpu);

		if (inode && inode != dir->inode) {
			cpuset_add(recreated, dir->cpu);
			dir->inode = inode;
			any = true;
		}
	}
	return any;
}

void rebuild_watch_bounced(struct rebuild_watch *watch, struct cpuset *bounced)
{
	AUTO_CPUSET struct cpuset left = { 0 }, came = { 0 };
	char message[128]; /* only its first line matters */

	while (watch->uevents >= 0) {
		const ssize_t len = recv(watch->uevents, message, sizeof(message), 0);
		struct substr line;
		struct cpuset *set;
		uint64_t cpu;

		if (len < 0 && errno == ENOBUFS)
			continue; /* some were dropped; the counters show most rebuilds too */
		if (len <= 0)
			break;
		line = (struct substr){ message, strnlen(message, (size_t)len) };
		set = substr_skip(&line, "offline")  ? &left
		      : substr_skip(&line, "online") ? &came
						     : NULL;
		if (set && substr_skip(&line, CPU_DEVICE) && substr_to_u64(line, &cpu) &&
		    cpu < MAX_CPUS)
			cpuset_add(set, (uint32_t)cpu);
	}
	cpuset_and(&left, &came);
	cpuset_or(bounced, &left);
}

void rebuild_watch_close(struct rebuild_watch *watch)
{
	if (watch->root)
		fd_close(&watch->uevents);
	vec_free(&watch->dirs);
}
