#include "report/findings/rule_input.h"

#include <math.h>

#include "parse/sources/topology.h"
#include "report/findings/limits.h"
#include "report/metrics/idle_share.h"
#include "report/sources/schedstat/book.h"

#define FEWEST_BALANCES 8
#define OFTEN 0.25
#define NEARLY_ALWAYS 0.9

double cpu_count(const struct scope *scope, enum cpu_field field)
{
	return scope_exact(scope, schedstat_cpu_counter(scope->account, field));
}

bool cpu_is_set_apart(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return cpu->isolated ||
	       cpuset_has(&run_topology(input->view->account->info)->lists[LIST_NOHZ_FULL],
			  cpu->cpu);
}

double cpu_waiting_count(const struct cpu_activity *cpu, size_t thread_counter)
{
	const struct counter counter = waiting_counters(cpu->scope.account)[thread_counter];
	const double exact = scope_exact(&cpu->scope, counter);

	return isnan(exact) ? (double)scope_sum(&cpu->scope, counter).total : exact;
}

double cpu_waited_ns(const struct cpu_activity *cpu, enum wait_cause cause)
{
	return cpu_waiting_count(cpu, THREAD_CAUSES + cause);
}

bool cpu_waits_for_interrupts(const struct cpu_activity *cpu)
{
	return cpu->waiting >= QUEUE_WAITING &&
	       cpu_waited_ns(cpu, CAUSE_INTERRUPT) > cpu->wait_ns / 2;
}

double domain_count(const struct scope *scope, enum domain_field field)
{
	return scope_exact(scope, schedstat_domain_counter(scope->account, field));
}

double lb_count(const struct scope *scope, unsigned idle_types, enum lb_field field)
{
	return scope_exact_sum(scope, schedstat_domain_counter(scope->account, field), NR_LB_FIELDS,
			       idle_types);
}

double idle_tries(const struct scope *scope)
{
	return lb_count(scope, WHEN_NOT_BUSY, LB_COUNT) -
	       lb_count(scope, WHEN_NOT_BUSY, LB_BALANCED);
}

double traced_count(const struct scope *scope, struct counter counter)
{
	const struct counter_sum sum = account_is_traced(scope->account)
					       ? scope_sum(scope, counter)
					       : (struct counter_sum){ 0 };

	return sum.counted ? (double)sum.total : NAN;
}

double balance_count(const struct scope *scope, unsigned idle_types, enum balance_count what)
{
	double sum = account_has_probe(scope->account, PROBE_TIMING) ? 0 : NAN;

	for (enum idle_type type = 0; type < NR_IDLE_TYPES && !isnan(sum); type++)
		if (idle_types >> type & 1)
			sum += traced_count(scope, trace_balance_counter(scope->account, type,
									 what == BALANCE_CALLS));
	return sum;
}

double count_across_caches(const struct scope *cpus, double (*count)(const struct scope *scope))
{
	const struct hierarchy *hierarchy = &cpus->account->hierarchy;
	double sum = 0;

	for (size_t n = 0; n < cpus->nr_cpus; n++) {
		const uint32_t *cpu = &cpus->cpus[n];
		struct scope scope = scope_narrow(cpus, cpu, 1);

		for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, *cpu)->nr_domains; i++) {
			scope.level = hierarchy_domain(hierarchy, *cpu, i)->level;
			sum += cpus->account->levels.at[scope.level].crosses_caches ? count(&scope)
										    : 0;
		}
	}
	return sum;
}

double time_part_ns(const struct scope *scope, enum cpu_time_field part)
{
	return scope_exact(scope, cpu_time_part(scope->account, part));
}

static double measured_busy(const struct scope *cpu)
{
	const double busy = scope_exact(cpu, cpu_time_busy(cpu->account));

	return busy / (busy + scope_exact(cpu, cpu_time_idle(cpu->account)));
}

/*
 * sched_info_depart() books run time only at a switch, so run time cannot show that a CPU was
 * idle. The idle type of each periodic balance can.
 */
static double estimated_busy(const struct cpu_activity *cpu)
{
	struct scope lowest;
	double busy, idle;

	if (!cpu->partition)
		return NAN;
	lowest = scope_at_level(
		&cpu->scope, hierarchy_domain(&cpu->scope.account->hierarchy, cpu->cpu, 0)->level);
	busy = BUSY_FACTOR * domain_count(&lowest, DOMAIN_LB(TYPE_BUSY, LB_COUNT));
	idle = domain_count(&lowest, DOMAIN_LB(TYPE_IDLE, LB_COUNT));
	return busy + idle >= FEWEST_BALANCES ? busy / (busy + idle) : NAN;
}

/* Such a CPU has its run time booked promptly, and its short sleeps may miss the idle balancing. */
static bool idles_often(const struct cpu_activity *cpu)
{
	return cpu_count(&cpu->scope, CPU_SCHED_GOIDLE) >=
	       fmax(OFTEN * cpu_count(&cpu->scope, CPU_PCOUNT), FEWEST_BALANCES);
}

/*
 * A CPU was at least as busy as its run time says. If it idles often, run time is the better
 * measure, but is never trusted to show that the CPU was nearly idle.
 */
static double corrected_busy(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double ran =
		fmin(cpu_count(&cpu->scope, CPU_RQ_CPU_TIME) / NS_PER_SECOND / input->seconds, 1);

	if (ran > cpu->busy || (ran > NEARLY_ALWAYS && input->view->account->timed))
		return ran;
	return !(cpu->busy <= OFTEN) && idles_often(cpu) ? fmax(ran, OFTEN) : cpu->busy;
}

/*
 * Without HZ, the run time of a busy CPU that switches often is the best measure of the run's
 * length.
 */
static double guess_seconds(const struct rule_input *input)
{
	const double jiffies = (double)window_cell(&input->view->window, CELL_JIFFIES);
	double longest = 0;

	vec_for_each(cpu, &input->cpus)
		if (cpu->busy > NEARLY_ALWAYS && !idles_often(cpu) &&
		    cpu_count(&cpu->scope, CPU_PCOUNT) > jiffies / 20)
			longest = fmax(longest,
				       cpu_count(&cpu->scope, CPU_RQ_CPU_TIME) / NS_PER_SECOND);
	return longest ? fmin(fmax(longest, jiffies / HIGHEST_HZ), jiffies / LOWEST_HZ)
		       : jiffies / NOMINAL_HZ;
}

void rule_input_open(struct rule_input *input, const struct view *view)
{
	const struct account *account = view->account;
	const bool has_others = cpuset_count(&account->hierarchy.listed) > 1;

	*input = (struct rule_input){
		.view = view,
		.demands = xcalloc(1, sizeof(*input->demands)),
		.total = view_total(view),
		.busy_measured = cpu_time_measured(account),
		.sched_ext = window_cell(&view->window, schedstat_state(account)->sched_ext_cell),
	};
	input->total.level = ALL_LEVELS;

	vec_reserve(&input->cpus, view->cpus.len);
	vec_for_each(number, &view->cpus) {
		const struct hierarchy_cpu *state = hierarchy_cpu(&account->hierarchy, *number);
		struct cpu_activity cpu = {
			.cpu = *number,
			.partition = state->cut ? NULL
						: hierarchy_partition(&account->hierarchy, *number),
			.isolated = state->state == CPU_NO_DOMAINS && has_others,
			.scope = scope_narrow(&input->total, number, 1),
		};

		if (!cpu_is_online(state))
			continue;
		cpu.wait_ns = cpu_waiting_count(&cpu, THREAD_WAIT_NS);
		cpu.busy = input->busy_measured ? measured_busy(&cpu.scope) : NAN;
		/* /proc/stat lacks a CPU that the scheduler counted. */
		if (isnan(cpu.busy) &&
		    !isnan(scope_exact(&cpu.scope, waiting_counters(account)[THREAD_WAIT_NS])))
			input->busy_measured = false;
		input->cpus.at[input->cpus.len++] = cpu;
	}
	vec_for_each(cpu, &input->cpus)
		cpu->busy = input->busy_measured ? cpu->busy : estimated_busy(cpu);
	input->seconds = account->timed ? scope_seconds(&input->total) : guess_seconds(input);
	vec_for_each(cpu, &input->cpus) {
		cpu->waiting = cpu->wait_ns / NS_PER_SECOND / input->seconds;
		if (!input->busy_measured)
			cpu->busy = corrected_busy(input, cpu);
	}
}

void rule_input_close(struct rule_input *input)
{
	vec_free(&input->cpus);
	demands_free(input->demands);
	free(input->demands);
}

void machine_input_open(struct machine_input *machine, const struct view *view)
{
	struct error ignored;

	machine->query = (struct query){ 0 };
	view_open(&machine->view, view->account, view->columns, &machine->query, view->window,
		  &ignored);
	rule_input_open(&machine->input, &machine->view);
}

void machine_input_close(struct machine_input *machine)
{
	rule_input_close(&machine->input);
	view_close(&machine->view);
}

const char *rule_input_caveat(const struct rule_input *input)
{
	return input->view->account->levels.at[0].origin == NAME_GUESSED ? " (by the guessed names)"
									 : "";
}
