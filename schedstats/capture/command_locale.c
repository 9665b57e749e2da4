#include "schedstats/capture/command_locale.h"

#include <langinfo.h>
#include <locale.h>

#include "lib/text.h"

/* What the words so far have done to one variable. */
struct variable_state {
	const char *name;
	struct substr value;
	bool in_env_options, unsets_next;
};

static void take_env_option(struct variable_state *state, struct substr word)
{
	const bool clears = substr_is(word, "-") || substr_is(word, "-i") ||
			    substr_is(word, "--ignore-environment");
	const bool unsets = substr_skip(&word, "--unset=") || substr_skip(&word, "--unset") ||
			    substr_skip(&word, "-u") || state->unsets_next;

	if (clears || (unsets && substr_is(word, state->name)))
		state->value.len = 0;
	state->unsets_next = unsets && !word.len;
}

static void take_word(struct variable_state *state, struct substr word)
{
	if (state->in_env_options && (word.at[0] == '-' || state->unsets_next)) {
		take_env_option(state, word);
		return;
	}
	state->in_env_options = substr_is(word, "env") || substr_ends(word, "/env");
	if (!substr_skip(&word, state->name) || !substr_skip(&word, "="))
		return;
	if (!substr_skip(&word, "'"))
		substr_skip(&word, "\"");
	state->value = (struct substr){ word.at, MIN(word.len, strcspn(word.at, "'\";")) };
}

/* `env` may follow taskset or the like. */
static struct substr value_for(char *const *command, const char *name, bool in_scripts)
{
	const char *own = getenv(name);
	struct variable_state state = { name, substr_of(own ? own : "") };

	list_for_each(argument, command)
		for (struct substr rest = substr_of(argument), word;
		     (word = substr_word(&rest)).len;)
			if (in_scripts || !strchr(argument, ' '))
				take_word(&state, word);
	return state.value;
}

/* A program whose locale is not installed stays in "C". */
char *decimal_mark_of(char *const *command, bool in_scripts)
{
	static const char *const variables[] = { "LC_ALL", "LC_NUMERIC", "LANG" };
	struct substr value = { "", 0 };
	AUTO_FREE char *name = NULL;
	char *mark;

	array_for_each(variable, variables)
		value = value.len ? value : value_for(command, *variable, in_scripts);
	name = substr_dup(value);
	/* glibc's newlocale() would leak on each call while LOCPATH is set. */
	if (*name)
		setlocale(LC_NUMERIC, name);
	mark = xstrdup(nl_langinfo(RADIXCHAR));
	setlocale(LC_NUMERIC, "C");
	return mark;
}
