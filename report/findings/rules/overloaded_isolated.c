#include "report/findings/cpu_group.h"
#include "report/findings/rule.h"
#include "report/findings/rules/throttled.h"
#include "report/findings/waiting_threads.h"

#define LEAST_WAITING 0.5

static void explain(struct buf *out)
{
	buf_printf(
		out,
		"A CPU with no domains, on a machine with others, has %g tasks waiting on average.",
		LEAST_WAITING);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group isolated = { 0 };

	vec_for_each(cpu, &input->cpus)
		if (cpu->isolated && cpu->waiting >= LEAST_WAITING &&
		    !cpu_looks_throttled(input, cpu))
			cpu_group_add(&isolated, cpu);
	if (!isolated.cpus.len || rule_input_is_uniprocessor(input))
		return false;
	finding_begin(finding, &isolated, isolated.wait_ns);
	buf_puts(&finding->evidence, ", with no domains,");
	finding_put_waiting(finding, input, &isolated);
	buf_putc(&finding->evidence, '.');
	finding_name_threads(finding, input, isolated.wait_ns, NULL);
	buf_puts(&finding->cause, "Nothing spreads tasks over isolated CPUs.");
	finding->advice = "Pin each thread to a CPU of its own.";
	return true;
}

const struct rule overloaded_isolated_rule = {
	.code = "overloaded-isolated",
	.summary = "Tasks queue on a CPU that is never balanced.",
	.explain = explain,
	.false_alarms = "Several threads may share an isolated CPU by design.",
	.check = check,
};
