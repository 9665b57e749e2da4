#include "parse/sample.h"

void sample_clear(struct sample *sample)
{
	sample->clocks = (struct clocks){ 0 };
	sample->is_first = sample->follows_damage = sample->is_checkpoint = false;
	sample->lacking_sources = 0;
	sample->file_bytes = 0;
	attachments_clear(&sample->sources);
}

void sample_swap(struct sample *a, struct sample *b)
{
	const struct sample held = *a;

	*a = *b;
	*b = held;
}

void sample_free(struct sample *sample)
{
	attachments_free(&sample->sources);
}
