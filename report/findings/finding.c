#include "report/findings/finding.h"

#include "report/tables/time_text.h"

void finding_put_message(struct buf *out, const struct finding *finding, const struct view *view)
{
	const enum clock_kind clock = shown_clock(view);

	buf_add(out, finding->evidence.at, finding->evidence.len);
	if (finding->is_burst) {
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
	buf_putc(out, ' ');
	buf_add(out, finding->cause.at, finding->cause.len);
	buf_printf(out, " %s", finding->advice);
}

void finding_copy(struct finding *copy, const struct finding *finding)
{
	*copy = *finding;
	copy->cpus = (struct cpuset){ 0 };
	copy->evidence = copy->cause = (struct buf){ 0 };
	cpuset_copy(&copy->cpus, &finding->cpus);
	buf_add(&copy->evidence, finding->evidence.at, finding->evidence.len);
	buf_add(&copy->cause, finding->cause.at, finding->cause.len);
}

void finding_free(struct finding *finding)
{
	cpuset_free(&finding->cpus);
	buf_free(&finding->evidence);
	buf_free(&finding->cause);
	*finding = (struct finding){ 0 };
}

static int most_at_stake_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return a->stake_ns != b->stake_ns ? COMPARE(b->stake_ns, a->stake_ns)
					  : COMPARE(a->rule, b->rule);
}

void findings_rank(struct findings *findings)
{
	vec_sort(findings, most_at_stake_first);
}

void findings_free(struct findings *findings)
{
	vec_for_each(finding, findings)
		finding_free(finding);
	vec_free(findings);
}
