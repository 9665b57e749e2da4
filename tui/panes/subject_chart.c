#include "tui/panes/subject_chart.h"

#include "report/format/value_text.h"
#include "report/waiting/waiting.h"
#include "tui/cause_bar.h"
#include "tui/time_axis.h"

#define CHART_X 13
#define WIDEST_BAR 8

struct segment_sum {
	struct subject_chart *chart;
	struct map numbers; /* of the subject's threads */
	double ns[NR_CAUSES];
};

static void add_thread(void *context, const struct thread *thread)
{
	struct segment_sum *sum = context;

	map_put(&sum->numbers, thread->number, 1);
	sum->chart->is_bound |= thread->bounds >> THREAD_WAIT_NS & 1;
	sum->chart->is_estimate |= thread->is_estimate;
}

static void add_part(void *context, const struct wait_part *part)
{
	struct segment_sum *sum = context;

	if (map_get(&sum->numbers, part->thread))
		sum->ns[part->cause] += part->ns;
}

static struct chart_point point_of(const struct view *view, struct segment_sum *sum,
				   const struct window *window)
{
	const double seconds = (double)MAX(window_cell(window, CELL_ELAPSED), 1) / NS_PER_SECOND;
	struct chart_point point = { 0 };

	memset(sum->ns, 0, sizeof(sum->ns));
	waiting_visit_thread_parts(view->account, window, add_part, sum);
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		point.waited_ns += sum->ns[cause] / seconds;
		if (sum->ns[cause] > sum->ns[point.main_cause])
			point.main_cause = cause;
	}
	return point;
}

/* A run's last segment can be very short, and then a little waiting is a high rate. */
static struct window window_of(const struct timeline *timeline, const struct account *account,
			       size_t segment)
{
	const struct window own = timeline_window(timeline, account, segment, segment);
	const bool is_short = window_cell(&own, CELL_ELAPSED) < account->info->interval_ns / 2;

	return is_short && segment && timeline->policy != TIMELINE_FORGET
		       ? timeline_window(timeline, account, segment - 1, segment)
		       : own;
}

void subject_chart_update(struct subject_chart *chart, const struct browser *browser,
			  const struct view *view)
{
	const struct timeline *timeline = browser_timeline(browser);
	const size_t segments = timeline_segments(timeline);
	struct selection selection = view_selection(view);
	struct segment_sum sum = { chart };
	struct window added;

	for (; chart->forgotten < timeline->forgotten && chart->points.len; chart->forgotten++)
		vec_remove(&chart->points, 0);
	chart->forgotten = timeline->forgotten;
	if (chart->points.len == segments)
		return;
	added = timeline_window(timeline, view->account, chart->points.len, segments - 1);
	selection.window = &added;
	chart->is_bound |= view->subject->is_bound;
	threads_visit(&selection, THREADS_ACTIVE, add_thread, &sum);
	for (size_t i = chart->points.len; i < segments; i++) {
		const struct window window = window_of(timeline, view->account, i);

		*vec_add(&chart->points) = point_of(view, &sum, &window);
	}
	map_free(&sum.numbers);
}

static struct chart_point worst_of(const struct subject_chart *chart, size_t first, size_t count)
{
	struct chart_point worst = { 0 };

	for (size_t i = first; i < MIN(first + count, chart->points.len); i++)
		worst = chart->points.at[i].waited_ns > worst.waited_ns ? chart->points.at[i]
									: worst;
	return worst;
}

static void draw_column(const struct canvas *canvas, int foot, int x, int height, double share,
			enum style style)
{
	const int eighths = step_of(share, height * EIGHTHS + 1);

	for (int line = 0; line < height && (!line || eighths > line * EIGHTHS); line++)
		draw_text(canvas, foot - line, x, eighths ? style : STYLE_DIM,
			  spark_glyph(canvas, (double)(eighths - line * EIGHTHS) / EIGHTHS));
}

int draw_subject_chart(struct browser *browser, struct subject_chart *chart,
		       const struct canvas *canvas, int height)
{
	const struct time_axis axis = time_axis_for(browser, canvas, CHART_X, WIDEST_BAR);
	const int first_y = canvas->top + AXIS_LINES, foot = first_y + height - 1;
	const struct chart_point highest = worst_of(chart, 0, chart->points.len);
	struct value scale = value_real(highest.waited_ns);

	scale.bound = chart->is_bound;
	scale.is_estimate = chart->is_estimate;
	chart->step = axis.step;
	draw_time_axis(browser,
		       &(struct canvas){ canvas->window, canvas->top, MIN(foot + 2, canvas->bottom),
					 canvas->width, canvas->ascii },
		       &axis);
	draw_text(canvas, first_y - 1, 1, STYLE_TITLE, "WAITED/s");
	draw_right(canvas, first_y, CHART_X - 1, STYLE_DIM,
		   value_text((struct unit){ UNIT_NS }, scale, PRECISION_SHORT).text);
	draw_right(canvas, foot + 1, CHART_X - 1, STYLE_DIM, "mostly");
	glossary_add(&browser->glossary, "mostly",
		     axis.step > 1
			     ? "the main cause in each bar, which is the worst of several "
			       "intervals. The number is the highest bar's."
			     : "the main cause in each bar. The number is the highest bar's.");
	for (size_t bucket = 0; bucket < axis.buckets; bucket++) {
		const struct chart_point point = worst_of(chart, bucket * axis.step, axis.step);

		for (int i = 0; i < axis.width; i++) {
			const int x = axis.x + (int)bucket * axis.width + i;

			draw_column(canvas, foot, x, height, point.waited_ns / highest.waited_ns,
				    STYLE_CAUSE + point.main_cause);
			if (point.waited_ns > 0)
				draw_cause(browser, canvas, foot + 1, x, point.main_cause, true);
		}
	}
	return AXIS_LINES + height + 1;
}
