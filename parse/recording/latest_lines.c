#include "parse/recording/latest_lines.h"

#include "parse/recording/limits.h"

/* What malloc() and the tables take for each line, roughly. */
#define OVERHEAD 80

void latest_lines_set(struct latest_lines *latest, uint64_t key, struct substr line)
{
	size_t place = map_get(&latest->place_by_key, key);

	if (line.len > USUAL_TEXT && latest->bytes > MAX_LATEST_BYTES / 2) {
		latest_lines_remove(latest, key);
		return;
	}
	if (!place) {
		place = latest->free_places.len ? latest->free_places.at[--latest->free_places.len]
						: latest->lines.len + 1;
		latest->bytes += place > latest->lines.len ? OVERHEAD : 0;
		vec_extend(&latest->lines, place);
		vec_extend(&latest->set_in, place);
		map_put(&latest->place_by_key, key, place);
	}
	latest->set_in.at[place - 1] = latest->sample_number;
	latest->bytes -= latest->lines.at[place - 1].cap;
	latest->lines.at[place - 1].len = 0;
	buf_add(&latest->lines.at[place - 1], line.at, line.len);
	latest->bytes += latest->lines.at[place - 1].cap;
}

void latest_lines_remove(struct latest_lines *latest, uint64_t key)
{
	const size_t place = map_get(&latest->place_by_key, key);

	if (!place)
		return;
	latest->bytes -= latest->lines.at[place - 1].cap;
	buf_free(&latest->lines.at[place - 1]);
	*vec_add(&latest->free_places) = place;
	map_remove(&latest->place_by_key, key);
}

void latest_lines_remove_earlier(struct latest_lines *latest, uint64_t key)
{
	const size_t place = map_get(&latest->place_by_key, key);

	if (place && latest->set_in.at[place - 1] != latest->sample_number)
		latest_lines_remove(latest, key);
}

void latest_lines_put(struct buf *out, const struct latest_lines *latest)
{
	vec_for_each(line, &latest->lines) {
		buf_add(out, line->at, line->len);
		buf_fill(out, '\n', line->len > 0);
	}
}

void latest_lines_free(struct latest_lines *latest)
{
	vec_for_each(line, &latest->lines)
		buf_free(line);
	vec_free(&latest->lines);
	vec_free(&latest->set_in);
	vec_free(&latest->free_places);
	map_free(&latest->place_by_key);
	latest->bytes = 0;
}
