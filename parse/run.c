#include "parse/run.h"

#include "lib/shell.h"

#include <math.h>

const char *const clock_kind_names[NR_CLOCK_KINDS] = {
	[CLOCK_KIND_UNSET] = "",
	[CLOCK_KIND_WALL] = "wall",
	[CLOCK_KIND_MONOTONIC] = "monotonic",
	[CLOCK_KIND_BOOTTIME] = "boottime",
};

enum clock_kind clock_kind_of(const char *name)
{
	for (enum clock_kind kind = CLOCK_KIND_WALL; kind < NR_CLOCK_KINDS; kind++)
		if (streq(name, clock_kind_names[kind]))
			return kind;
	return CLOCK_KIND_UNSET;
}

void notes_add(struct notes *notes, const char *code, const struct cpuset *cpus, const char *format,
	       ...)
{
	struct note *note = vec_add(notes);
	struct buf message = { 0 };
	va_list args;

	if (cpus) {
		cpuset_copy(&note->cpus, cpus);
		cpuset_put_phrase(&message, cpus);
		buf_putc(&message, ' ');
	}
	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	note->code = xstrdup(code);
	note->message = buf_take(&message);
}

bool notes_have(const struct notes *notes, const char *code)
{
	vec_for_each(note, notes)
		if (streq(note->code, code))
			return true;
	return false;
}

void notes_copy(struct notes *notes, const struct note *note)
{
	notes_add(notes, note->code, NULL, "%s", note->message);
	cpuset_copy(&vec_last(notes)->cpus, &note->cpus);
}

void notes_copy_labelled(struct notes *notes, const char *label, const struct note *note)
{
	notes_add(notes, note->code, NULL, "%s%s%s", label, *label ? ": " : "", note->message);
	cpuset_copy(&vec_last(notes)->cpus, &note->cpus);
}

void notes_free(struct notes *notes)
{
	vec_for_each(note, notes) {
		free(note->code);
		free(note->message);
		cpuset_free(&note->cpus);
	}
	vec_free(notes);
}

bool score_units_agree(const struct score_unit *one, const struct score_unit *other)
{
	if (one->is_seconds || other->is_seconds)
		return streq(score_unit_name(one), score_unit_name(other));
	return !one->knows_word_beside || !other->knows_word_beside ||
	       streq(one->word_beside, other->word_beside);
}

const char *score_unit_name(const struct score_unit *unit)
{
	if (unit->is_seconds)
		return "s";
	return *unit->word_beside ? unit->word_beside : "no unit";
}

double run_score(const struct run_info *info, const struct score *score)
{
	return score->found && run_is_whole(info) ? score->value : NAN;
}

void run_info_add_setting(struct run_info *info, const char *name, const char *value)
{
	*vec_add(&info->settings) = (struct setting){ xstrdup(name), xstrdup(value) };
}

void run_info_put_command(struct buf *out, const struct run_info *info)
{
	vec_for_each(word, &info->command) {
		if (word != info->command.at)
			buf_putc(out, ' ');
		shell_put_word(out, *word);
	}
	if (!info->command.len && info->pid)
		buf_printf(out, "process %u", info->pid);
}

const char *run_info_setting(const struct run_info *info, const char *name)
{
	vec_for_each(setting, &info->settings)
		if (streq(setting->name, name))
			return setting->value;
	return NULL;
}

const struct score *run_info_missing_score(const struct run_info *info)
{
	vec_for_each(score, &info->scores)
		if (!score->found)
			return score;
	return NULL;
}

void run_info_copy_cell(struct run_info *info, const struct bench_cell *cell)
{
	if (cell->column && !info->cell.column)
		info->cell = (struct bench_cell){ xstrdup(cell->row),
						  xstrdup(cell->column),
						  cell->row_place,
						  cell->column_place,
						  xstrdup(cell->command),
						  cell->setup ? xstrdup(cell->setup) : NULL,
						  cell->batch,
						  cell->has_plain_values };
}

bool bench_cells_agree(const struct bench_cell *one, const struct bench_cell *other)
{
	if (!one->column || !other->column)
		return one->column == other->column;
	return streq(one->row, other->row) && streq(one->column, other->column) &&
	       streq(one->command, other->command);
}

void bench_cell_put_label(struct buf *out, const struct bench_cell *cell)
{
	if (cell->column)
		buf_printf(out, "%s%s%s", cell->row, *cell->row && *cell->column ? " " : "",
			   cell->column);
}

uint32_t kernel_version(const char *release)
{
	struct substr rest = substr_of(release ? release : "");
	uint64_t major, minor;

	if (!substr_to_u64(substr_cut(&rest, '.'), &major) ||
	    !substr_to_u64((struct substr){ rest.at, rest.len ? strspn(rest.at, "0123456789") : 0 },
			   &minor))
		return 0;
	return (uint32_t)KERNEL_VERSION(MIN(major, 999), MIN(minor, 999));
}

void run_info_free(struct run_info *info)
{
	vec_for_each(word, &info->command)
		free(*word);
	vec_for_each(setting, &info->settings) {
		free(setting->name);
		free(setting->value);
	}
	vec_for_each(score, &info->scores) {
		free(score->name);
		free(score->pattern);
	}
	vec_free(&info->scores);
	free(info->cell.row);
	free(info->cell.column);
	free(info->cell.command);
	free(info->cell.setup);
	vec_free(&info->command);
	vec_free(&info->settings);
	attachments_free(&info->sources);
	notes_free(&info->notes);
	free(info->label);
	free(info->hostname);
	free(info->arch);
	free(info->kernel);
	free(info->kernel_build);
	free(info->cmdline);
	free(info->boot_id);
	*info = (struct run_info){ 0 };
}
