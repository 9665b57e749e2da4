#include "report/findings/quiet.h"

#include "lib/human.h"
#include "report/findings/check.h"

static void add_run(void *runners, const struct wait_part *run)
{
	if (run->holder)
		party_tally_add(runners, process_of_party(*run->holder), run->ns);
}

static void add_cpu(struct quiet *quiet, const struct view *view, const struct cpu_activity *cpu)
{
	const struct selection selection = view_selection(view);
	AUTO_TALLY struct party_tally runners = { 0 };
	AUTO_CPUSET struct cpuset one = { 0 };
	AUTO_HISTOGRAM struct histogram waits = { 0 };

	cpuset_add(&one, cpu->cpu);
	cpuset_add(&quiet->cpus, cpu->cpu);
	waiting_visit_runs(&selection, &one, add_run, &runners);
	party_tally_rank(&runners);
	vec_for_each(runner, &runners.all) {
		if (runner == runners.all.at && !runner->of_kernel)
			continue;
		quiet->others_ns += runner->amount;
		if (runner->amount > quiet->busiest_other.amount)
			quiet->busiest_other = *runner;
	}
	if (account_is_traced(view->account))
		trace_add_histograms(&waits, view->account, &view->window, &cpu->cpu, 1);
	quiet->longest_ns = MAX(quiet->longest_ns, waits.max);
	quiet->wait_ns += cpu->wait_ns;
}

static bool has_finding(const struct findings *findings, uint32_t cpu)
{
	vec_for_each(finding, findings)
		if (cpuset_has(&finding->cpus, cpu))
			return true;
	return false;
}

void quiet_find(struct quiet *quiet, const struct view *view, const struct findings *findings)
{
	const struct selection selection = view_selection(view);
	AUTO_INTERRUPTS struct interrupts list = { 0 };
	struct rule_input input;

	*quiet = (struct quiet){ 0 };
	if (cpuset_empty(&view->query->cpus) || !can_check_window(view))
		return;
	rule_input_open(&input, view);
	vec_for_each(cpu, &input.cpus)
		if (cpu_is_set_apart(&input, cpu) && !has_finding(findings, cpu->cpu))
			add_cpu(quiet, view, cpu);
	rule_input_close(&input);
	if (cpuset_empty(&quiet->cpus))
		return;
	interrupts_list(&list, &selection, &quiet->cpus);
	vec_for_each(interrupt, &list) {
		const enum interrupt_kind kind = interrupt_kind_of(interrupt);

		quiet->interrupts += kind == INTERRUPT_SOFTIRQ ? 0 : interrupt->count;
		quiet->timer_interrupts += kind == INTERRUPT_TIMER ? interrupt->count : 0;
	}
	quiet->is_checked =
		run_has_all_tasks(view->account->info) && interrupts_were_read(&selection);
}

void quiet_put(struct buf *out, const struct quiet *quiet, const struct view *view)
{
	const bool is_one = cpuset_count(&quiet->cpus) == 1;

	cpuset_put_phrase(out, &quiet->cpus);
	if (!quiet->is_checked) {
		buf_printf(
			out,
			" may not be quiet: nothing was found, but this input lacks some tasks or "
			"interrupts. 'record' as root on the host has them all.");
		return;
	}
	buf_printf(out, " %s quiet. Checked: tasks other than %s owner ", is_one ? "is" : "are",
		   is_one ? "its" : "each one's");
	if (quiet->others_ns > 0) {
		buf_printf(out, "ran for about %s, above all ", human_time(quiet->others_ns).text);
		party_put(out, &quiet->busiest_other);
	} else {
		buf_puts(out, "hardly ran");
	}
	buf_printf(out, "; tasks waited for %s", human_time(quiet->wait_ns).text);
	if (quiet->longest_ns)
		buf_printf(out, ", %s at the longest", human_time((double)quiet->longest_ns).text);
	buf_printf(out, "; %s of %s interrupts were the timer's. ",
		   human_count(quiet->timer_interrupts).text, human_count(quiet->interrupts).text);
	buf_printf(out,
		   "Cannot be seen: %sfirmware (SMIs), the time of each interrupt, and what other "
		   "CPUs do to shared caches.",
		   account_is_traced(view->account)
			   ? ""
			   : "tasks that start and exit between samples (--trace sees them), ");
}

void quiet_free(struct quiet *quiet)
{
	cpuset_free(&quiet->cpus);
}
