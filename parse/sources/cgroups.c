#include "parse/sources/cgroups.h"

#include <inttypes.h>

#include "parse/cgroup_path.h"

/* In the order of enum cgroup_flag. */
static const char flag_letters[] = "np1ic";

/* So many counters start a line. The other ends it, if the cgroup has it. */
#define LEADING_FIELDS CGROUP_LOCAL_THROTTLED_NS

static void clear_readings(void *data)
{
	struct cgroup_readings *readings = data;

	readings->len = 0;
	readings->behind = false;
}

static void free_readings(void *readings)
{
	vec_free((struct cgroup_readings *)readings);
}

static void free_dirs(void *data)
{
	struct cgroup_dirs *dirs = data;

	free(dirs->cpu);
	free(dirs->cpuset);
}

static const struct attachment_type in_run = ATTACHMENT_TYPE(struct cgroup_dirs, NULL, free_dirs);
static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct cgroup_readings, clear_readings, free_readings);

const struct cgroup_dirs *run_cgroup_dirs(const struct run_info *info)
{
	return attachments_peek(&info->sources, &in_run);
}

static char *copy_dir(const char *dir)
{
	return dir ? xasprintf("/%s", dir + (*dir == '/')) : NULL;
}

void run_set_cgroup_dirs(struct run_info *info, const char *cpu, const char *cpuset)
{
	struct cgroup_dirs *dirs = attachments_get(&info->sources, &in_run);

	free_dirs(dirs);
	*dirs = (struct cgroup_dirs){ copy_dir(cpu), copy_dir(cpuset) };
}

const struct cgroup_readings *sample_cgroups(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

void sample_set_cgroups_behind(struct sample *sample)
{
	((struct cgroup_readings *)attachments_get(&sample->sources, &in_sample))->behind = true;
}

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	if (streq(type, "run"))
		run_set_cgroup_dirs(in->info, meta_string(line, "cpu_mount"),
				    meta_string(line, "cpuset_mount"));
	if (streq(type, "sample") && meta_flag(line, "cgroups_behind"))
		sample_set_cgroups_behind(in->sample);
}

static void add_run_keys(const struct run_info *info, struct meta *line)
{
	meta_add_string(line, "cpu_mount", run_cgroup_dirs(info)->cpu);
	meta_add_string(line, "cpuset_mount", run_cgroup_dirs(info)->cpuset);
}

static void add_sample_keys(const struct sample *sample, struct meta *line)
{
	meta_add_flag(line, "cgroups_behind", sample_cgroups(sample)->behind);
}

static bool take_value(struct substr *words, uint64_t *value)
{
	const struct substr word = substr_word(words);

	*value = CGROUP_ABSENT;
	return substr_is(word, "-") || substr_to_u64(word, value);
}

static bool take_values(struct substr *words, struct cgroup_reading *cgroup)
{
	struct substr flags;

	for (size_t i = 0; i < LEADING_FIELDS; i++)
		if (!take_value(words, &cgroup->values[i]))
			return false;
	if (!take_value(words, &cgroup->quota_us) || !take_value(words, &cgroup->period_us) ||
	    !take_value(words, &cgroup->weight))
		return false;
	flags = substr_word(words);
	for (size_t i = 0; flag_letters[i]; i++)
		cgroup->flags |= memchr(flags.at, flag_letters[i], flags.len) ? 1U << i : 0;
	return flags.len;
}

/* Releases before 0.3.0 read the cgroups at any time from the run's id to its first sample. */
static uint64_t time_before_run(const struct source_input *in)
{
	uint64_t ns;

	if (!in->info->is_before_0_3 || !in->info->id || !in->sample->is_first)
		return 0;
	ns = minus_or_zero(in->sample->clocks.ns[CLOCK_KIND_MONOTONIC], in->info->id);
	return ns > CGROUP_SKEW_NS ? ns : 0;
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct cgroup_readings *readings = attachments_get(&in->sample->sources, &in_sample);
	struct substr words = substr_cut(&line, '\t'), allowed;
	struct cgroup_reading cgroup = { .gone = substr_is(words, "gone") };

	if (!substr_starts(line, "/") || line.len > MAX_RECORDED_PATH ||
	    (!cgroup.gone && !take_values(&words, &cgroup)))
		return error_set(err, "not a reading of a cgroup");
	if (readings->len == (size_t)2 * MAX_MEMBERS) /* one can be gone, and made again */
		return line_over_limit(err, MAX_MEMBERS, "cgroups");
	allowed = substr_word(&words);
	if (!cgroup.gone && !substr_is(allowed, "-")) {
		cgroup.allowed = span_from_list(in->spans, allowed, err);
		if (!cgroup.allowed)
			return -1;
	}
	substr_to_u64(substr_word(&words), &cgroup.outside_ns);
	take_value(&words, &cgroup.values[CGROUP_LOCAL_THROTTLED_NS]);
	cgroup.early_ns = time_before_run(in);
	cgroup.path = span_text(in->spans, line, err);
	if (!cgroup.path)
		return LINE_HAS_NO_ROOM;
	*vec_add(readings) = cgroup;
	return 0;
}

static void put_value(struct buf *out, uint64_t value)
{
	if (value == CGROUP_ABSENT)
		buf_putc(out, '-');
	else
		buf_put_u64(out, value);
	buf_putc(out, ' ');
}

static void put_values(struct buf *out, const struct cgroup_reading *cgroup,
		       const struct cpuset *allowed)
{
	const uint64_t local_ns = cgroup->values[CGROUP_LOCAL_THROTTLED_NS];

	for (size_t i = 0; i < LEADING_FIELDS; i++)
		put_value(out, cgroup->values[i]);
	put_value(out, cgroup->quota_us);
	put_value(out, cgroup->period_us);
	put_value(out, cgroup->weight);
	for (size_t i = 0; flag_letters[i]; i++)
		buf_fill(out, flag_letters[i], cgroup->flags >> i & 1);
	buf_puts(out, cgroup->flags ? " " : "- ");
	cpuset_put_list(out, allowed);
	buf_fill(out, '-', cpuset_empty(allowed));
	if (cgroup->outside_ns || local_ns != CGROUP_ABSENT)
		buf_printf(out, " %" PRIu64, cgroup->outside_ns);
	if (local_ns != CGROUP_ABSENT)
		buf_printf(out, " %" PRIu64, local_ns);
}

void cgroup_reading_put(struct buf *out, const struct cgroup_reading *cgroup,
			const struct cpuset *allowed)
{
	if (cgroup->gone)
		buf_puts(out, "gone");
	else
		put_values(out, cgroup, allowed);
	buf_putc(out, '\t');
	cgroup_put_recorded(out, cgroup->path);
	buf_putc(out, '\n');
}

static void keep_line(struct latest_lines *latest, struct substr line)
{
	struct substr path = line;
	const bool is_gone = substr_is(substr_cut(&path, '\t'), "gone");
	const uint64_t key = hash_bytes(HASH_START, path.at, path.len);

	if (is_gone)
		latest_lines_remove(latest, key);
	else
		latest_lines_set(latest, key, line);
}

const struct source_parser cgroups_parser = {
	.name = "cgroups",
	.read_keys = read_keys,
	.read_line = read_line,
	.keep_line = keep_line,
	.add_run_keys = add_run_keys,
	.add_sample_keys = add_sample_keys,
};
