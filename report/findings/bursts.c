#include "report/findings/bursts.h"

#include "report/findings/rule_input.h"

/* A little under round intervals, which jitter must not push to the next sample. */
#define STEP_SECONDS 0.45
/* A burst has more than this share of the run's trouble, in less than this share of its time. */
#define BURST_SHARE 0.6

bool bursts_step_due(const struct bursts *bursts, const struct account *account)
{
	const uint64_t start = bursts->step_start.len ? bursts->step_start.at[CELL_ELAPSED] : 0;

	return (double)(account->ledger.cells.at[CELL_ELAPSED] - start) >=
	       STEP_SECONDS * (double)(account->timed ? NS_PER_SECOND : NOMINAL_HZ);
}

static void end_episode(struct episode *current, struct episode *best)
{
	if (current->stake_ns > best->stake_ns) {
		finding_free(&best->worst);
		*best = *current;
	} else {
		finding_free(&current->worst);
	}
	*current = (struct episode){ 0 };
}

static void extend_episode(struct episode *episode, const struct finding *finding)
{
	if (!episode->worst.rule)
		episode->start = finding->start;
	episode->end = finding->end;
	episode->stake_ns += finding->stake_ns;
	if (!episode->worst.rule || finding->stake_ns > episode->worst.stake_ns) {
		finding_free(&episode->worst);
		finding_copy(&episode->worst, finding);
	}
}

static struct finding *find_rule(const struct findings *findings, const struct rule *rule)
{
	vec_for_each(finding, findings)
		if (finding->rule == rule)
			return finding;
	return NULL;
}

void bursts_step(struct bursts *bursts, const struct view *view)
{
	struct findings findings = { 0 };

	findings_gather(&findings, view);
	for (size_t i = 0; i < NR_RULES; i++) {
		const struct finding *finding = find_rule(&findings, &rules[i]);

		if (finding)
			extend_episode(&bursts->current[i], finding);
		else
			end_episode(&bursts->current[i], &bursts->best[i]);
	}
	findings_free(&findings);
}

void bursts_gather(struct findings *findings, const struct bursts *bursts, const struct view *view)
{
	const double run_time = (double)window_cell(&view->window, CELL_ELAPSED);

	findings_gather(findings, view);
	for (size_t i = 0; i < NR_RULES; i++) {
		const struct episode *episode =
			bursts->current[i].stake_ns > bursts->best[i].stake_ns ? &bursts->current[i]
									       : &bursts->best[i];
		struct finding *finding = find_rule(findings, &rules[i]);

		if (!episode->worst.rule ||
		    (finding && ((double)(episode->end.elapsed - episode->start.elapsed) >
					 BURST_SHARE * run_time ||
				 episode->stake_ns < BURST_SHARE * finding->stake_ns)))
			continue;
		if (finding)
			finding_free(finding);
		else
			finding = vec_add(findings);
		finding_copy(finding, &episode->worst);
		finding->is_burst = true;
		finding->at_worst = episode->start.elapsed != episode->worst.start.elapsed ||
				    episode->end.elapsed != episode->worst.end.elapsed;
		finding->stake_ns = episode->stake_ns;
		finding->start = episode->start;
		finding->end = episode->end;
	}
	findings_rank(findings);
}

void bursts_free(struct bursts *bursts)
{
	vec_free(&bursts->step_start);
	for (size_t i = 0; i < NR_RULES; i++) {
		finding_free(&bursts->current[i].worst);
		finding_free(&bursts->best[i].worst);
	}
}
