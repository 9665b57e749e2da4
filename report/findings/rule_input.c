#include "report/findings/rule_input.h"

#include <math.h>

#include "lib/human.h"
#include "report/tables/table.h"

/* A busy CPU balances this many times less often than an idle one. */
#define BUSY_FACTOR 16
#define FEWEST_BALANCES 8
#define OFTEN 0.25
#define LOAD_OF_A_TASK 1024
#define FAIR_PART 0.1
#define NAME_WIDTH 16

double rule_input_cpu(const struct scope *scope, enum cpu_field field)
{
	return scope_exact(scope, schedstat_cpu_counter(scope->account, field));
}

double rule_input_lb(const struct scope *scope, enum idle_type first, enum lb_field field)
{
	double sum = 0;

	for (enum idle_type type = first; type < NR_IDLE_TYPES; type++)
		sum += scope_exact(
			scope, schedstat_domain_counter(scope->account, DOMAIN_LB(type, field)));
	return sum;
}

double rule_input_imbalance(const struct scope *scope, enum idle_type first)
{
	if (schedstat_state(scope->account)->layout < 17)
		return rule_input_lb(scope, first, LB_IMBALANCE);
	return rule_input_lb(scope, first, LB_IMBALANCE_TASK) +
	       (rule_input_lb(scope, first, LB_IMBALANCE_LOAD) +
		rule_input_lb(scope, first, LB_IMBALANCE_UTIL)) /
		       LOAD_OF_A_TASK;
}

static double measured_busy(const struct scope *cpu)
{
	const double busy = scope_exact(cpu, cpu_time_busy(cpu->account));

	return busy / (busy + scope_exact(cpu, cpu_time_idle(cpu->account)));
}

/* Run time cannot show idleness, as it is booked late. The kind of each periodic balance can. */
static double estimated_busy(const struct scope *cpu, const struct hierarchy *hierarchy)
{
	struct scope lowest;
	double busy, idle;

	if (!hierarchy_cpu(hierarchy, cpu->cpus[0])->nr_domains)
		return NAN;
	lowest = scope_at_level(cpu, hierarchy_domain(hierarchy, cpu->cpus[0], 0)->level);
	busy = scope_exact(
		&lowest, schedstat_domain_counter(lowest.account, DOMAIN_LB(TYPE_BUSY, LB_COUNT)));
	idle = scope_exact(
		&lowest, schedstat_domain_counter(lowest.account, DOMAIN_LB(TYPE_IDLE, LB_COUNT)));
	return BUSY_FACTOR * busy + idle >= FEWEST_BALANCES
		       ? BUSY_FACTOR * busy / (BUSY_FACTOR * busy + idle)
		       : NAN;
}

/* Then its run time is booked promptly, and it may sleep through the idle balancing. */
static bool idles_often(const struct load *load)
{
	return rule_input_cpu(&load->scope, CPU_SCHED_GOIDLE) >=
	       fmax(OFTEN * rule_input_cpu(&load->scope, CPU_PCOUNT), FEWEST_BALANCES);
}

/* Run time is a floor under the estimate. It can lower one too, but never as far as idle. */
static double corrected_busy(const struct rule_input *input, const struct load *load)
{
	const double ran = fmin(
		rule_input_cpu(&load->scope, CPU_RQ_CPU_TIME) / NS_PER_SECOND / input->seconds, 1);

	if (ran > load->busy || (ran > 0.9 && input->view->account->timed))
		return ran;
	return !(load->busy <= OFTEN) && idles_often(load) ? fmax(ran, OFTEN) : load->busy;
}

/* Without HZ, a busy CPU that switches often is the best clock there is. */
static double guess_seconds(const struct rule_input *input)
{
	const double jiffies = (double)window_cell(&input->view->window, CELL_JIFFIES);
	double longest = 0;

	vec_for_each(load, &input->loads)
		if (load->busy > 0.9 && !idles_often(load) &&
		    rule_input_cpu(&load->scope, CPU_PCOUNT) > jiffies / 20)
			longest = fmax(longest, rule_input_cpu(&load->scope, CPU_RQ_CPU_TIME) /
							NS_PER_SECOND);
	return longest ? fmin(fmax(longest, jiffies / 1000), jiffies / 100) : jiffies / NOMINAL_HZ;
}

void rule_input_open(struct rule_input *input, const struct view *view)
{
	const struct hierarchy *hierarchy = &view->account->hierarchy;

	*input = (struct rule_input){
		.view = view,
		.total = view_total(view),
		.busy_measured = cpu_time_measured(view->account),
		.fair = !window_cell(&view->window, schedstat_state(view->account)->sched_ext_cell),
	};
	input->total.level = ALL_LEVELS;
	for (uint32_t id = 0; id < view->account->levels.len; id++)
		input->crosses_caches[id] = level_crosses_caches(&view->account->levels.at[id]);
	vec_reserve(&input->loads, view->cpus.len);
	vec_for_each(cpu, &view->cpus) {
		struct load load = { *cpu, hierarchy_partition(hierarchy, *cpu),
				     scope_narrow(&input->total, cpu, 1) };

		if (!load.partition && hierarchy_cpu(hierarchy, *cpu)->state != CPU_NO_DOMAINS)
			continue;
		load.wait_ns = rule_input_cpu(&load.scope, CPU_RUN_DELAY);
		load.busy = input->busy_measured ? measured_busy(&load.scope)
						 : estimated_busy(&load.scope, hierarchy);
		input->loads.at[input->loads.len++] = load;
	}
	input->seconds = view->account->timed ? scope_seconds(&input->total) : guess_seconds(input);
	vec_for_each(load, &input->loads) {
		load->waiting = load->wait_ns / NS_PER_SECOND / input->seconds;
		if (!input->busy_measured)
			load->busy = corrected_busy(input, load);
	}
}

void rule_input_close(struct rule_input *input)
{
	vec_free(&input->loads);
}

void cpu_group_add(struct cpu_group *group, const struct load *load)
{
	cpuset_add(&group->cpus, load->cpu);
	*vec_add(&group->members) = load->cpu;
	group->wait_ns += load->wait_ns;
	group->waiting += load->waiting;
	group->busy += load->busy;
}

void cpu_group_free(struct cpu_group *group)
{
	cpuset_free(&group->cpus);
	vec_free(&group->members);
	*group = (struct cpu_group){ 0 };
}

struct scope cpu_group_scope(const struct cpu_group *group, const struct rule_input *input)
{
	return scope_narrow(&input->total, group->members.at, (uint32_t)group->members.len);
}

void finding_begin(struct finding *finding, const struct cpu_group *group, double stake_ns)
{
	cpuset_copy(&finding->cpus, &group->cpus);
	finding->stake_ns = stake_ns;
	finding->evidence.len = finding->cause.len = 0;
	cpuset_put_phrase(&finding->evidence, &group->cpus);
}

static double barred_share(const struct span *allowed, const struct cpuset *cpus)
{
	AUTO_CPUSET struct cpuset barred = { 0 };

	cpuset_copy(&barred, cpus);
	cpuset_remove(&barred, &allowed->cpus);
	return (double)cpuset_count(&barred) / cpuset_count(cpus);
}

double finding_name_threads(struct finding *finding, const struct rule_input *input, double wait_ns,
			    const struct cpuset *elsewhere)
{
	AUTO_TABLE struct table threads = { 0 };
	AUTO_BUF struct buf names = { 0 };
	double all = 0, confined = 0;
	size_t count = 0;

	table_threads(&threads, input->view);
	finding->nr_tids = 0;
	vec_for_each(row, &threads.rows) {
		const struct thread_reading *thread = row_thread(row);
		const double wait =
			(double)scope_sum(&row->scope,
					  schedstat_cpu_counter(row->scope.account, CPU_RUN_DELAY))
				.total;

		/* One that barely waited, such as the shell that started the rest, is no victim. */
		if (!cpuset_intersects(&thread->allowed->cpus, &finding->cpus) ||
		    wait <= FAIR_PART * all / (double)MAX(count, 1))
			continue;
		all += wait;
		confined += elsewhere ? wait * barred_share(thread->allowed, elsewhere) : 0;
		if (count++ >= THREADS_NAMED)
			continue;
		finding->tids[finding->nr_tids++] = thread->tid;
		buf_printf(&names, "%s%.*s/%u", names.len ? ", " : "", NAME_WIDTH, thread->name,
			   thread->tid);
	}
	if (!count || all < FAIR_PART * wait_ns) {
		finding->nr_tids = 0;
		return 0;
	}
	buf_printf(&finding->evidence, " Waiting most: %s", buf_str(&names));
	if (count > THREADS_NAMED)
		buf_printf(&finding->evidence, " and %s more",
			   human_count(count - THREADS_NAMED).text);
	buf_putc(&finding->evidence, '.');
	return confined / all;
}
