#include "schedstats/capture/scorer.h"

#include "schedstats/capture/command_locale.h"

int scorer_add(struct scorer *scorer, const char *definition, struct error *err)
{
	struct score_rule rule;

	if (scorer->rules.len == MAX_SCORES)
		return error_set(err, "there can be at most %d scores", MAX_SCORES);
	if (score_rule_compile(&rule, definition, err) < 0)
		return -1;
	*vec_add(&scorer->rules) = rule;
	vec_for_each(other, &scorer->rules)
		if (other != vec_last(&scorer->rules) && streq(other->name, rule.name))
			return error_set(err, "--score %s is given twice", rule.name);
	return 0;
}

void scorer_list(const struct scorer *scorer, struct scores *scores)
{
	vec_for_each(rule, &scorer->rules)
		*vec_add(scores) = (struct score){ xstrdup(rule->name), xstrdup(rule->text) };
}

int scorer_begin_run(struct scorer *scorer, int *streams, struct error *err)
{
	if (scorer->rules.len && relay_start(&scorer->relay, streams, err) < 0)
		return error_wrap(err, "--score");
	return 0;
}

static int check_unit(struct score_unit *first, struct score *score, struct error *err)
{
	if (!first->knows_word_beside)
		*first = score->unit;
	score->found = score_units_agree(first, &score->unit);
	if (score->found)
		return 0;
	return error_set(
		err,
		"it has %s%s, where an earlier run had %s. Put a unit of time or an SI "
		"prefix within the ( ), as ([0-9.]+ ?[KMG]?)bits does, and it is converted",
		*score->unit.word_beside ? "the unit " : "", score_unit_name(&score->unit),
		score_unit_name(first));
}

/* Where the two marks differ, a number counts if only one of them can read it, or both agree. */
static int read_score(const struct score_rule *rule, struct substr output, char *const *marks,
		      struct score *score, struct error *err)
{
	struct score other = *score;
	struct error unheard;
	const int status = score_rule_read(rule, output, marks[0], score, err);

	if (streq(marks[0], marks[1]) ||
	    score_rule_read(rule, output, marks[1], &other, &unheard) < 0)
		return status;
	if (status < 0 || score->value == other.value) {
		*score = other;
		return 0;
	}
	score->found = false;
	return error_set(err,
			 "it is %g or %g, as the command's script sets another locale, perhaps for "
			 "a part of it. Set LC_ALL for all of it, with env",
			 score->value, other.value);
}

static int take_score(struct scorer *scorer, size_t index, const struct relayed *relayed,
		      char *const *marks, struct score *score, struct error *err)
{
	const struct score_rule *rule = &scorer->rules.at[index];

	if (read_score(rule, relayed->output, marks, score, err) < 0)
		return -1;
	if (score->found)
		return check_unit(&scorer->units[index], score, err);
	if (relayed->why_cut.text[0])
		return error_set(err, "not all of the output could be searched: %s",
				 relayed->why_cut.text);
	return error_set(err, "no line of the output matched '%s'", rule->text);
}

int scorer_take(struct scorer *scorer, char *const *command, struct scores *scores, int signals,
		struct error *err)
{
	char *marks[2];
	struct relayed relayed;
	int status = 0;

	if (!scorer->rules.len)
		return 0;
	if (relay_take(&scorer->relay, signals, &relayed, err) < 0)
		return error_wrap(err, "--score");
	marks[0] = decimal_mark_of(command, true);
	marks[1] = decimal_mark_of(command, false);
	for (size_t i = scorer->rules.len; i--;)
		if (take_score(scorer, i, &relayed, marks, &scores->at[i], err) < 0)
			status = error_wrap(err, "--score %s", scorer->rules.at[i].name);
	array_for_each(mark, marks)
		free(*mark);
	return status;
}

void scorer_end_run(struct scorer *scorer)
{
	relay_close(&scorer->relay);
}

void scorer_free(struct scorer *scorer)
{
	vec_for_each(rule, &scorer->rules)
		score_rule_free(rule);
	vec_free(&scorer->rules);
}
