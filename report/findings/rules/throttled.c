#include "report/findings/evidence.h"
#include "report/findings/remedies/quota.h"
#include "report/findings/rule.h"
#include "report/sources/cgroups.h"

static void explain(struct buf *out)
{
	buf_puts(out, "Tasks wait while a cgroup's quota holds them. Each cgroup has a finding of "
		      "its own. ");
	explain_limits(out);
}

struct periods {
	const char *path;
	uint64_t throttled, all;
};

static void count_periods(void *context, const struct cgroup *cgroup)
{
	struct periods *periods = context;

	if (cgroup->latest->path != periods->path)
		return;
	periods->throttled += cgroup->counters[CGROUP_NR_THROTTLED];
	periods->all += cgroup->counters[CGROUP_PERIODS];
}

/* A cgroup is one holder for each quota that it had. */
static void put_quotas(struct buf *out, const struct parties *quotas)
{
	for (size_t i = 0; i < MIN(quotas->len, PARTIES_NAMED); i++) {
		const struct party *quota = &quotas->at[i];
		const double cpus = (double)quota->runtime_ns / (double)quota->period_ns;

		buf_puts(out, i ? ", and " : "");
		if (quota->period_ns)
			buf_printf(out, "%s %.3g CPU%s (%s in %s)", i ? "that of" : "its quota of",
				   cpus, cpus == 1 ? "" : "s",
				   human_time((double)quota->runtime_ns).text,
				   human_time((double)quota->period_ns).text);
		else
			buf_puts(out, "a quota that has since been lifted");
		if (quotas->len > 1)
			buf_printf(out, " for %s", human_time(quota->amount).text);
	}
	buf_puts(out, quotas->len > 1 ? ". It changed in the run." : ".");
}

static void describe_quota(const struct rule_input *input, struct waiters *waiters,
			   struct finding *finding)
{
	const struct selection selection = view_selection(input->view);
	struct party cgroup = waiters->holders.all.at[0];
	struct periods periods = { cgroup.cgroup };

	cgroups_visit(&selection, count_periods, &periods);
	buf_printf(&finding->evidence, "%s was throttled", cgroup.name);
	/* The kernel's count is lost if the cgroup is removed before the next sample. */
	if (periods.throttled)
		buf_printf(&finding->evidence, " in %s of %s periods",
			   human_count(periods.throttled).text, human_count(periods.all).text);
	buf_puts(&finding->evidence, ". Its tasks");
	put_waited(finding, waiters, "");
	cgroup.amount = waiters->ns;
	*vec_add(&finding->culprits) = cgroup;
	cgroup.in_workload = waiters->concern_ns > waiters->ns / 2;
	*vec_add(&finding->victims) = cgroup;
	finding_conclude(finding, BASIS_MEASURED, NULL, "%s", "");
	put_quotas(&finding->cause, &waiters->holders.all);
	advise_on_quota(finding, input, waiters, cgroup.cgroup);
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	if (waiters->choice.subject) {
		describe_quota(input, waiters, finding);
		return;
	}
	put_worst_victim(finding, waiters);
	advise_on_unseen_quota(finding, input);
}

const struct rule throttled_rule = {
	.code = "throttled",
	.summary = "A cgroup quota holds tasks back.",
	.explain = explain,
	.false_alarms = "The quota may be meant.",
	.needs.cgroups = true,
	.describe = describe,
};
