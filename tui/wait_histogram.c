#include "tui/wait_histogram.h"

#include "lib/human.h"

#define LABEL_END 9

const struct term histogram_term = {
	"the histogram", "how many waits were shorter than each time, and no shorter than the one "
			 "above. Unlike WAITS, it has those that were still open at the end."
};

int draw_histogram(const struct canvas *canvas, int y, int x, int most_lines,
		   const struct histogram *histogram, bool is_bound)
{
	uint64_t counts[NR_BUCKETS] = { 0 }, most = 0;
	uint32_t step = 1 << BUCKET_BITS, first, last;
	int count_end;

	if (!histogram->len)
		return 0;
	while (vec_last(histogram)->bucket / step - histogram->at[0].bucket / step >=
	       (uint32_t)MAX(most_lines, 1))
		step += 1 << BUCKET_BITS;
	first = histogram->at[0].bucket / step;
	last = vec_last(histogram)->bucket / step;
	vec_for_each(entry, histogram) {
		counts[entry->bucket / step] += entry->count;
		most = MAX(most, counts[entry->bucket / step]);
	}
	count_end = x + LABEL_END + 2 + 2 * is_bound + width_of(human_count(most).text);
	for (uint32_t i = first; i <= last; i++, y++) {
		AUTO_FREE char *label = xasprintf(
			"<%s",
			human_time((double)bucket_start(MIN((i + 1) * step, NR_BUCKETS))).text);
		AUTO_FREE char *count =
			xasprintf("%s%s", is_bound ? ">=" : "", human_count(counts[i]).text);

		draw_right(canvas, y, x + LABEL_END, STYLE_PLAIN, label);
		draw_right(canvas, y, count_end, counts[i] ? STYLE_PLAIN : STYLE_DIM, count);
		draw_bar(canvas, y, count_end + 1, canvas->width - count_end - 2, STYLE_QUEUE,
			 (double)counts[i] / (double)most);
	}
	return (int)(last - first + 1);
}
