/* Rules about where tasks wait. findings.c states each threshold in words: change both. */
#include <math.h>

#include "lib/human.h"
#include "report/findings/rule_input.h"

#define QUEUED 0.5 /* tasks waiting, on average */
#define CALM 0.1
#define IDLE 0.2 /* shares of the time busy */
#define FULL 0.9
/* Shares this far apart must overlap in time, which averages alone do not show. */
#define BUSY_GAP 0.5
#define BURST_QUEUED 1
#define BURST_BUSY 0.15
#define BURST_FACTOR 4
#define MOSTLY_BARRED 0.5
#define ALL_BARRED 0.99

#define THROTTLED_WAITING 0.3
#define THROTTLED_BUSY 0.7
#define THROTTLES_A_SECOND 3
#define THROTTLE_NS 10e6

#define YIELDS_A_SECOND 500

/* For each partition in turn, keeping the finding with the most at stake. */
static bool in_worst_partition(const struct rule_input *input, struct finding *finding,
			       void (*check)(const struct rule_input *, const struct span *,
					     struct finding *))
{
	AUTO_MAP struct map seen = { 0 };

	vec_for_each(load, &input->loads) {
		const uint64_t key = load->partition ? load->partition->id : UINT64_MAX;

		if (load->waiting >= QUEUED && !map_get(&seen, key)) {
			map_put(&seen, key, 1);
			check(input, load->partition, finding);
		}
	}
	return finding->stake_ns > 0;
}

static void put_wait(struct finding *finding, const struct rule_input *input,
		     const struct cpu_group *group)
{
	buf_printf(&finding->evidence, " kept tasks waiting for %s",
		   human_time(group->wait_ns).text);
	if (input->view->account->timed)
		buf_printf(&finding->evidence, " (%.1f at a time)", group->waiting);
}

/* Pinned tasks read as "balanced": the balancer wants to move some, and neither does nor fails. */
static bool looks_pinned(const struct rule_input *input, const struct cpu_group *idle)
{
	const struct scope scope = cpu_group_scope(idle, input);
	const double tried = rule_input_lb(&scope, TYPE_IDLE, LB_COUNT) -
			     rule_input_lb(&scope, TYPE_IDLE, LB_BALANCED);
	const double wanted = rule_input_imbalance(&scope, TYPE_IDLE);

	return wanted > 2 * tried && tried < 0.05 * rule_input_lb(&scope, TYPE_IDLE, LB_COUNT);
}

static void blame_waiting(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *hot, const struct cpu_group *idle)
{
	const double barred = finding_name_threads(finding, input, hot->wait_ns, &idle->cpus);

	finding->advice = "Check taskset, cpusets and CPUAffinity=.";
	if (barred > MOSTLY_BARRED) {
		buf_printf(&finding->cause, "Their affinity bars %sthe idle CPUs.",
			   barred < ALL_BARRED ? "most of " : "");
	} else if (!input->fair) {
		buf_puts(&finding->cause, "The sched_ext scheduler left them there.");
		finding->advice = "Compare a run without it.";
	} else if (looks_pinned(input, idle)) {
		buf_puts(&finding->cause, "The balancer saw the imbalance and found little that "
					  "may move, which points to affinity.");
	} else {
		buf_puts(&finding->cause, "The counters do not show why the tasks stayed.");
		finding->advice =
			"See --by thread for their allowed CPUs, and --by level for failed pulls.";
	}
}

/* A throttled task waits while its own CPU is idle, once each period of its quota. */
static bool looks_throttled(const struct rule_input *input, const struct load *load)
{
	double idles;

	if (!(load->waiting >= THROTTLED_WAITING) || !(load->busy <= THROTTLED_BUSY))
		return false;
	idles = rule_input_cpu(&load->scope, CPU_SCHED_GOIDLE);
	return idles >= THROTTLES_A_SECOND * input->seconds &&
	       load->wait_ns / idles >= THROTTLE_NS &&
	       idles >= 0.25 * rule_input_cpu(&load->scope, CPU_PCOUNT);
}

/* Whether it must have had a queue at the very time that another CPU, so busy, was idle. */
static bool queued_meanwhile(const struct rule_input *input, const struct load *load,
			     double other_busy)
{
	if (load->waiting >= QUEUED && load->busy >= other_busy + BUSY_GAP)
		return true;
	/* A burst shorter than the interval: deep, and longer than all the other's work by far. */
	return input->busy_measured && load->waiting >= BURST_QUEUED &&
	       load->busy >= fmax(BURST_BUSY, BURST_FACTOR * other_busy) &&
	       !looks_throttled(input, load);
}

static void beside_idle_in(const struct rule_input *input, const struct span *partition,
			   struct finding *finding)
{
	AUTO_GROUP struct cpu_group hot = { 0 }, idle = { 0 };
	double idlest = INFINITY, stake;

	vec_for_each(load, &input->loads) {
		if (partition && load->partition == partition && load->busy <= IDLE &&
		    load->waiting < CALM) {
			cpu_group_add(&idle, load);
			idlest = fmin(idlest, load->busy);
		}
	}
	vec_for_each(load, &input->loads)
		if (load->partition == partition && queued_meanwhile(input, load, idlest))
			cpu_group_add(&hot, load);
	stake = fmin(hot.wait_ns,
		     ((double)idle.members.len - idle.busy) * input->seconds * NS_PER_SECOND);
	if (stake <= finding->stake_ns)
		return;

	finding_begin(finding, &hot, stake);
	put_wait(finding, input, &hot);
	buf_puts(&finding->evidence, " while ");
	cpuset_put_phrase(&finding->evidence, &idle.cpus);
	buf_puts(&finding->evidence, " idled.");
	blame_waiting(finding, input, &hot, &idle);
}

bool check_waiting_beside_idle(const struct rule_input *input, struct finding *finding)
{
	return in_worst_partition(input, finding, beside_idle_in);
}

static bool is_uniprocessor(const struct rule_input *input)
{
	return (size_t)cpuset_count(&input->view->account->hierarchy.listed) == 1;
}

static void saturated_in(const struct rule_input *input, const struct span *partition,
			 struct finding *finding)
{
	AUTO_GROUP struct cpu_group all = { 0 };

	if (!partition && !is_uniprocessor(input))
		return;
	vec_for_each(load, &input->loads) {
		if (load->partition != partition)
			continue;
		/* A lone CPU has no balancing to estimate from, but says if it ever went idle. */
		if (!(load->busy >= FULL) &&
		    !(isnan(load->busy) && rule_input_cpu(&load->scope, CPU_SCHED_GOIDLE) == 0))
			return;
		cpu_group_add(&all, load);
	}
	/* With -C, CPUs out of view may have room. */
	if ((partition && all.members.len < partition->count) ||
	    !(all.waiting >= QUEUED * (double)all.members.len) || all.wait_ns <= finding->stake_ns)
		return;

	finding_begin(finding, &all, all.wait_ns);
	if (input->busy_measured)
		buf_printf(&finding->evidence, ", %s busy,",
			   human_percent(100 * all.busy / (double)all.members.len).text);
	else
		buf_puts(&finding->evidence, ", hardly ever idle,");
	put_wait(finding, input, &all);
	buf_putc(&finding->evidence, '.');
	finding_name_threads(finding, input, all.wait_ns, NULL);
	buf_puts(&finding->cause, "There is more work than CPUs, which no balancing mends.");
	finding->advice = "Run fewer threads, or add CPUs.";
}

bool check_saturated(const struct rule_input *input, struct finding *finding)
{
	return in_worst_partition(input, finding, saturated_in);
}

bool check_throttled(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group held = { 0 };
	struct scope scope;

	vec_for_each(load, &input->loads)
		if (looks_throttled(input, load))
			cpu_group_add(&held, load);
	if (!held.members.len)
		return false;
	/* A queue, however brief, shows as imbalance. Throttled tasks are on no queue. */
	scope = cpu_group_scope(&held, input);
	if (input->view->account->levels.len && !(rule_input_imbalance(&input->total, TYPE_BUSY) <=
						  rule_input_cpu(&scope, CPU_SCHED_GOIDLE)))
		return false;

	finding_begin(finding, &held, held.wait_ns);
	put_wait(finding, input, &held);
	if (input->busy_measured)
		buf_printf(&finding->evidence, " though only %s busy.",
			   human_percent(100 * held.busy / (double)held.members.len).text);
	else
		buf_puts(&finding->evidence, " though often idle.");
	finding_name_threads(finding, input, held.wait_ns, NULL);
	buf_puts(&finding->cause, "Waiting on an idle CPU points to a cgroup quota.");
	finding->advice = "Look at nr_throttled in cpu.stat, and raise cpu.max.";
	return true;
}

bool check_overloaded_isolated(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group alone = { 0 };

	vec_for_each(load, &input->loads)
		if (!load->partition && load->waiting >= QUEUED && !is_uniprocessor(input) &&
		    !looks_throttled(input, load))
			cpu_group_add(&alone, load);
	if (!alone.members.len)
		return false;
	finding_begin(finding, &alone, alone.wait_ns);
	buf_puts(&finding->evidence, ", with no domains,");
	put_wait(finding, input, &alone);
	buf_putc(&finding->evidence, '.');
	finding_name_threads(finding, input, alone.wait_ns, NULL);
	buf_puts(&finding->cause, "Nothing spreads tasks over isolated CPUs.");
	finding->advice = "Pin each thread to a CPU of its own.";
	return true;
}

bool check_yield_storm(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group storm = { 0 };
	double yields = 0, entries = 0;

	vec_for_each(load, &input->loads) {
		const double count = rule_input_cpu(&load->scope, CPU_YLD_COUNT);

		if (count >= YIELDS_A_SECOND * input->seconds &&
		    count > rule_input_cpu(&load->scope, CPU_SCHED_COUNT) / 2) {
			cpu_group_add(&storm, load);
			yields += count;
			entries += rule_input_cpu(&load->scope, CPU_SCHED_COUNT);
		}
	}
	if (!storm.members.len)
		return false;
	finding_begin(finding, &storm,
		      (isnan(storm.busy) ? (double)storm.members.len : storm.busy) *
			      input->seconds * NS_PER_SECOND);
	buf_printf(&finding->evidence, " yielded %s times, in %s of all scheduling.",
		   human_real(yields).text, human_percent(100 * fmin(yields / entries, 1)).text);
	finding_name_threads(finding, input, storm.wait_ns, NULL);
	buf_puts(&finding->cause, "Something spins on sched_yield().");
	finding->advice = "Make it block instead; 'perf trace -s' finds the caller.";
	return true;
}
