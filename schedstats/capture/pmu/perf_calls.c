#include "schedstats/capture/pmu/perf_calls.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"

/* config3 and config4 are newer than many systems' headers, so they are placed by offset. */
#define CONFIG3_WORD (128 / sizeof(uint64_t))

union attr {
	struct perf_event_attr known;
	uint64_t words[CONFIG3_WORD + 2];
};

/* Nothing is excluded unless it was asked for: many PMUs refuse any exclusion. */
static void apply_modifiers(struct perf_event_attr *attr, const char *modifiers, bool leads)
{
	if (strpbrk(modifiers, "ukh")) {
		attr->exclude_user = !strchr(modifiers, 'u');
		attr->exclude_kernel = !strchr(modifiers, 'k');
		attr->exclude_hv = !strchr(modifiers, 'h');
	}
	if (strpbrk(modifiers, "GH")) {
		attr->exclude_guest = !strchr(modifiers, 'G');
		attr->exclude_host = !strchr(modifiers, 'H');
	}
	attr->exclude_idle = strchr(modifiers, 'I') != NULL;
	attr->pinned = leads && strchr(modifiers, 'D');
	attr->exclusive = leads && strchr(modifiers, 'e');
}

static int open_counter(const struct encoding *encoding, const char *modifiers, uint32_t cpu,
			int leader, uint64_t *id)
{
	union attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.known.size = sizeof(attr); /* an older kernel takes a longer one that ends in zeros */
	attr.known.type = encoding->type;
	attr.known.config = encoding->config[0];
	attr.known.config1 = encoding->config[1];
	attr.known.config2 = encoding->config[2];
	attr.words[CONFIG3_WORD] = encoding->config[3];
	attr.words[CONFIG3_WORD + 1] = encoding->config[4];
	attr.known.disabled = leader < 0;
	attr.known.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID |
				 PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	apply_modifiers(&attr.known, modifiers, leader < 0);

	fd = (int)syscall(SYS_perf_event_open, &attr, -1, (int)cpu, leader, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_ID, id) < 0)
		fd_close(&fd);
	return fd;
}

static void enable_group(int leader)
{
	ioctl(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
}

const struct perf_calls real_perf_calls = { open_counter, enable_group, read, close, monotonic_ns };

/* Apple's PMU cannot count guests, and m1_pmu_set_event_filter() refuses an event that would. */
static int open_or_exclude_guests(const struct perf_calls *calls, const struct encoding *encoding,
				  const char *modifiers, uint32_t cpu, int leader, uint64_t *id)
{
	const int fd = calls->open(encoding, modifiers, cpu, leader, id);
	AUTO_FREE char *host_only = NULL;

	if (fd >= 0 || errno != EOPNOTSUPP || strpbrk(modifiers, "GH"))
		return fd;
	host_only = xasprintf("%sH", modifiers);
	return calls->open(encoding, host_only, cpu, leader, id);
}

int perf_open_with_fallbacks(const struct perf_calls *calls, const struct encoding *encoding,
			     const char *modifiers, uint32_t cpu, int leader, uint64_t *id)
{
	int fd = open_or_exclude_guests(calls, encoding, modifiers, cpu, leader, id);
	const int failure = errno;
	struct encoding plain = *encoding;

	if (fd >= 0 || (plain.type != PERF_TYPE_HARDWARE && plain.type != PERF_TYPE_HW_CACHE) ||
	    !(plain.config[0] >> PMU_TYPE_SHIFT))
		return fd;
	/*
	 * In Linux 6.1, arm_pmu lacks PERF_PMU_CAP_EXTENDED_HW_TYPE. There perf_init_event() gives
	 * a plain event to the PMU of the CPU that it is opened on.
	 */
	plain.config[0] = (uint32_t)plain.config[0];
	fd = open_or_exclude_guests(calls, &plain, modifiers, cpu, leader, id);
	errno = failure;
	return fd;
}
