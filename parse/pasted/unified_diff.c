#include "parse/pasted/unified_diff.h"

#include "parse/pasted/tidy.h"

static bool is_hunk_header(struct substr line)
{
	return substr_starts(line, "@@ -");
}

/* Takes the sign off the line. Gives ' ' for a line that both sides have. */
static char take_sign(struct substr *line)
{
	if (substr_skip(line, "-"))
		return '-';
	return substr_skip(line, "+") ? '+' : ' ';
}

bool unified_diff_starts(struct substr line)
{
	return is_hunk_header(line) ||
	       (take_sign(&line) == '-' &&
		(tidy_kind(line) == LINE_VERSION || tidy_kind(line) == LINE_TIMESTAMP));
}

bool unified_diff_ends(const struct unified_diff *diff, struct substr line)
{
	const bool is_header = is_hunk_header(line);
	const char sign = take_sign(&line);

	if (is_header)
		return false;
	return tidy_kind(line) == LINE_PROSE ||
	       (sign == ' ' && tidy_kind(line) == LINE_VERSION && diff->has_context);
}

struct substr unified_diff_take(struct unified_diff *diff, struct substr line, uint64_t number)
{
	char sign = take_sign(&line);

	/* A hunk after the first follows lines that are the same on both sides, and left out. */
	if (is_hunk_header(line))
		line = substr_of(diff->has_context ? "..." : "");
	else if (sign == ' ' && tidy_kind(line) == LINE_NUMBERS)
		sign = diff->sign;
	diff->open = true;
	diff->sign = sign;
	diff->has_context |= line.len > 0;
	if (sign != '-' && line.len)
		*vec_add(&diff->added) = (struct diff_line){ number, substr_dup(line) };
	return sign == '+' ? substr_of("") : line;
}

void unified_diff_free(struct unified_diff *diff)
{
	vec_for_each(line, &diff->added)
		free(line->text);
	vec_free(&diff->added);
	*diff = (struct unified_diff){ 0 };
}
