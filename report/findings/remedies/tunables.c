#include "report/findings/remedies/tunables.h"

#include "lib/human.h"
#include "report/sources/trace/book.h"

#define SCHED_DIR "/sys/kernel/debug/sched/"
/* The kernel's defaults. */
#define NR_MIGRATE 32
#define MIGRATION_COST_NS 500000

static const char *setting_of(const struct account *account, const char *prefix, const char *name)
{
	AUTO_FREE char *key = xasprintf("%s%s", prefix, name);

	return run_info_setting(account->info, key);
}

/* They were sysctls before Linux 5.13. */
struct tunable_range read_tunable(const struct account *account, enum balancer_tunable tunable)
{
	struct tunable_range range = trace_state(account)->decisions.tunables[tunable];
	const char *text = setting_of(account, "sched/", tunable_names[tunable]);
	uint64_t value;

	text = text ? text : setting_of(account, "kernel.sched_", tunable_names[tunable]);
	if (!range.is_known && text && substr_to_u64(substr_of(text), &value))
		tunable_range_add(&range, value);
	return range;
}

static void command_set(struct remedy *remedy, const struct account *account,
			enum balancer_tunable tunable, uint32_t value)
{
	const char *name = tunable_names[tunable];

	remedy_add_command(remedy, "echo %u > %s%s", value,
			   setting_of(account, "kernel.sched_", name) ? "/proc/sys/kernel/sched_"
								      : SCHED_DIR,
			   name);
}

static void advise_on_cache_hot(struct remedy *remedy, const struct account *account)
{
	const struct tunable_range ns = read_tunable(account, TUNABLE_MIGRATION_COST_NS);

	if (!ns.is_known) {
		remedy_advise(remedy, "Lower migration_cost_ns.");
	} else if (ns.most > ns.latest && ns.latest <= MIGRATION_COST_NS) {
		remedy_advise(remedy,
			      "For a time migration_cost_ns was %s; it has been lowered since.",
			      human_count(ns.most).text);
	} else if (!ns.latest) {
		remedy_advise(remedy, "With migration_cost_ns at 0, that is NUMA balancing or core "
				      "scheduling.");
	} else {
		remedy_advise(remedy, "Lower migration_cost_ns from %s%s.",
			      human_count(ns.latest).text,
			      ns.latest > MIGRATION_COST_NS
				      ? " to its default"
				      : ", and compare: a moved task loses its cache");
		command_set(remedy, account, TUNABLE_MIGRATION_COST_NS,
			    ns.latest > MIGRATION_COST_NS ? MIGRATION_COST_NS
							  : (uint32_t)ns.latest / 10);
	}
}

void advise_on_refusal(struct remedy *remedy, const struct account *account, enum refusal reason)
{
	static const char *const advice[NR_REFUSALS] = {
		[REFUSAL_THROTTLED] = "Raise the quota of their cgroup.",
		[REFUSAL_PER_CPU] = "No setting would help: they cannot be moved.",
		[REFUSAL_DELAYED] = "Such a failure is harmless, and needs no remedy.",
		[REFUSAL_LLC_PREFERENCE] = "Switch off cache-aware scheduling, and compare.",
		[REFUSAL_OTHER] = "'bench --set PLACE_LAG=on,off' shows what that costs.",
	};

	if (advice[reason])
		remedy_advise(remedy, "%s", advice[reason]);
	if (reason == REFUSAL_CACHE_HOT)
		advise_on_cache_hot(remedy, account);
	else if (reason == REFUSAL_LLC_PREFERENCE)
		remedy_add_command(remedy, "echo 0 > " SCHED_DIR "llc_balancing/enabled");
}

void advise_on_nr_migrate(struct remedy *remedy, const struct account *account)
{
	if (read_tunable(account, TUNABLE_NR_MIGRATE).latest)
		return;
	remedy_advise(remedy, "Restore its default.");
	command_set(remedy, account, TUNABLE_NR_MIGRATE, NR_MIGRATE);
}

void advise_on_idle_search(struct remedy *remedy, const struct account *account)
{
	const char *state = setting_of(account, "sched/features/", "SIS_UTIL");

	if (state && streq(state, "on"))
		remedy_advise(remedy, "SIS_UTIL shortens their search: 'bench --set "
				      "SIS_UTIL=on,off' tests that.");
}
