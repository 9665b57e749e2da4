#include "schedstats/capture/trace/programs.h"

#define BALANCER "sched_balance_rq", "load_balance"

/* clang-format off */
const struct program programs[] = {
	{ "scan_tasks", STAGE_TASKS, LOST_WAITS }, /* run_scan() takes the first link */
	{ "on_fork", STAGE_TASKS, LOST_NOTHING },
	{ "on_exec", STAGE_SWITCHES, LOST_NOTHING },
	{ "on_exit", STAGE_SWITCHES, LOST_NOTHING },
	{ "on_cgroup", STAGE_SWITCHES, LOST_THREADS },
	{ "on_switch", STAGE_SWITCHES, LOST_WAITS },
	{ "on_wakeup", STAGE_SWITCHES, LOST_WAITS },
	{ "on_new_task", STAGE_SWITCHES, LOST_WAITS },
	{ "on_migrate", STAGE_SWITCHES, LOST_MOVES },
	{ "on_numa_move", STAGE_SWITCHES, LOST_MOVES, 0, "sched_move_numa" },
	{ "on_numa_swap", STAGE_SWITCHES, LOST_MOVES, 0, "sched_swap_numa" },
	{ "on_hotplug", STAGE_SWITCHES, LOST_WAITS, 0, "cpuhp_enter" },
	{ "on_balance", STAGE_FUNCTIONS, LOST_BALANCING, PROBE_TIMING, BALANCER },
	{ "on_balanced", STAGE_FUNCTIONS, LOST_BALANCING, PROBE_TIMING, BALANCER },
	{ "on_attempt", STAGE_FUNCTIONS, LOST_DECISIONS, PROBE_OUTCOMES, BALANCER },
	{ "on_attempt_end", STAGE_FUNCTIONS, LOST_DECISIONS, PROBE_OUTCOMES, BALANCER },
	{ "on_examine", STAGE_FUNCTIONS, LOST_DECISIONS, PROBE_REFUSALS, "can_migrate_task" },
	{ "on_examined", STAGE_FUNCTIONS, LOST_DECISIONS, PROBE_REFUSALS, "can_migrate_task" },
	{ "on_llc_verdict", STAGE_FUNCTIONS, LOST_DECISIONS, PROBE_LLC, "can_migrate_llc" },
	{ "on_selected", STAGE_FUNCTIONS, LOST_PLACEMENTS, PROBE_PLACEMENTS, "select_task_rq_fair" },
	{ "on_busy_change", STAGE_PLACEMENTS, LOST_PLACEMENTS, PROBE_PLACEMENTS },
	{ "on_waking", STAGE_PLACEMENTS, LOST_PLACEMENTS, PROBE_PLACEMENTS },
	{ "on_waking_move", STAGE_PLACEMENTS, LOST_PLACEMENTS, PROBE_PLACEMENTS },
	{ 0 },
};
/* clang-format on */

struct bpf_program *program_code(const struct bpf_object *object, const struct program *program)
{
	return libbpf.bpf_object__find_program_by_name(object, program->name);
}

int program_fd(const struct bpf_object *object, const struct program *program)
{
	return libbpf.bpf_program__fd(program_code(object, program));
}

/* libbpf looks it up in the kernel's BTF, which it then keeps for loading. */
static bool find_hook(struct bpf_program *code, const char *name)
{
	return name && libbpf.bpf_program__set_attach_target(code, 0, name) == 0;
}

uint32_t usable_probes(uint32_t probes)
{
	if (!(probes & PROBE_OUTCOMES))
		probes &= ~(uint32_t)PROBE_REFUSALS;
	return probes & PROBE_REFUSALS ? probes : probes & ~(uint32_t)PROBE_LLC;
}

/* A probe's programs with hooks come first, so its others know whether it is left out. */
uint32_t programs_choose(const struct bpf_object *object, uint32_t probes)
{
	programs_for_each(program)
	{
		struct bpf_program *code = program_code(object, program);
		const bool is_loaded = (!program->probe || program->probe & probes) &&
				       (!program->hook || find_hook(code, program->hook) ||
					find_hook(code, program->old_hook));

		libbpf.bpf_program__set_autoload(code, is_loaded);
		probes = usable_probes(is_loaded ? probes : probes & ~program->probe);
	}
	return probes;
}
