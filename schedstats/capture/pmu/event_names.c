#include "schedstats/capture/pmu/event_names.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} generic_events[] = {
	{ "cycles", HARDWARE(CPU_CYCLES) },
	{ "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", HARDWARE(INSTRUCTIONS) },
	{ "cache-references", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", HARDWARE(CACHE_MISSES) },
	{ "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", SOFTWARE(CPU_CLOCK) },
	{ "task-clock", SOFTWARE(TASK_CLOCK) },
	{ "page-faults", SOFTWARE(PAGE_FAULTS) },
	{ "faults", SOFTWARE(PAGE_FAULTS) },
	{ "context-switches", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", SOFTWARE(EMULATION_FAULTS) },
	{ "cgroup-switches", PERF_TYPE_SOFTWARE, 11 }, /* newer than some headers */
};

/* In the order of their numbers in the kernel's interface. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};
static const char *const accesses[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};
/* clang-format on */

#define NR_CACHE_EVENTS (ARRAY_SIZE(caches) * ARRAY_SIZE(accesses) * 2)

static char *cache_event(size_t index, uint64_t *config)
{
	const size_t missed = index % 2, access = index / 2 % ARRAY_SIZE(accesses);
	const size_t cache = index / 2 / ARRAY_SIZE(accesses);

	*config = cache | access << 8 | missed << 16;
	return xasprintf("%s-%s", caches[cache], accesses[access][missed]);
}

bool generic_encode(const char *name, struct encoding *encoding)
{
	AUTO_FREE char *hex = xasprintf("0x%s", name + (*name ? 1 : 0));

	*encoding = (struct encoding){ PERF_TYPE_HW_CACHE };
	for (size_t i = 0; i < NR_CACHE_EVENTS; i++) {
		AUTO_FREE char *known = cache_event(i, &encoding->config[0]);

		if (!strcasecmp(known, name))
			return true;
	}
	array_for_each(event, generic_events) {
		*encoding = (struct encoding){ event->type, { event->config } };
		if (!strcasecmp(event->name, name))
			return true;
	}
	*encoding = (struct encoding){ PERF_TYPE_RAW };
	return name[0] == 'r' &&
	       substr_to_u64_or_hex(
		       substr_of(substr_starts(substr_of(name), "r0x") ? name + 1 : hex),
		       &encoding->config[0]);
}

void generic_each(bool with_hardware, event_name_fn *visit, void *context)
{
	uint64_t config;

	array_for_each(event, generic_events)
		if (with_hardware || event->type == PERF_TYPE_SOFTWARE)
			visit(context, event->name,
			      event->type == PERF_TYPE_SOFTWARE ? "software" : "hardware");
	for (size_t i = 0; with_hardware && i < NR_CACHE_EVENTS; i++) {
		AUTO_FREE char *name = cache_event(i, &config);

		visit(context, name, "cache");
	}
}

/* Entering debugfs's tracing directory would mount tracefs there, so it must be mounted already. */
static const char *tracing_events(const struct sysroot *root)
{
	struct stat debug, tracing;

	if (fstatat(root->dir, "sys/kernel/debug", &debug, 0) == 0 &&
	    faccessat(root->dir, "sys/kernel/tracing/events", F_OK, 0) < 0 &&
	    fstatat(root->dir, "sys/kernel/debug/tracing", &tracing, AT_NO_AUTOMOUNT) == 0 &&
	    (debug.st_dev != tracing.st_dev || !sysroot_is_live(root)))
		return "sys/kernel/debug/tracing/events";
	return "sys/kernel/tracing/events";
}

int tracepoint_encode(const struct sysroot *root, const char *name, struct encoding *encoding,
		      struct error *err)
{
	const char *events = tracing_events(root), *id;
	struct substr event = substr_of(name);
	const struct substr system = substr_cut(&event, ':');
	AUTO_BUF struct buf text = { 0 };

	*encoding = (struct encoding){ PERF_TYPE_TRACEPOINT };
	id = sysroot_read(root, &text, "%s/%.*s/%s/id", events, (int)system.len, system.at,
			  event.at);
	if (id)
		return substr_to_u64(substr_of(id), &encoding->config[0]);
	if (errno == EACCES || errno == EPERM)
		return error_set(err, "only root may read tracefs. Run as root.");
	if (faccessat(root->dir, events, F_OK, 0) < 0)
		return error_set(err, "tracefs is not mounted. Run 'mount -t tracefs nodev "
				      "/sys/kernel/tracing'.");
	return 0;
}

void tracepoint_each(const struct sysroot *root, event_name_fn *visit, void *context)
{
	const char *events = tracing_events(root);
	AUTO_NAMES struct names systems = { 0 };

	sysroot_list(root, &systems, "%s", events);
	vec_for_each(system, &systems) {
		AUTO_NAMES struct names names = { 0 };

		sysroot_list(root, &names, "%s/%s", events, *system);
		vec_for_each(name, &names) {
			AUTO_FREE char *full = xasprintf("%s:%s", *system, *name);

			if (!streq(*name, "enable") && !streq(*name, "filter"))
				visit(context, full, "tracepoint");
		}
	}
}
