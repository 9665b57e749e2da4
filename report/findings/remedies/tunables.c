#include "report/findings/remedies/tunables.h"

#include "lib/human.h"

#define SCHED_DIR "/sys/kernel/debug/sched/"
/* The kernel's defaults. */
#define NR_MIGRATE 32
#define MIGRATION_COST_NS 500000

static const char *setting_of(const struct run_info *info, const char *prefix, const char *name)
{
	AUTO_FREE char *key = xasprintf("%s%s", prefix, name);

	return run_info_setting(info, key);
}

/* They were sysctls before Linux 5.13. */
bool read_tunable(const struct run_info *info, const char *name, uint64_t *value)
{
	const char *text = setting_of(info, "sched/", name);

	text = text ? text : setting_of(info, "kernel.sched_", name);
	return text && substr_to_u64(substr_of(text), value);
}

static void command_set(struct remedy *remedy, const struct run_info *info, const char *name,
			uint32_t value)
{
	remedy_add_command(remedy, "echo %u > %s%s", value,
			   setting_of(info, "sched/", name) ? SCHED_DIR : "/proc/sys/kernel/sched_",
			   name);
}

static void advise_on_cache_hot(struct remedy *remedy, const struct run_info *info)
{
	uint64_t ns;

	if (!read_tunable(info, "migration_cost_ns", &ns)) {
		remedy_advise(remedy, "Lower migration_cost_ns.");
	} else if (!ns) {
		remedy_advise(remedy, "With migration_cost_ns at 0, that is NUMA balancing or core "
				      "scheduling.");
	} else {
		remedy_advise(remedy, "Lower migration_cost_ns from %s%s.", human_count(ns).text,
			      ns > MIGRATION_COST_NS
				      ? " to its default"
				      : ", and compare: a moved task loses its cache");
		command_set(remedy, info, "migration_cost_ns",
			    ns > MIGRATION_COST_NS ? MIGRATION_COST_NS : (uint32_t)ns / 10);
	}
}

void advise_on_refusal(struct remedy *remedy, const struct run_info *info, enum refusal reason)
{
	static const char *const advice[NR_REFUSALS] = {
		[REFUSAL_THROTTLED] = "Raise the quota of their cgroup.",
		[REFUSAL_PER_CPU] = "No setting would help: they cannot be moved.",
		[REFUSAL_DELAYED] = "'bench --set DELAY_DEQUEUE=on,off' shows what that costs.",
		[REFUSAL_LLC_PREFERENCE] = "Switch off cache-aware scheduling, and compare.",
		[REFUSAL_OTHER] = "'bench --set PLACE_LAG=on,off' shows what that costs.",
	};

	if (advice[reason])
		remedy_advise(remedy, "%s", advice[reason]);
	if (reason == REFUSAL_CACHE_HOT)
		advise_on_cache_hot(remedy, info);
	else if (reason == REFUSAL_LLC_PREFERENCE)
		remedy_add_command(remedy, "echo 0 > " SCHED_DIR "llc_balancing/enabled");
}

void advise_on_nr_migrate(struct remedy *remedy, const struct run_info *info)
{
	remedy_advise(remedy, "Restore its default.");
	command_set(remedy, info, "nr_migrate", NR_MIGRATE);
}

void advise_on_idle_search(struct remedy *remedy, const struct run_info *info)
{
	const char *state = setting_of(info, "sched/features/", "SIS_UTIL");

	if (state && streq(state, "on"))
		remedy_advise(remedy, "SIS_UTIL shortens their search: 'bench --set "
				      "SIS_UTIL=on,off' tests that.");
}
