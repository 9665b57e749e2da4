#include "report/findings/finding.h"

#include "report/tables/time_text.h"

void finding_conclude(struct finding *finding, enum basis basis, const char *advice,
		      const char *cause, ...)
{
	va_list args;

	finding->basis = basis;
	finding->advice = advice;
	finding->cause.len = 0;
	va_start(args, cause);
	buf_vprintf(&finding->cause, cause, args);
	va_end(args);
}

static bool can_zoom_in(const struct finding *finding, const struct view *view)
{
	const uint64_t whole = window_cell(&view->window, CELL_ELAPSED);

	return finding->is_burst && view->account->timed &&
	       window_cell(&view->window, CELL_INTERVALS) > 1 &&
	       finding->end.elapsed - finding->start.elapsed < whole;
}

void finding_put_message(struct buf *out, const struct finding *finding, const struct view *view)
{
	static const char *const leads[] = {
		[BASIS_MEASURED] = " Measured cause: ",
		[BASIS_INFERRED] = " Inferred cause: ",
		[BASIS_UNKNOWN] = " Cause unknown: ",
	};
	const enum clock_kind clock = shown_clock(view);

	buf_add(out, finding->evidence.at, finding->evidence.len);
	if (finding->is_burst && !finding->is_of_one_wait) {
		buf_puts(out, finding->at_worst ? " That is the worst interval of a burst from "
						: " That was from ");
		put_offset(out, view->account, &finding->start);
		if (clock) {
			buf_puts(out, " (");
			put_clock_time(out, clock, &finding->start);
			buf_printf(out, " %s)",
				   clock == CLOCK_KIND_WALL ? "UTC" : clock_kind_names[clock]);
		}
		buf_puts(out, " to ");
		put_offset(out, view->account, &finding->end);
		buf_putc(out, '.');
	}
	buf_puts(out, leads[finding->basis]);
	buf_add(out, finding->cause.at, finding->cause.len);
	buf_printf(out, " %s", finding->advice);
	if (can_zoom_in(finding, view)) {
		buf_puts(out, " To zoom in: ");
		put_range_flags(out, view->account, &finding->start, &finding->end);
	}
}

void finding_copy(struct finding *copy, const struct finding *finding)
{
	*copy = *finding;
	copy->cpus = (struct cpuset){ 0 };
	copy->evidence = copy->cause = (struct buf){ 0 };
	copy->victims = copy->culprits = (struct parties){ 0 };
	vec_for_each(party, &finding->victims)
		*vec_add(&copy->victims) = *party;
	vec_for_each(party, &finding->culprits)
		*vec_add(&copy->culprits) = *party;
	cpuset_copy(&copy->cpus, &finding->cpus);
	buf_add(&copy->evidence, finding->evidence.at, finding->evidence.len);
	buf_add(&copy->cause, finding->cause.at, finding->cause.len);
}

void finding_free(struct finding *finding)
{
	cpuset_free(&finding->cpus);
	buf_free(&finding->evidence);
	buf_free(&finding->cause);
	vec_free(&finding->victims);
	vec_free(&finding->culprits);
	*finding = (struct finding){ 0 };
}

static bool troubles_workload(const struct finding *finding)
{
	vec_for_each(victim, &finding->victims)
		if (victim->in_workload)
			return true;
	return false;
}

static int most_important_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (troubles_workload(a) != troubles_workload(b))
		return COMPARE(troubles_workload(b), troubles_workload(a));
	return a->stake_ns != b->stake_ns ? COMPARE(b->stake_ns, a->stake_ns)
					  : COMPARE(a->rule, b->rule);
}

void findings_rank(struct findings *findings)
{
	vec_sort(findings, most_important_first);
}

void findings_free(struct findings *findings)
{
	vec_for_each(finding, findings)
		finding_free(finding);
	vec_free(findings);
}
