#include "report/findings/evidence.h"
#include "report/findings/refusals.h"
#include "report/findings/remedies/tunables.h"
#include "report/findings/rule.h"

#define ATTEMPTS_A_SECOND 100
#define MOST_SUCCESS 0.01
#define FEWEST_ATTEMPTS 200
/* A rough cost of an attempt. It only ranks the finding. */
#define SEARCH_NS 2e3

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU makes %d newidle attempts a second, over all its levels, and pulls a "
		   "task in under %g%% of them; %d attempts in all. A CPU of its partition has %g "
		   "tasks waiting on average. It is ranked at %g us an attempt, or with a trace at "
		   "the time that they took.",
		   ATTEMPTS_A_SECOND, 100 * MOST_SUCCESS, FEWEST_ATTEMPTS, QUEUE_WAITING,
		   SEARCH_NS / 1000);
}

static bool has_queue(const struct rule_input *input, const struct cpu_activity *cpu)
{
	(void)input;
	return cpu->partition && cpu->waiting >= QUEUE_WAITING;
}

static bool searches_in_vain(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double attempts = lb_count(&cpu->scope, WHEN_NEWIDLE, LB_COUNT);

	return attempts >= ATTEMPTS_A_SECOND * input->seconds &&
	       lb_count(&cpu->scope, WHEN_NEWIDLE, LB_GAINED) < MOST_SUCCESS * attempts;
}

static void conclude(struct finding *finding, const struct cpu_group *futile,
		     const struct cpu_group *queued)
{
	const enum refusal reason = refusals_of(&futile->scope, WHEN_NEWIDLE).order[0];
	const struct refused refused =
		count_refused(&futile->scope, reason, &(const struct parties){ 0 });
	const bool is_measured = refused.count > 0;

	finding_conclude(finding, is_measured ? BASIS_MEASURED : BASIS_INFERRED,
			 !is_measured || reason == REFUSAL_AFFINITY
				 ? "Unpin those tasks, or boot with a lower relax_domain_level=."
				 : NULL,
			 "tasks that cannot move overload ");
	cpuset_put_phrase(&finding->cause, &queued->set);
	buf_puts(&finding->cause, ", so each short sleep pays for a search.");
	if (!is_measured)
		return;
	buf_putc(&finding->cause, ' ');
	put_refused(&finding->cause, &refused, true);
	buf_putc(&finding->cause, '.');
	advise_on_refusal(&finding->remedy, futile->scope.account, reason);
}

/* sched_balance_newidle() searches only while some queue of the partition is overloaded. */
static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group queued = cpu_group_where(input, has_queue);
	AUTO_GROUP struct cpu_group futile = cpu_group_beside(input, &queued, searches_in_vain);
	const double attempts = lb_count(&futile.scope, WHEN_NEWIDLE, LB_COUNT);
	const double took_ns = balance_count(&futile.scope, WHEN_NEWIDLE, BALANCE_NS);

	if (!(attempts >= FEWEST_ATTEMPTS))
		return false;
	finding_begin(finding, &futile, isnan(took_ns) ? attempts * SEARCH_NS : took_ns,
		      " searched for work %s times on going idle, and pulled %s.",
		      human_whole(attempts).text,
		      human_whole(lb_count(&futile.scope, WHEN_NEWIDLE, LB_GAINED)).text);
	if (!isnan(took_ns))
		buf_printf(&finding->evidence, " That took %s.", human_time(took_ns).text);
	list_runners(input, &futile, &finding->victims);
	list_runners(input, &queued, &finding->culprits);
	conclude(finding, &futile, &queued);
	return true;
}

const struct rule futile_newidle_rule = {
	.code = "futile-newidle",
	.summary = "CPUs search for work on going idle, and find none.",
	.explain = explain,
	.false_alarms =
		"The kernel does not record what the searches cost, and small spans are cheap.",
	.is_of_balancer = true,
	.check = check,
};
