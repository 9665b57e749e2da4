#include "report/findings/check.h"

#include "report/findings/rule.h"

/* In less time than this, one wait that is booked late looks like a pattern. */
#define SHORTEST_SECONDS 0.2
/* A finding is a burst if its episodes cover at most this share of the run. */
#define BURST_SHARE 0.8

static bool is_long_enough(const struct rule_input *input)
{
	return !input->view->account->since_boot && input->seconds >= SHORTEST_SECONDS;
}

bool can_check_window(const struct view *view)
{
	struct rule_input input;
	bool can;

	rule_input_open(&input, view);
	can = is_long_enough(&input);
	rule_input_close(&input);
	return can;
}

bool checks_step_due(const struct checks *checks, const struct account *account)
{
	const uint64_t start = checks->step_start.len ? checks->step_start.at[CELL_ELAPSED] : 0;

	return (double)(account->ledger.cells.at[CELL_ELAPSED] - start) >=
	       STEP_SECONDS * (double)(account->timed ? NS_PER_SECOND : NOMINAL_HZ);
}

static struct finding new_finding(const struct view *view, const struct rule *rule)
{
	return (struct finding){ rule->code, rule->is_of_balancer,
				 .start = moment_of(view->window.from),
				 .end = moment_of(view->window.to) };
}

/* Gives an empty finding if the rule does not hold. */
static struct finding observe(const struct rule_input *input, const struct rule *rule)
{
	struct finding finding = new_finding(input->view, rule);

	if (!rule->check || !is_long_enough(input) || (input->sched_ext && rule->is_of_balancer) ||
	    !rule->check(input, &finding))
		finding_free(&finding);
	return finding;
}

void checks_step(struct checks *checks, const struct view *view)
{
	struct rule_input input;

	rule_input_open(&input, view);
	input.is_step = true;
	all_waiters_add(&checks->waiters, &input);
	for (size_t i = 0; rules[i]; i++) {
		struct observation *steps = &vec_extend(&checks->observations, i + 1)[i];
		struct finding finding = observe(&input, rules[i]);

		if (finding.code)
			episodes_add(&steps->episodes, &view->window, finding.stake_ns);
		if (finding.stake_ns > steps->worst.stake_ns) {
			finding_free(&steps->worst);
			steps->worst = finding;
		} else {
			finding_free(&finding);
		}
	}
	rule_input_close(&input);
}

static bool is_burst(const struct episodes *episodes, const struct view *view)
{
	return episodes->len &&
	       (double)episodes_length(episodes) <=
		       BURST_SHARE * (double)window_cell(&view->window, CELL_ELAPSED);
}

static enum concern concern_of_waiters(const struct view *view, const struct waiters *waiters)
{
	const struct selection selection = view_selection(view);

	if (waiters->workload_ns >= WORKLOAD_LEAST_MS * NS_PER_MS)
		return CONCERN_WORKLOAD;
	return selection_has_workload(&selection) && waiters->others_ns > waiters->ns / 2
		       ? CONCERN_OTHERS
		       : CONCERN_UNKNOWN;
}

static enum concern concern_of_observation(const struct view *view, const struct finding *finding)
{
	const struct selection selection = view_selection(view);
	const struct parties *parties =
		finding->victims.len ? &finding->victims : &finding->culprits;

	if (!selection_has_workload(&selection) || finding->is_of_balancer)
		return CONCERN_UNKNOWN;
	vec_for_each(party, parties)
		if (party->in_workload)
			return CONCERN_WORKLOAD;
	return parties->len && parties->at->kind != PARTY_INTERRUPT ? CONCERN_OTHERS
								    : CONCERN_UNKNOWN;
}

static void add_waiting(struct findings *findings, const struct rule_input *input,
			struct waiters *waiters)
{
	struct finding finding = new_finding(input->view, waiters->choice.rule);

	if (waiters->concern_ns < WORKLOAD_LEAST_MS * NS_PER_MS)
		return;
	finding.is_of_waiting = true;
	finding.concern = concern_of_waiters(input->view, waiters);
	party_tally_rank(&waiters->victims);
	party_tally_rank(&waiters->holders);
	waiters_add_cpus(waiters, &finding.cpus);
	finding_set_episodes(&finding, &waiters->episodes,
			     is_burst(&waiters->episodes, input->view));
	waiters->choice.rule->describe(input, waiters, &finding);
	if (finding.basis == BASIS_MEASURED &&
	    waiting_basis(input->view->account) != BASIS_MEASURED)
		finding.basis = BASIS_INFERRED;
	*vec_add(findings) = finding;
}

static uint32_t victim_pid(const struct finding *finding)
{
	vec_for_each(victim, &finding->victims)
		if (victim->pid)
			return victim->pid;
	return 0;
}

/* Beside much waiting, samples that are read moments apart leave a little that no thread has. */
static bool is_rest_of_another(const struct finding *finding, const struct findings *findings)
{
	if (finding->basis != BASIS_UNKNOWN || finding->victims.len || finding->is_of_balancer)
		return false;
	vec_for_each(other, findings)
		if (other->stake_ns >= MINOR_FACTOR * finding->stake_ns &&
		    cpuset_subset(&finding->cpus, &other->cpus))
			return true;
	return false;
}

static void drop_minor(struct findings *findings)
{
	AUTO_MAP struct map most_ms = { 0 }; /* by pid */
	struct findings kept = { 0 }, minor = { 0 };

	vec_for_each(finding, findings)
		if (victim_pid(finding) &&
		    finding->stake_ns / NS_PER_MS > (double)map_get(&most_ms, victim_pid(finding)))
			map_put(&most_ms, victim_pid(finding),
				(size_t)(finding->stake_ns / NS_PER_MS));
	vec_for_each(finding, findings) {
		const bool is_minor = MINOR_FACTOR * finding->stake_ns / NS_PER_MS <=
					      (double)map_get(&most_ms, victim_pid(finding)) ||
				      is_rest_of_another(finding, findings);

		*vec_add(is_minor ? &minor : &kept) = *finding;
	}
	vec_free(findings);
	*findings = kept;
	findings_free(&minor);
}

/* The whole run's finding; or the worst step's, if it has none or its bursts have most of it. */
static void add_observation(struct findings *findings, const struct rule_input *input,
			    const struct rule *rule, const struct observation *steps)
{
	struct finding finding = observe(input, rule);
	const bool in_bursts = is_burst(&steps->episodes, input->view);

	if (steps->worst.code &&
	    (!finding.code ||
	     (in_bursts && episodes_stake_ns(&steps->episodes) > finding.stake_ns / 2))) {
		finding_free(&finding);
		finding = new_finding(input->view, rule);
		finding_copy(&finding, &steps->worst);
		finding.at_worst = episodes_length(&steps->episodes) >
				   steps->worst.end.elapsed - steps->worst.start.elapsed;
		finding_set_episodes(&finding, &steps->episodes, true);
	} else if (finding.code) {
		episodes_add(&finding.episodes, &input->view->window, finding.stake_ns);
	}
	if (!finding.code)
		return;
	finding.concern = concern_of_observation(input->view, &finding);
	if (rule->advise)
		rule->advise(input, &finding);
	*vec_add(findings) = finding;
}

/* The workload's findings share the first one's weights, so that none is given two values. */
static void share_weights(struct findings *findings)
{
	const struct remedy *first = NULL;

	vec_for_each(finding, findings) {
		if (finding->concern != CONCERN_WORKLOAD || !finding->remedy.is_of_weights)
			continue;
		if (first)
			remedy_copy(&finding->remedy, first);
		else
			first = &finding->remedy;
	}
}

static void gather(struct findings *findings, const struct checks *steps, const struct view *view,
		   bool is_step)
{
	struct checks whole = { 0 };
	struct rule_input input;

	rule_input_open(&input, view);
	input.is_step = is_step;
	if (!steps->step_start.len && is_long_enough(&input)) {
		all_waiters_add(&whole.waiters, &input);
		steps = &whole;
	}
	vec_for_each(waiters, &steps->waiters)
		add_waiting(findings, &input, waiters);
	drop_minor(findings);
	for (size_t i = 0; rules[i]; i++)
		add_observation(findings, &input, rules[i],
				i < steps->observations.len ? &steps->observations.at[i]
							    : &(const struct observation){ 0 });
	checks_free(&whole);
	rule_input_close(&input);
	findings_rank(findings);
	share_weights(findings);
}

void checks_gather(struct findings *findings, const struct checks *checks, const struct view *view)
{
	gather(findings, checks, view, false);
}

void check_window(struct findings *findings, const struct view *view, bool is_step)
{
	gather(findings, &(const struct checks){ 0 }, view, is_step);
}

void checks_free(struct checks *checks)
{
	vec_free(&checks->step_start);
	all_waiters_free(&checks->waiters);
	vec_for_each(observation, &checks->observations) {
		finding_free(&observation->worst);
		vec_free(&observation->episodes);
	}
	vec_free(&checks->observations);
}
