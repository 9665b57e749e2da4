#include "report/findings/bursts.h"

#include "report/findings/rules.h"

/* A burst has at least this share of a finding's trouble, in at most this share of the run. */
#define BURST_SHARE 0.6

bool bursts_step_due(const struct bursts *bursts, const struct account *account)
{
	const uint64_t start = bursts->step_start.len ? bursts->step_start.at[CELL_ELAPSED] : 0;

	return (double)(account->ledger.cells.at[CELL_ELAPSED] - start) >=
	       BURST_STEP_SECONDS * (double)(account->timed ? NS_PER_SECOND : NOMINAL_HZ);
}

static void end_burst(struct burst *current, struct burst *largest)
{
	if (current->stake_ns > largest->stake_ns) {
		finding_free(&largest->worst);
		*largest = *current;
	} else {
		finding_free(&current->worst);
	}
	*current = (struct burst){ 0 };
}

static void extend_burst(struct burst *burst, const struct finding *finding)
{
	if (!burst->worst.code)
		burst->start = finding->start;
	burst->end = finding->end;
	burst->stake_ns += finding->stake_ns;
	burst->explained_ns += finding->explained_ns;
	if (!burst->worst.code || finding->stake_ns > burst->worst.stake_ns) {
		finding_free(&burst->worst);
		finding_copy(&burst->worst, finding);
	}
}

static struct finding *find_rule(const struct findings *findings, size_t rule)
{
	vec_for_each(finding, findings)
		if (finding->rule == rule)
			return finding;
	return NULL;
}

void bursts_step(struct bursts *bursts, const struct view *view)
{
	struct findings findings = { 0 };

	rules_check(&findings, view, true);
	vec_extend(&bursts->by_rule, nr_rules);
	for (size_t i = 0; i < nr_rules; i++) {
		const struct finding *finding = find_rule(&findings, i);

		if (finding)
			extend_burst(&bursts->by_rule.at[i].current, finding);
		else
			end_burst(&bursts->by_rule.at[i].current, &bursts->by_rule.at[i].largest);
	}
	findings_free(&findings);
}

static double length_of(const struct finding *finding)
{
	return (double)(finding->end.elapsed - finding->start.elapsed);
}

/* A guess from the whole run's means is void if most of the waiting came in a small part of it. */
static bool voids(const struct finding *burst, const struct finding *whole)
{
	return burst->is_burst && !whole->is_burst && whole->basis != BASIS_MEASURED &&
	       burst->explained_ns >= BURST_SHARE * whole->explained_ns &&
	       length_of(burst) <= BURST_SHARE * length_of(whole);
}

static bool is_surer(const struct finding *a, const struct finding *b)
{
	if (voids(a, b) || voids(b, a))
		return voids(a, b);
	return a->basis != b->basis ? a->basis < b->basis : a->rule < b->rule;
}

/* True if both are about the same waiting, and the first says more surely what caused it. */
static bool repeats(const struct finding *better, const struct finding *other)
{
	AUTO_CPUSET struct cpuset shared = { 0 };

	if (!(better->is_burst || other->is_burst) || !(other->explained_ns > 0) ||
	    better->explained_ns < other->explained_ns / 2 ||
	    better->end.elapsed < other->start.elapsed ||
	    other->end.elapsed < better->start.elapsed || !is_surer(better, other))
		return false;
	cpuset_copy(&shared, &better->cpus);
	cpuset_and(&shared, &other->cpus);
	return 2 * cpuset_count(&shared) >= cpuset_count(&other->cpus);
}

/* One cause can pass one rule in a step, and another over the whole run. */
static void drop_repeats(struct findings *findings)
{
	for (size_t i = findings->len; i--;) {
		bool repeated = false;

		vec_for_each(better, findings)
			repeated |= repeats(better, &findings->at[i]);
		if (repeated) {
			finding_free(&findings->at[i]);
			vec_remove(findings, i);
		}
	}
}

/* The waiting counts too, as a stake can be capped by the idle time of the whole run. */
static bool has_most_of(const struct burst *burst, const struct finding *whole)
{
	return burst->stake_ns >= BURST_SHARE * whole->stake_ns ||
	       (whole->explained_ns > 0 &&
		burst->explained_ns >= BURST_SHARE * whole->explained_ns);
}

void bursts_gather(struct findings *findings, const struct bursts *bursts, const struct view *view)
{
	const double run_time = (double)window_cell(&view->window, CELL_ELAPSED);

	rules_check(findings, view, false);
	for (size_t i = 0; i < bursts->by_rule.len; i++) {
		const struct burst *burst = bursts->by_rule.at[i].current.stake_ns >
							    bursts->by_rule.at[i].largest.stake_ns
						    ? &bursts->by_rule.at[i].current
						    : &bursts->by_rule.at[i].largest;
		struct finding *finding = find_rule(findings, i);

		if (!burst->worst.code || (finding && finding->is_of_one_wait) ||
		    (finding && ((double)(burst->end.elapsed - burst->start.elapsed) >
					 BURST_SHARE * run_time ||
				 !has_most_of(burst, finding))))
			continue;
		if (finding)
			finding_free(finding);
		else
			finding = vec_add(findings);
		finding_copy(finding, &burst->worst);
		if (finding->is_of_one_wait)
			continue;
		finding->is_burst = true;
		finding->at_worst = burst->start.elapsed != burst->worst.start.elapsed ||
				    burst->end.elapsed != burst->worst.end.elapsed;
		finding->stake_ns = burst->stake_ns;
		finding->explained_ns = burst->explained_ns;
		finding->start = burst->start;
		finding->end = burst->end;
	}
	drop_repeats(findings);
	findings_rank(findings);
}

void bursts_free(struct bursts *bursts)
{
	vec_free(&bursts->step_start);
	for (size_t i = 0; i < bursts->by_rule.len; i++) {
		finding_free(&bursts->by_rule.at[i].current.worst);
		finding_free(&bursts->by_rule.at[i].largest.worst);
	}
	vec_free(&bursts->by_rule);
}
