#include "schedstats/capture/pmu/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/resource.h>

#define SPARE_DESCRIPTORS 64
/*
 * A counter's clock is not CLOCK_MONOTONIC, so it may fall this far behind while it still counts.
 */
#define CLOCK_SLACK_NS (2 * NS_PER_MS)
#define CLOCK_SLACK_SHARE 20

enum { WORD_MEMBERS, WORD_ENABLED, WORD_RUNNING, WORD_FIRST };

struct member {
	uint32_t event;
	const struct encoding *encoding;
	bool ever_opened;
};

struct counter_fd {
	int fd; /* -1 if it would not open */
	int leader;
	bool was_offline;
	uint64_t id;
	uint64_t enabled_ns, read_at_ns; /* of a leader's last read */
};

/* Events that are opened as one group on each CPU, and so cost that CPU one interrupt to read. */
struct event_group {
	unsigned group;
	uint32_t pmu_type;
	const struct pmu *pmu;
	VEC(struct member) members;
	VEC(struct counter_fd *) by_cpu; /* one for each member; NULL where it is closed */
};

static bool is_software(const struct encoding *encoding)
{
	return encoding->type == PERF_TYPE_SOFTWARE || encoding->type == PERF_TYPE_TRACEPOINT;
}

/* Software events always share a group of their own: among hardware ones they would take turns. */
static struct event_group *group_for(struct counters *counters, const struct event *event,
				     const struct encoding *encoding)
{
	const bool software = is_software(encoding);
	const struct event_group wanted = {
		.group = software ? UINT32_MAX : event->spec->group,
		.pmu_type = software	    ? PERF_TYPE_SOFTWARE
			    : encoding->pmu ? encoding->pmu->type
					    : PERF_TYPE_RAW,
		.pmu = encoding->pmu,
	};

	vec_for_each(group, &counters->groups)
		if (wanted.group && group->group == wanted.group &&
		    group->pmu_type == wanted.pmu_type)
			return group;
	*vec_add(&counters->groups) = wanted;
	return vec_last(&counters->groups);
}

static bool is_bus(const struct event_group *group)
{
	return group->pmu && group->pmu->kind == PMU_BUS;
}

/*
 * A bus event is opened only on its PMU's cpumask. On another CPU it would count the same bus
 * twice.
 */
static void group_cpus(const struct event_group *group, const struct cpuset *online,
		       struct cpuset *cpus)
{
	cpuset_copy(cpus, is_bus(group) ? &group->pmu->cpus : online);
	if (group->pmu && !cpuset_empty(&group->pmu->cpus))
		cpuset_and(cpus, &group->pmu->cpus);
}

static char *explain_open_error(const struct events *events, const struct encoding *encoding,
				int error)
{
	AUTO_BUF struct buf text = { 0 };
	const char *paranoid;

	switch (error) {
	case EACCES:
	case EPERM:
		paranoid = sysroot_read(events->pmus.root, &text,
					"proc/sys/kernel/perf_event_paranoid");
		return xasprintf("permission denied, with kernel.perf_event_paranoid at %s. Run as "
				 "root, or set it to 0.",
				 paranoid ? paranoid : "an unknown value");
	case ENOENT:
	case EOPNOTSUPP:
	case ENODEV:
		return xstrdup(!events->pmus.cores && !is_software(encoding) && !encoding->pmu
				       ? "this machine has no hardware PMU. In a virtual machine, "
					 "have the host pass one through."
				       : "this machine does not support it. 'schedstats list "
					 "events' shows what it has.");
	case EMFILE:
	case ENFILE:
		return xstrdup("too many open files. Raise the hard limit, 'ulimit -Hn', or count "
			       "fewer events.");
	case ENOSYS:
		return xstrdup("the kernel must be built with CONFIG_PERF_EVENTS.");
	default:
		return xasprintf("the kernel refused it (%s). Check its terms and modifiers.",
				 strerror(error));
	}
}

static void open_on(struct counters *counters, struct event_group *group, uint32_t cpu)
{
	const struct perf_calls *calls = counters->calls;
	struct counter_fd *fds = xcalloc(group->members.len, sizeof(*fds));
	int leader = -1;

	for (size_t i = 0; i < group->members.len; i++) {
		struct member *member = &group->members.at[i];
		struct event *event = &counters->events->all.at[member->event];
		const char *modifiers = buf_str(&event->modifiers);
		struct counter_fd *own = &fds[i];

		own->leader = leader;
		own->fd = perf_open_with_fallbacks(calls, member->encoding, modifiers, cpu, leader,
						   &own->id);
		/* A group that the PMU cannot hold may still count one event at a time. */
		if (own->fd < 0 && leader >= 0) {
			own->leader = -1;
			own->fd = perf_open_with_fallbacks(calls, member->encoding, modifiers, cpu,
							   -1, &own->id);
		}
		/* ENODEV: the CPU has just gone offline. The next sample tries again. */
		own->was_offline = own->fd < 0 && errno == ENODEV && !event->why_uncounted;
		if (own->fd < 0 && errno != ENODEV && !event->why_uncounted)
			event->why_uncounted =
				explain_open_error(counters->events, member->encoding, errno);
		own->leader = own->leader < 0 ? own->fd : own->leader;
		leader = leader < 0 ? own->fd : leader;
		member->ever_opened |= own->fd >= 0;
	}
	for (size_t i = 0; i < group->members.len; i++)
		if (fds[i].fd >= 0 && fds[i].leader == fds[i].fd)
			calls->enable(fds[i].fd);
	vec_extend(&group->by_cpu, cpu + 1)[cpu] = fds;
}

static void close_on(const struct counters *counters, struct event_group *group, uint32_t cpu)
{
	struct counter_fd *fds = cpu < group->by_cpu.len ? group->by_cpu.at[cpu] : NULL;

	if (!fds)
		return;
	for (size_t i = group->members.len; i--;)
		if (fds[i].fd >= 0)
			counters->calls->close(fds[i].fd);
	free(fds);
	group->by_cpu.at[cpu] = NULL;
}

static void raise_descriptor_limit(size_t needed)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= needed)
		return;
	/*
	 * Only root may raise the hard limit. Take more than is needed, for CPUs that come online
	 * later.
	 */
	if (limit.rlim_max >= needed ||
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * needed, 2 * needed }) < 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* With no other error to go by, ENODEV from every CPU was not hotplug. */
static void explain_never_opened(const struct counters *counters)
{
	vec_for_each(event, &counters->events->all) {
		bool opened = false;

		vec_for_each(group, &counters->groups)
			vec_for_each(member, &group->members)
				opened |= member->ever_opened &&
					  &counters->events->all.at[member->event] == event;
		if (!opened && !event->why_uncounted)
			event->why_uncounted =
				explain_open_error(counters->events, event->encodings.at, ENODEV);
	}
}

void counters_open(struct counters *counters, struct events *events, const struct cpuset *online,
		   const struct perf_calls *calls)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };
	size_t descriptors = SPARE_DESCRIPTORS;

	*counters = (struct counters){ events, calls };
	vec_for_each(event, &events->all) {
		vec_for_each(encoding, &event->encodings) {
			struct event_group *group = group_for(counters, event, encoding);

			*vec_add(&group->members) =
				(struct member){ (uint32_t)(event - events->all.at), encoding };
			group_cpus(group, online, &cpus);
			descriptors += cpuset_count(&cpus);
		}
	}
	raise_descriptor_limit(descriptors);
	vec_for_each(group, &counters->groups) {
		group_cpus(group, online, &cpus);
		cpuset_for_each(cpu, &cpus)
			open_on(counters, group, cpu);
	}
	explain_never_opened(counters);
}

/*
 * Reads one group and appends its members' lines. Returns false if it has stopped for good:
 * when a CPU goes offline, perf_event_exit_cpu() breaks up its groups and stops their clocks.
 */
static bool read_group(struct counters *counters, const struct event_group *group, uint32_t cpu,
		       struct counter_fd *leader, struct buf *out)
{
	const struct counter_fd *fds = group->by_cpu.at[cpu];
	const size_t size = (WORD_FIRST + 2 * group->members.len) * sizeof(uint64_t);
	uint64_t *words = vec_reserve(&counters->words, size / sizeof(uint64_t));
	const uint64_t passed =
		leader->read_at_ns ? counters->calls->now_ns() - leader->read_at_ns : 0;
	const ssize_t got = counters->calls->read(leader->fd, words, size);
	const size_t values =
		got < 0 ? 0 : (MAX((size_t)got / sizeof(uint64_t), WORD_FIRST) - WORD_FIRST) / 2;
	bool counting = values && words[WORD_ENABLED] - leader->enabled_ns + CLOCK_SLACK_NS +
						  passed / CLOCK_SLACK_SHARE >=
					  passed;

	for (size_t i = 0; counting && i < group->members.len; i++) {
		struct event_reading reading = { group->members.at[i].event, cpu, fds[i].id };
		size_t found = 0;

		if (fds[i].leader != leader->fd)
			continue;
		while (found < values && words[WORD_FIRST + 2 * found + 1] != fds[i].id)
			found++;
		counting = found < values;
		reading.value = counting ? words[WORD_FIRST + 2 * found] : 0;
		reading.enabled_ns = words[WORD_ENABLED];
		reading.running_ns = words[WORD_RUNNING];
		event_reading_put(out, &reading);
	}
	leader->enabled_ns = counting ? words[WORD_ENABLED] : 0;
	leader->read_at_ns = counters->calls->now_ns();
	return counting;
}

/* Appends nothing unless every group on the CPU is still counting. */
static bool read_on(struct counters *counters, const struct event_group *group, uint32_t cpu,
		    struct buf *out)
{
	struct counter_fd *fds = group->by_cpu.at[cpu];
	const size_t start = out->len;

	for (size_t i = 0; i < group->members.len; i++) {
		if (fds[i].was_offline || (fds[i].fd >= 0 && fds[i].leader == fds[i].fd &&
					   !read_group(counters, group, cpu, &fds[i], out))) {
			out->len = start;
			return false;
		}
	}
	return true;
}

/* A reading with no time enabled says "not counted here", which makes the sum a lower bound. */
static void put_uncounted(const struct event_group *group, uint32_t cpu, bool all, struct buf *out)
{
	for (size_t i = 0; i < group->members.len; i++)
		if (group->members.at[i].ever_opened && (all || group->by_cpu.at[cpu][i].fd < 0))
			event_reading_put(
				out, &(struct event_reading){ group->members.at[i].event, cpu });
}

void counters_read(struct counters *counters, const struct cpuset *online,
		   const struct cpuset *bounced, struct buf *out)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	vec_for_each(group, &counters->groups) {
		group_cpus(group, online, &cpus);
		for (uint32_t cpu = 0; cpu < group->by_cpu.len; cpu++)
			if (!cpuset_has(&cpus, cpu) || (cpuset_has(bounced, cpu) && !is_bus(group)))
				close_on(counters, group, cpu);
		cpuset_for_each(cpu, &cpus) {
			bool counting = cpu < group->by_cpu.len && group->by_cpu.at[cpu] &&
					read_on(counters, group, cpu, out);

			if (!counting) {
				close_on(counters, group, cpu);
				open_on(counters, group, cpu);
				counting = read_on(counters, group, cpu, out);
			}
			put_uncounted(group, cpu, !counting, out);
		}
	}
}

void counters_close(struct counters *counters)
{
	vec_for_each(group, &counters->groups) {
		for (uint32_t cpu = 0; cpu < group->by_cpu.len; cpu++)
			close_on(counters, group, cpu);
		vec_free(&group->by_cpu);
		vec_free(&group->members);
	}
	vec_free(&counters->groups);
	vec_free(&counters->words);
}
