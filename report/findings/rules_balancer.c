/* Rules about what moves and what does not. findings.c states each threshold in words: change both.
 */
#include <math.h>

#include "lib/human.h"
#include "report/findings/rule_input.h"

#define FUTILE_SUCCESS 0.01
#define FUTILE_A_SECOND 100
#define FUTILE_FEWEST 200

#define FAILED_SHARE 0.8
#define FAILED_FEWEST 50
#define FAILED_WAITING 0.25

#define CROSS_PULL_SHARE 0.25
#define CROSS_PULLS_A_SECOND 2
#define CROSS_PULLS_FEWEST 100

#define CROSS_WAKE_SHARE 0.3
#define CROSS_WAKES_A_SECOND 100
#define CROSS_WAKES_FEWEST 200

#define MISFITS_A_SECOND 2
#define MISFITS_FEWEST 20

/* The file has no costs. These rough ones only rank findings, and are never shown as measured. */
#define SCAN_NS_A_CPU 200.0
#define COLD_CACHE_NS 100e3
#define REMOTE_WAKE_NS 5e3
#define MISFIT_NS 4e6

static double newidle(const struct scope *scope, enum lb_field field)
{
	return rule_input_lb(scope, TYPE_NEWIDLE, field);
}

static const char *thousands(struct human *room, double count)
{
	*room = human_count((uint64_t)llround(count));
	return room->text;
}
#define THOUSANDS(count) thousands(&(struct human){ 0 }, count)

bool check_futile_newidle(const struct rule_input *input, struct finding *finding)
{
	const struct hierarchy *hierarchy = &input->view->account->hierarchy;
	AUTO_GROUP struct cpu_group futile = { 0 };
	double searches = 0, pulled = 0, scanned = 0;

	vec_for_each(load, &input->loads) {
		const double count = newidle(&load->scope, LB_COUNT);

		if (!(count >= FUTILE_A_SECOND * input->seconds) ||
		    !(newidle(&load->scope, LB_GAINED) < FUTILE_SUCCESS * count))
			continue;
		cpu_group_add(&futile, load);
		searches += count;
		pulled += newidle(&load->scope, LB_GAINED);
		for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, load->cpu)->nr_domains; i++) {
			const struct cpu_domain *domain = hierarchy_domain(hierarchy, load->cpu, i);
			const struct scope level = scope_at_level(&load->scope, domain->level);

			scanned += newidle(&level, LB_COUNT) * domain->span->count;
		}
	}
	if (searches < FUTILE_FEWEST)
		return false;
	finding_begin(finding, &futile, scanned * SCAN_NS_A_CPU);
	buf_printf(&finding->evidence, " searched for work %s times on going idle, and pulled %s.",
		   THOUSANDS(searches), THOUSANDS(pulled));
	buf_puts(&finding->cause, "Some queue is overloaded with tasks that cannot move, so each "
				  "short sleep pays for a search.");
	finding->advice = "Unpin those tasks, or lower sched_relax_domain_level.";
	return true;
}

static void failed_at_level(const struct rule_input *input, uint32_t id, struct finding *finding)
{
	const struct level *level = &input->view->account->levels.at[id];
	const struct scope scope = scope_at_level(&input->total, id);
	const double failed = rule_input_lb(&scope, TYPE_IDLE, LB_FAILED);
	AUTO_GROUP struct cpu_group pullers = { 0 };
	double tried, wait_ns;

	if (!(failed >= FAILED_FEWEST))
		return;
	tried = fmax(rule_input_lb(&scope, TYPE_IDLE, LB_COUNT) -
			     rule_input_lb(&scope, TYPE_IDLE, LB_BALANCED),
		     failed);
	wait_ns = rule_input_cpu(&scope, CPU_RUN_DELAY);
	if (failed < FAILED_SHARE * tried ||
	    !(wait_ns >= FAILED_WAITING * input->seconds * NS_PER_SECOND))
		return;
	vec_for_each(load, &input->loads) {
		const struct scope own = scope_at_level(&load->scope, id);

		/* A quarter of an even share leaves out the odd stray failure. */
		if (rule_input_lb(&own, TYPE_IDLE, LB_FAILED) >
		    failed / 4 / (double)input->loads.len)
			cpu_group_add(&pullers, load);
	}
	/* Each failure leaves a task waiting for at most about a slice more. */
	wait_ns = fmin(wait_ns, failed * wait_ns / rule_input_cpu(&scope, CPU_PCOUNT));
	if (!pullers.members.len || wait_ns <= finding->stake_ns)
		return;
	finding_begin(finding, &pullers, wait_ns);
	buf_printf(&finding->evidence,
		   ", with nothing to run, failed %s of %s pulls at %s%s while tasks waited.",
		   THOUSANDS(failed), THOUSANDS(tried), level->name, level_mark(level));
	buf_puts(&finding->cause, "The tasks were cache-hot, running or partly pinned.");
	finding->advice = "Check their affinity, or lower migration_cost_ns.";
}

bool check_failed_pulls(const struct rule_input *input, struct finding *finding)
{
	for (uint32_t id = 0; id < input->view->account->levels.len; id++)
		failed_at_level(input, id, finding);
	return finding->stake_ns > 0;
}

/* Sums `count` over the levels that reach past the CPU's last-level cache. */
static double across_caches(const struct rule_input *input, const struct load *load,
			    double (*count)(const struct scope *scope))
{
	const struct account *account = load->scope.account;
	double sum = 0;

	for (uint32_t i = 0; i < hierarchy_cpu(&account->hierarchy, load->cpu)->nr_domains; i++) {
		struct scope scope = load->scope;

		scope.level = hierarchy_domain(&account->hierarchy, load->cpu, i)->level;
		if (input->crosses_caches[scope.level])
			sum += count(&scope);
	}
	return sum;
}

static double pulls(const struct scope *scope)
{
	return rule_input_lb(scope, TYPE_BUSY, LB_GAINED);
}

static double hot_pulls(const struct scope *scope)
{
	return rule_input_lb(scope, TYPE_BUSY, LB_HOT_GAINED);
}

static double remote_wakeups(const struct scope *scope)
{
	return scope_exact(scope,
			   schedstat_domain_counter(scope->account, DOMAIN_TTWU_WAKE_REMOTE));
}

static const char *if_guessed(const struct rule_input *input)
{
	return input->view->account->levels.at[0].origin == NAME_GUESSED ? " (by the guessed names)"
									 : "";
}

bool check_cross_cache_pulls(const struct rule_input *input, struct finding *finding)
{
	const double all = pulls(&input->total);
	AUTO_GROUP struct cpu_group pullers = { 0 };
	double far = 0, hot = 0;

	for (size_t i = 0; all >= CROSS_PULLS_FEWEST && i < input->loads.len; i++) {
		const struct load *load = &input->loads.at[i];
		const double count = across_caches(input, load, pulls);

		if (count >= CROSS_PULLS_A_SECOND * input->seconds) {
			cpu_group_add(&pullers, load);
			far += count;
			hot += across_caches(input, load, hot_pulls);
		}
	}
	if (far < CROSS_PULLS_FEWEST || far <= CROSS_PULL_SHARE * all)
		return false;
	finding_begin(finding, &pullers, far * COLD_CACHE_NS);
	buf_printf(&finding->evidence,
		   " pulled %s tasks from another last-level cache%s: %s of all pulls, %s of them "
		   "cache-hot.",
		   THOUSANDS(far), if_guessed(input), human_percent(100 * far / all).text,
		   THOUSANDS(hot));
	buf_puts(&finding->cause,
		 "Load keeps swinging between the caches, and each move starts cold.");
	finding->advice = "Keep related tasks within one cache or node, with a cpuset or numactl.";
	return true;
}

bool check_cross_cache_wakeups(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group wakers = { 0 };
	double far = 0, all = 0;

	vec_for_each(load, &input->loads) {
		const double count = across_caches(input, load, remote_wakeups);
		const double wakeups = rule_input_cpu(&load->scope, CPU_TTWU_COUNT);

		if (count >= CROSS_WAKES_A_SECOND * input->seconds &&
		    count > CROSS_WAKE_SHARE * wakeups) {
			cpu_group_add(&wakers, load);
			far += count;
			all += wakeups;
		}
	}
	if (far < CROSS_WAKES_FEWEST)
		return false;
	finding_begin(finding, &wakers, far * REMOTE_WAKE_NS);
	buf_printf(&finding->evidence,
		   " woke tasks in another last-level cache%s %s times: %s of the wake-ups made "
		   "there.",
		   if_guessed(input), THOUSANDS(far), human_percent(100 * fmin(far / all, 1)).text);
	buf_puts(&finding->cause,
		 "Tasks that talk to each other, or their interrupts, are far apart.");
	finding->advice = "Place them within one cache.";
	return true;
}

bool check_misfit(const struct rule_input *input, struct finding *finding)
{
	const double misfits = rule_input_lb(&input->total, TYPE_BUSY, LB_IMBALANCE_MISFIT);
	AUTO_GROUP struct cpu_group big = { 0 };
	struct scope scope;

	if (!(misfits >= fmax(MISFITS_FEWEST, MISFITS_A_SECOND * input->seconds)))
		return false;
	vec_for_each(load, &input->loads)
		if (rule_input_lb(&load->scope, TYPE_BUSY, LB_IMBALANCE_MISFIT) > 0)
			cpu_group_add(&big, load);
	if (!big.members.len)
		return false;
	scope = cpu_group_scope(&big, input);
	finding_begin(finding, &big, misfits * MISFIT_NS);
	buf_printf(&finding->evidence,
		   " tried %s times to take a task too big for its CPU; %s were moved by force.",
		   THOUSANDS(misfits),
		   THOUSANDS(scope_exact(
			   &scope, schedstat_domain_counter(scope.account, DOMAIN_ALB_PUSHED))));
	buf_puts(&finding->cause, "Heavy tasks keep landing on little cores.");
	finding->advice = "Raise their uclamp.min, or bind them to the big cores.";
	return true;
}
