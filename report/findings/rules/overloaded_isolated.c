#include "report/findings/cpu_group.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/findings/rules/throttled_guess.h"

#define LEAST_WAITING 0.5
#define LEAST_SAMPLED 0.9

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU with no domains, on a machine with others, has %g tasks waiting on "
		   "average, kernel threads aside. If all tasks were sampled, and those found did "
		   "%g%% of its work, only their waiting counts.",
		   LEAST_WAITING, 100 * LEAST_SAMPLED);
}

/* A poller delays per-CPU kernel threads by design. */
static double user_waiting(const struct rule_input *input, const struct cpu_activity *cpu)
{
	double kernel_ns = 0, user_ns = 0;

	cpu_for_each_task(task, cpu)
	{
		kernel_ns += task->of_kernel ? task->wait_ns : 0;
		user_ns += task->of_kernel ? 0 : task->wait_ns;
	}
	if (!input->has_all_tasks ||
	    cpu->sampled_ns < LEAST_SAMPLED * cpu->busy * rule_input_ns(input))
		user_ns = cpu->wait_ns - kernel_ns;
	return user_ns / rule_input_ns(input);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group isolated = { 0 };

	vec_for_each(cpu, &input->cpus)
		if (cpu->isolated && user_waiting(input, cpu) >= LEAST_WAITING &&
		    !cpu_looks_throttled(input, cpu))
			cpu_group_add(&isolated, cpu);
	if (!isolated.cpus.len || rule_input_is_uniprocessor(input))
		return false;
	finding_begin(finding, &isolated, isolated.wait_ns);
	buf_puts(&finding->evidence, ", with no domains,");
	finding_put_waiting(finding, input, &isolated);
	buf_putc(&finding->evidence, '.');
	finding_name_queue(finding, input, &isolated, NULL);
	finding_conclude(finding, BASIS_MEASURED, "Pin each thread to a CPU of its own.",
			 "nothing spreads tasks over isolated CPUs.");
	return true;
}

const struct rule overloaded_isolated_rule = {
	.code = "overloaded-isolated",
	.summary = "Tasks queue on a CPU that is never balanced.",
	.explain = explain,
	.false_alarms = "Several threads may share an isolated CPU by design.",
	.needs_waiting = true,
	.check = check,
};
