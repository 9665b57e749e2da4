#include "schedstats/bench_settings.h"

#include "schedstats/output.h"

/* With `is_trial`, it skips a level that only --setup may bring about. */
static int write_column(struct bench_settings *settings, bool is_trial, struct error *err)
{
	const struct axis *columns = settings->columns;
	struct error unheard;
	int status = 0;

	/* One setting can limit another, so the order that they were given in may not work at once.
	 */
	for (int pass = 0; pass < 2; pass++) {
		status = 0;
		vec_for_each(variable, &columns->variables) {
			const size_t index = (size_t)variable->tunable;

			if (variable->tunable != NOT_A_TUNABLE &&
			    (!is_trial || tunables_has_files(&settings->tunables, index, &unheard)))
				status |= tunables_set(
					&settings->tunables, index,
					axis_value(columns, settings->column, variable),
					status ? &unheard : err);
		}
	}
	return status;
}

static int check_column(const struct bench_settings *settings, struct error *err)
{
	const struct axis *columns = settings->columns;

	vec_for_each(variable, &columns->variables)
		if (variable->tunable != NOT_A_TUNABLE &&
		    tunables_check(&settings->tunables, (size_t)variable->tunable,
				   axis_value(columns, settings->column, variable), err) < 0)
			return -1;
	return 0;
}

void bench_settings_check(void *context, struct notes *notes)
{
	struct bench_settings *settings = context;

	if (check_column(settings, &settings->lost) < 0 && notes)
		notes_add(notes, SETTING_CHANGED_NOTE, NULL,
			  "A setting changed during the run, so the run counts as failed: %s.",
			  settings->lost.text);
}

/* Only without --setup, which could bring a level about, or use a variable. */
static int check_variables(const struct bench_settings *settings, const struct options *options,
			   struct error *err)
{
	vec_for_each(variable, &settings->columns->variables) {
		if (variable->tunable != NOT_A_TUNABLE &&
		    !tunables_has_files(&settings->tunables, (size_t)variable->tunable, err))
			return -1;
		if (variable->tunable == NOT_A_TUNABLE && !options->quiet)
			complain("%s is no setting of the kernel here, so it only fills in {%s}",
				 variable->name, variable->name);
	}
	return 0;
}

int bench_settings_try(struct bench_settings *settings, const struct options *options)
{
	struct error err;

	if (tunables_hold(&settings->tunables, &err) < 0)
		return fail(EXIT_FAILED, &err);
	if (tunables_check_distinct(&settings->tunables, &err) < 0)
		return fail(EXIT_USAGE, &err);
	if (!options->setup && check_variables(settings, options, &err) < 0)
		return fail(EXIT_USAGE, &err);
	for (settings->column = 0; settings->column < settings->columns->len; settings->column++)
		if (write_column(settings, true, &err) < 0)
			return fail(EXIT_FAILED, &err);
	/* After --setup, a name may mean other files, and these would keep the last value tried. */
	return tunables_start_over(&settings->tunables, &err) < 0 ? fail(EXIT_FAILED, &err)
								  : EXIT_OK;
}

int bench_settings_write(struct bench_settings *settings, uint32_t column, struct error *err)
{
	settings->column = column;
	settings->lost.text[0] = '\0';
	return write_column(settings, false, err) < 0 ? -1 : check_column(settings, err);
}
