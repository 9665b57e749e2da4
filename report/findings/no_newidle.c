#include "report/findings/no_newidle.h"

#include <math.h>

#include "lib/human.h"
#include "report/findings/rule_input.h"
#include "report/tables/rows/level_settings.h"

#define PARAMETER "relax_domain_level="
/* With fewer chances than these, it means nothing that a level made no attempt. */
#define FEWEST_CHANCES 200
#define FEWEST_IDLE_PULLS 20

/* The word of the kernel's command line; or an empty one. The last counts. */
static struct substr boot_parameter(const struct account *account)
{
	struct substr rest = substr_of(account->info->cmdline ? account->info->cmdline : "");
	struct substr found = substr_of("");

	for (struct substr word; (word = substr_word(&rest)).len && !substr_is(word, "--");)
		if (substr_starts(word, PARAMETER))
			found = substr_all_digits(substr_from(word, strlen(PARAMETER)))
					? word
					: substr_of("");
	return found;
}

/* The flags are those of the run's start, or of its last tree. An attempt shows that they changed.
 */
static void find_cpus_without_flag(const struct scope *level, struct cpuset *cpus)
{
	for (uint32_t i = 0; i < level->nr_cpus; i++) {
		const struct scope own = scope_narrow(level, &level->cpus[i], 1);

		if (lacks_newidle_flag(level->account, level->cpus[i], level->level) &&
		    !outcomes_of(&own, WHEN_NEWIDLE).attempts.count)
			cpuset_add(cpus, level->cpus[i]);
	}
}

static void put_why_cleared(struct buf *out, const struct account *account)
{
	const struct substr parameter = boot_parameter(account);

	if (parameter.len)
		buf_printf(out, "the boot parameter %.*s clears SD_BALANCE_NEWIDLE",
			   SUBSTR_ARG(parameter));
	else
		buf_puts(out, "SD_BALANCE_NEWIDLE is clear, which a cpuset's "
			      "sched_relax_domain_level does");
}

void conclude_on_newidle(struct finding *finding, const struct scope *level)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	find_cpus_without_flag(level, &cpus);
	if (2 * cpuset_count(&cpus) <= level->nr_cpus)
		return;
	finding_conclude(finding, BASIS_MEASURED,
			 boot_parameter(level->account).len
				 ? "Boot without that parameter."
				 : "Write -1 to that cpuset's cpuset.sched_relax_domain_level.",
			 "%s never balances on going idle, as ",
			 level->account->levels.at[level->level].name);
	put_why_cleared(&finding->cause, level->account);
	buf_putc(&finding->cause, '.');
}

static void add_name(struct buf *names, const struct scope *level)
{
	buf_puts(names, names->len ? ", " : "");
	level_put_name(names, &level->account->levels.at[level->level]);
}

static bool note_flags(const struct view *view, struct notes *notes)
{
	const struct levels *levels = &view->account->levels;
	AUTO_CPUSET struct cpuset all = { 0 };
	AUTO_BUF struct buf names = { 0 }, why = { 0 };

	for (uint32_t i = 0; i < levels->len; i++) {
		const struct scope level = view_level(view, levels->order[i]);
		AUTO_CPUSET struct cpuset cpus = { 0 };

		if (view_shows_level(view, level.level))
			find_cpus_without_flag(&level, &cpus);
		if (!cpuset_empty(&cpus))
			add_name(&names, &level);
		cpuset_or(&all, &cpus);
	}
	put_why_cleared(&why, view->account);
	if (names.len)
		notes_add(notes, "no-newidle", &all, "never balance%s on going idle at %s: %s.",
			  cpuset_count(&all) == 1 ? "s" : "", buf_str(&names), buf_str(&why));
	return names.len;
}

/*
 * sched_balance_newidle() goes on to the next level after an attempt that found nothing. It begins
 * only while some queue is overloaded, which pulls by idle CPUs show.
 */
static double chances_of(const struct view *view, uint32_t position)
{
	const struct levels *levels = &view->account->levels;
	const struct scope total = view_total(view), all = scope_at_level(&total, ALL_LEVELS);
	const struct scope inner = scope_at_level(&total, levels->order[position - !!position]);

	if (position)
		return lb_count(&inner, WHEN_NEWIDLE, LB_NOBUSYG) +
		       lb_count(&inner, WHEN_NEWIDLE, LB_FAILED);
	return lb_count(&all, 1 << TYPE_IDLE, LB_GAINED) >= FEWEST_IDLE_PULLS
		       ? cpu_count(&all, CPU_SCHED_GOIDLE)
		       : 0;
}

static void note_counters(const struct view *view, struct notes *notes)
{
	const struct levels *levels = &view->account->levels;
	const struct substr parameter = boot_parameter(view->account);
	AUTO_BUF struct buf names = { 0 }, why = { 0 };
	uint32_t first = levels->len;

	while (first) {
		const struct scope level = view_level(view, levels->order[first - 1]);

		if (lb_count(&level, WHEN_NEWIDLE, LB_COUNT) != 0)
			break;
		first--;
	}
	for (uint32_t i = first; i < levels->len; i++) {
		const struct scope level = view_level(view, levels->order[i]);

		if (view_shows_level(view, level.level))
			add_name(&names, &level);
	}
	if (!names.len || !(chances_of(view, first) >= FEWEST_CHANCES))
		return;
	if (run_topology(view->account->info)->settings.len)
		buf_puts(&why, "The flags allow it, so the CPUs expected to idle for less than "
			       "max_newidle_lb_cost, or no queue was overloaded then");
	else if (parameter.len)
		buf_printf(&why, "The kernel was booted with %.*s", SUBSTR_ARG(parameter));
	else
		buf_puts(&why, "Either relax_domain_level clears SD_BALANCE_NEWIDLE there, or the "
			       "CPUs expected to idle for less than max_newidle_lb_cost");
	notes_add(notes, "no-newidle", NULL,
		  "No CPU balanced on going idle at %s, in %s chances. %s.", buf_str(&names),
		  human_whole(chances_of(view, first)).text, buf_str(&why));
}

void note_no_newidle(const struct view *view, struct notes *notes)
{
	if (!note_flags(view, notes))
		note_counters(view, notes);
}
