#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define ATTEMPTS_A_SECOND 2
#define FEWEST_ATTEMPTS 20
/* About a tick on the wrong CPU. It only ranks the finding. */
#define ATTEMPT_NS 4e6

static void explain(struct buf *out)
{
	buf_printf(out,
		   "The balancer makes %d attempts a second to move a misfit task, %d or more in "
		   "all. Only version 17 counts them. It is ranked at %g ms an attempt.",
		   ATTEMPTS_A_SECOND, FEWEST_ATTEMPTS, ATTEMPT_NS / NS_PER_MS);
}

/* update_lb_imbalance_stat() adds 1 for each attempt of the type migrate_misfit. */
static double misfit_attempts(const struct scope *scope)
{
	return lb_count(scope, WHEN_ANY, LB_IMBALANCE_MISFIT);
}

static bool takes_misfits(const struct rule_input *input, const struct cpu_activity *cpu)
{
	(void)input;
	return misfit_attempts(&cpu->scope) > 0;
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group pullers = { 0 };
	double attempts;

	/* Most machines have none, and one sum shows that sooner than one for each CPU. */
	if (misfit_attempts(&input->total) == 0)
		return false;
	pullers = cpu_group_where(input, takes_misfits);
	attempts = misfit_attempts(&pullers.scope);
	if (!(attempts >= fmax(FEWEST_ATTEMPTS, ATTEMPTS_A_SECOND * input->seconds)))
		return false;
	finding_begin(finding, &pullers, attempts * ATTEMPT_NS,
		      " tried %s times to take a task too big for its CPU; %s were moved by force.",
		      human_whole(attempts).text,
		      human_whole(domain_count(&pullers.scope, DOMAIN_ALB_PUSHED)).text);
	name_runners(finding, input, &pullers, &finding->victims);
	finding_conclude(finding, BASIS_INFERRED,
			 "Raise their uclamp.min, or bind them to the big cores.",
			 "heavy tasks keep landing on little cores.");
	return true;
}

const struct rule misfit_rule = {
	.code = "misfit",
	.summary = "Tasks are too big for the CPUs that they land on.",
	.explain = explain,
	.false_alarms =
		"It counts attempts, not tasks. Some are normal on big.LITTLE as tasks ramp up.",
	.is_of_balancer = true,
	.check = check,
};
