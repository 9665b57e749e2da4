#include "report/findings/rule_input.h"

#include <math.h>

#include "report/sources/cpu_time.h"
#include "report/sources/schedstat/state.h"
#include "report/sources/threads/threads.h"

/* get_sd_balance_interval(): a busy CPU balances this many times less often than an idle one. */
#define BUSY_FACTOR 16
#define FEWEST_BALANCES 8
#define OFTEN 0.25
#define NEARLY_ALWAYS 0.9
#define NICE_0_LOAD 1024

double cpu_count(const struct scope *scope, enum cpu_field field)
{
	return scope_exact(scope, schedstat_cpu_counter(scope->account, field));
}

/* NAN if the CPU was not there throughout, as its share of the time is then unknown. */
static double at_least(const struct scope *cpu, struct counter counter)
{
	const struct counter_sum sum = scope_sum(cpu, counter);

	return sum.counted && sum.counted == window_cell(cpu->window, CELL_INTERVALS)
		       ? (double)sum.total
		       : NAN;
}

double cpu_slices(const struct cpu_activity *cpu)
{
	return at_least(&cpu->scope, schedstat_cpu_counter(cpu->scope.account, CPU_PCOUNT));
}

static double cpu_wait_ns(const struct scope *cpu)
{
	const struct counter counter = threads_cpu_waiting(cpu->account);
	const double exact = scope_exact(cpu, counter);

	return isnan(exact) ? at_least(cpu, counter) : exact;
}

double domain_count(const struct scope *scope, enum domain_field field)
{
	return scope_exact(scope, schedstat_domain_counter(scope->account, field));
}

double lb_count(const struct scope *scope, unsigned idle_types, enum lb_field field)
{
	struct counter counters[NR_IDLE_TYPES],
		counter = schedstat_domain_counter(scope->account, field);
	size_t count = 0;

	for (enum idle_type type = 0; type < NR_IDLE_TYPES; type++) {
		counter.index = (uint8_t)DOMAIN_LB(type, field);
		if (idle_types >> type & 1)
			counters[count++] = counter;
	}
	return scope_exact_sum(scope, counters, count);
}

double traced_count(const struct scope *scope, struct counter counter)
{
	const struct counter_sum sum = account_is_traced(scope->account)
					       ? scope_sum(scope, counter)
					       : (struct counter_sum){ 0 };

	return sum.counted ? (double)sum.total : NAN;
}

static double sum_balancing(const struct scope *scope, unsigned idle_types, bool calls)
{
	double sum = trace_state(scope->account)->times_balancing ? 0 : NAN;

	for (enum idle_type type = 0; type < NR_IDLE_TYPES && !isnan(sum); type++)
		if (idle_types >> type & 1)
			sum += traced_count(scope,
					    trace_balance_counter(scope->account, type, calls));
	return sum;
}

double balance_ns(const struct scope *scope, unsigned idle_types)
{
	return sum_balancing(scope, idle_types, false);
}

double balance_calls(const struct scope *scope, unsigned idle_types)
{
	return sum_balancing(scope, idle_types, true);
}

double lb_imbalance(const struct scope *scope, unsigned idle_types)
{
	if (schedstat_state(scope->account)->layout < 17)
		return lb_count(scope, idle_types, LB_IMBALANCE);
	return lb_count(scope, idle_types, LB_IMBALANCE_TASK) +
	       (lb_count(scope, idle_types, LB_IMBALANCE_LOAD) +
		lb_count(scope, idle_types, LB_IMBALANCE_UTIL)) /
		       NICE_0_LOAD;
}

double count_across_caches(const struct rule_input *input, const struct cpu_activity *cpu,
			   double (*count)(const struct scope *scope))
{
	const struct hierarchy *hierarchy = &input->view->account->hierarchy;
	struct scope scope = cpu->scope;
	double sum = 0;

	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu->cpu)->nr_domains; i++) {
		scope.level = hierarchy_domain(hierarchy, cpu->cpu, i)->level;
		if (input->view->account->levels.at[scope.level].crosses_caches)
			sum += count(&scope);
	}
	return sum;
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

static void add_tasks(struct rule_input *input)
{
	const struct selection selection = view_selection(input->view);
	size_t next = 0;

	task_activities_list(&input->tasks, &selection);
	cgroup_activities_list(&input->cgroups, &selection, &input->tasks);
	vec_for_each(cpu, &input->cpus) {
		for (; next < input->tasks.len && input->tasks.at[next].cpu <= cpu->cpu; next++) {
			const struct task_activity *task = &input->tasks.at[next];

			if (task->cpu < cpu->cpu)
				continue;
			cpu->tasks = cpu->nr_tasks++ ? cpu->tasks : task;
			cpu->sampled_ns += task->ran_ns;
		}
	}
}

void rule_input_open(struct rule_input *input, const struct view *view)
{
	const struct account *account = view->account;

	*input = (struct rule_input){
		.view = view,
		.total = view_total(view),
		.busy_measured = cpu_time_measured(account),
		.has_all_tasks = run_has_all_tasks(account->info),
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
			.isolated = state->state == CPU_NO_DOMAINS,
			.scope = scope_narrow(&input->total, number, 1),
		};

		if (!cpu_is_online(state))
			continue;
		cpu.wait_ns = cpu_wait_ns(&cpu.scope);
		cpu.busy = input->busy_measured ? measured_busy(&cpu.scope) : NAN;
		/* /proc/stat lacks a CPU that the scheduler counted. */
		if (isnan(cpu.busy) &&
		    !isnan(scope_exact(&cpu.scope, threads_cpu_waiting(account))))
			input->busy_measured = false;
		input->cpus.at[input->cpus.len++] = cpu;
	}
	vec_for_each(cpu, &input->cpus)
		cpu->busy = input->busy_measured ? cpu->busy : estimated_busy(cpu);
	input->seconds = account->timed ? scope_seconds(&input->total) : guess_seconds(input);
	vec_for_each(cpu, &input->cpus) {
		cpu->all_waiting = cpu->waiting = cpu->wait_ns / NS_PER_SECOND / input->seconds;
		if (!input->busy_measured)
			cpu->busy = corrected_busy(input, cpu);
	}
	add_tasks(input);
}

void rule_input_close(struct rule_input *input)
{
	vec_free(&input->cpus);
	vec_free(&input->tasks);
	vec_free(&input->cgroups);
}

static void set_wait(const struct rule_input *input, struct cpu_activity *cpu, double wait_ns)
{
	cpu->wait_ns = wait_ns;
	cpu->waiting = wait_ns / rule_input_ns(input);
}

double rule_input_deduct(struct rule_input *input, const struct cpuset *cpus, double wait_ns)
{
	double all_ns = 0, left;

	vec_for_each(cpu, &input->cpus)
		all_ns += cpuset_has(cpus, cpu->cpu) && cpu->wait_ns > 0 ? cpu->wait_ns : 0;
	left = wait_ns < all_ns ? 1 - wait_ns / all_ns : 0;
	vec_for_each(cpu, &input->cpus) {
		if (cpuset_has(cpus, cpu->cpu)) {
			set_wait(input, cpu, left * cpu->wait_ns);
			cpu->has_finding = true;
		}
	}
	vec_for_each(task, &input->tasks)
		if (task->cpu != NO_CPU && wait_ns > 0 && cpuset_has(cpus, task->cpu))
			task->wait_ns *= left;
	return fmin(wait_ns, all_ns);
}

static int by_number(const void *number, const void *cpu)
{
	return COMPARE(*(const uint32_t *)number, ((const struct cpu_activity *)cpu)->cpu);
}

double rule_input_deduct_task(struct rule_input *input, struct task_activity *task)
{
	struct cpu_activity *cpu = input->cpus.len
					   ? bsearch(&task->cpu, input->cpus.at, input->cpus.len,
						     sizeof(*cpu), by_number)
					   : NULL;
	const double here_ns = cpu && cpu->wait_ns > 0 ? fmin(cpu->wait_ns, task->wait_ns) : 0,
		     rest_ns = task->wait_ns - here_ns;

	if (cpu)
		set_wait(input, cpu, cpu->wait_ns - here_ns);
	task->wait_ns = 0;
	return rest_ns;
}

const struct task_activity *rule_input_task(const struct rule_input *input, uint32_t tid)
{
	vec_for_each(task, &input->tasks)
		if (task->tid == tid)
			return task;
	return NULL;
}

bool rule_input_is_uniprocessor(const struct rule_input *input)
{
	return cpuset_count(&input->view->account->hierarchy.listed) == 1 && input->cpus.len &&
	       input->cpus.at[0].isolated;
}

const char *rule_input_caveat(const struct rule_input *input)
{
	return input->view->account->levels.at[0].origin == NAME_GUESSED ? " (by the guessed names)"
									 : "";
}
