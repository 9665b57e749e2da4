#include "report/findings/finding.h"

#include "lib/human.h"
#include "report/tables/time_text.h"

#define EPISODES_NAMED 3

void episodes_add(struct episodes *episodes, const struct window *window, double stake_ns)
{
	if (!episodes->len || vec_last(episodes)->end.elapsed != moment_of(window->from).elapsed)
		vec_add(episodes)->start = moment_of(window->from);
	vec_last(episodes)->end = moment_of(window->to);
	vec_last(episodes)->stake_ns += stake_ns;
}

void episodes_begin_earlier(struct episodes *episodes, struct moment start)
{
	struct episode *last = vec_last(episodes);

	if (start.elapsed >= last->start.elapsed)
		return;
	last->start = start;
	if (episodes->len > 1 && last[-1].end.elapsed >= start.elapsed) {
		last[-1].end = last->end;
		last[-1].stake_ns += last->stake_ns;
		episodes->len--;
	}
}

uint64_t episodes_length(const struct episodes *episodes)
{
	uint64_t length = 0;

	vec_for_each(episode, episodes)
		length += episode->end.elapsed - episode->start.elapsed;
	return length;
}

double episodes_stake_ns(const struct episodes *episodes)
{
	double stake_ns = 0;

	vec_for_each(episode, episodes)
		stake_ns += episode->stake_ns;
	return stake_ns;
}

void finding_set_episodes(struct finding *finding, const struct episodes *episodes, bool is_burst)
{
	const struct episode *largest = episodes->at;

	vec_for_each(episode, episodes) {
		*vec_add(&finding->episodes) = *episode;
		largest = episode->stake_ns > largest->stake_ns ? episode : largest;
	}
	finding->stake_ns = episodes_stake_ns(episodes);
	finding->is_burst = is_burst;
	if (is_burst) {
		finding->start = largest->start;
		finding->end = largest->end;
	}
}

void finding_conclude(struct finding *finding, enum basis basis, const char *advice,
		      const char *cause, ...)
{
	va_list args;

	finding->basis = basis;
	finding->remedy.advice.len = 0;
	if (advice)
		remedy_advise(&finding->remedy, "%s", advice);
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

static void put_stretch(struct buf *out, const struct view *view, const struct moment *start,
			const struct moment *end, enum clock_kind clock)
{
	put_offset(out, view->account, start);
	if (clock) {
		buf_puts(out, " (");
		put_clock_time(out, clock, start);
		buf_printf(out, " %s)", clock_label(clock));
	}
	buf_puts(out, " to ");
	put_offset(out, view->account, end);
}

static void put_bursts(struct buf *out, const struct finding *finding, const struct view *view)
{
	const struct episodes *episodes = &finding->episodes;

	buf_puts(out, finding->at_worst ? " That is the worst interval of " : " That was ");
	if (episodes->len == 1)
		buf_puts(out, finding->at_worst ? "a burst from " : "from ");
	else
		buf_printf(out, "%s%s bursts, %s ", finding->at_worst ? "" : "in ",
			   human_count(episodes->len).text,
			   episodes->len > EPISODES_NAMED ? "the largest from" : "from");
	if (episodes->len > EPISODES_NAMED)
		put_stretch(out, view, &finding->start, &finding->end, shown_clock(view));
	for (size_t i = 0; episodes->len <= EPISODES_NAMED && i < episodes->len; i++) {
		buf_puts(out, !i ? "" : i + 1 < episodes->len ? ", " : " and ");
		put_stretch(out, view, &episodes->at[i].start, &episodes->at[i].end,
			    i ? CLOCK_KIND_UNSET : shown_clock(view));
	}
	buf_putc(out, '.');
}

void finding_put_message(struct buf *out, const struct finding *finding, const struct view *view)
{
	static const char *const leads[] = {
		[BASIS_MEASURED] = " Measured cause: ",
		[BASIS_INFERRED] = " Inferred cause: ",
		[BASIS_UNKNOWN] = " Cause unknown: ",
	};

	if (finding->concern == CONCERN_OTHERS)
		buf_puts(out, "Not the workload's: ");
	buf_add(out, finding->evidence.at, finding->evidence.len);
	if (finding->is_burst)
		put_bursts(out, finding, view);
	buf_puts(out, leads[finding->basis]);
	buf_add(out, finding->cause.at, finding->cause.len);
	buf_fill(out, ' ', finding->remedy.advice.len > 0);
	buf_add(out, finding->remedy.advice.at, finding->remedy.advice.len);
	if (can_zoom_in(finding, view)) {
		buf_puts(out, " To zoom in: ");
		put_range_flags(out, view->account, &finding->start, &finding->end);
	}
}

void finding_copy(struct finding *copy, const struct finding *finding)
{
	vec_for_each(party, &finding->victims)
		*vec_add(&copy->victims) = *party;
	vec_for_each(party, &finding->culprits)
		*vec_add(&copy->culprits) = *party;
	cpuset_copy(&copy->cpus, &finding->cpus);
	cpuset_copy(&copy->barred, &finding->barred);
	buf_add(&copy->evidence, finding->evidence.at, finding->evidence.len);
	buf_add(&copy->cause, finding->cause.at, finding->cause.len);
	remedy_copy(&copy->remedy, &finding->remedy);
	copy->basis = finding->basis;
	copy->explains_waste = finding->explains_waste;
}

void finding_free(struct finding *finding)
{
	cpuset_free(&finding->cpus);
	cpuset_free(&finding->barred);
	buf_free(&finding->evidence);
	buf_free(&finding->cause);
	remedy_free(&finding->remedy);
	vec_free(&finding->episodes);
	vec_free(&finding->victims);
	vec_free(&finding->culprits);
	*finding = (struct finding){ 0 };
}

static int most_important_first(const void *left, const void *right)
{
	static const int places[] = { [CONCERN_UNKNOWN] = 1, [CONCERN_OTHERS] = 2 };
	const struct finding *a = left, *b = right;

	if (a->is_of_balancer != b->is_of_balancer)
		return COMPARE(a->is_of_balancer, b->is_of_balancer);
	if (a->concern != b->concern)
		return COMPARE(places[a->concern], places[b->concern]);
	if (a->stake_ns != b->stake_ns)
		return COMPARE(b->stake_ns, a->stake_ns);
	return a->code != b->code ? strcmp(a->code, b->code)
				  : COMPARE(cpuset_next(&a->cpus, 0), cpuset_next(&b->cpus, 0));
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
