#include "schedstats/capture/cgroup_files.h"

#include "lib/clock.h"

static const char *read_file(struct cgroup_files *files, const char *mount, const char *path,
			     const char *file)
{
	return mount ? sysroot_read(files->root, &files->text, "%s%s/%s", mount, path, file) : NULL;
}

static uint64_t leading_number(const char *text)
{
	return text && is_digit(text[0]) ? strtoull(text, NULL, 10) : CGROUP_ABSENT;
}

/* Gives the number that follows `key`, which must start a word. */
static uint64_t number_after(const char *text, const char *key, uint64_t scale)
{
	const char *at = text;

	while (at && (at = strstr(at, key)) && at != text && at[-1] != '\n' && at[-1] != ' ')
		at++;
	return at && is_digit(at[strlen(key)]) ? strtoull(at + strlen(key), NULL, 10) * scale
					       : CGROUP_ABSENT;
}

void cgroup_read_counters(struct cgroup_files *files, const char *path, bool only_unit,
			  uint64_t *values)
{
	const struct cgroup_mounts *mounts = &files->mounts;
	const char *mount = only_unit ? mounts->units : mounts->cpu;
	const char *stat = read_file(files, mount, path, "cpu.stat");

	values[CGROUP_PERIODS] = number_after(stat, "nr_periods ", 1);
	values[CGROUP_NR_THROTTLED] = number_after(stat, "nr_throttled ", 1);
	if (mounts->is_v1 && !(only_unit && mounts->units_are_v2)) {
		values[CGROUP_THROTTLED_NS] = number_after(stat, "throttled_time ", 1);
		values[CGROUP_LOCAL_THROTTLED_NS] = number_after(
			read_file(files, mount, path, "cpu.stat.local"), "throttled_time ", 1);
		values[CGROUP_USAGE_NS] =
			leading_number(read_file(files, mounts->cpuacct, path, "cpuacct.usage"));
		values[CGROUP_PRESSURE_NS] = CGROUP_ABSENT;
		return;
	}
	values[CGROUP_THROTTLED_NS] = number_after(stat, "throttled_usec ", NS_PER_US);
	values[CGROUP_USAGE_NS] = number_after(stat, "usage_usec ", NS_PER_US);
	values[CGROUP_LOCAL_THROTTLED_NS] = number_after(
		read_file(files, mount, path, "cpu.stat.local"), "throttled_usec ", NS_PER_US);
	/* The first line is "some". */
	values[CGROUP_PRESSURE_NS] =
		number_after(read_file(files, mount, path, "cpu.pressure"), "total=", NS_PER_US);
}

void cgroup_read_settings(struct cgroup_files *files, const struct cpuset *online,
			  struct cgroup_reading *reading, struct cpuset *allowed)
{
	const struct cgroup_mounts *mounts = &files->mounts;
	const char *path = reading->path;
	const char *text =
		read_file(files, mounts->cpu, path, mounts->is_v1 ? "cpu.cfs_quota_us" : "cpu.max");
	struct error ignored;

	reading->quota_us = leading_number(text);
	reading->period_us = CGROUP_ABSENT;
	if (reading->quota_us != CGROUP_ABSENT && mounts->is_v1)
		reading->period_us =
			leading_number(read_file(files, mounts->cpu, path, "cpu.cfs_period_us"));
	else if (reading->quota_us != CGROUP_ABSENT && strchr(text, ' '))
		reading->period_us = leading_number(strchr(text, ' ') + 1);
	reading->weight =
		text ? leading_number(read_file(files, mounts->cpu, path,
						mounts->is_v1 ? "cpu.shares" : "cpu.weight"))
		     : CGROUP_ABSENT;

	text = read_file(files, mounts->cpuset, path,
			 mounts->is_v1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective");
	if (!text || cpuset_parse_list(allowed, substr_of(text), &ignored) < 0)
		cpuset_clear(allowed);
	text = text && !mounts->is_v1
		       ? read_file(files, mounts->cpuset, path, "cpuset.cpus.partition")
		       : NULL;
	reading->flags &= ~(CGROUP_IS_PARTITION | CGROUP_IS_IDLE | CGROUP_SETS_CPUS);
	if (text && (streq(text, "root") || streq(text, "isolated")))
		reading->flags |= CGROUP_IS_PARTITION;
	if (!cpuset_empty(allowed) && !cpuset_equal(allowed, online) &&
	    leading_number(read_file(files, mounts->cpuset, path, "cpuset.cpus")) != CGROUP_ABSENT)
		reading->flags |= CGROUP_SETS_CPUS;
	if (reading->weight != CGROUP_ABSENT &&
	    leading_number(read_file(files, mounts->cpu, path, "cpu.idle")) == 1)
		reading->flags |= CGROUP_IS_IDLE;
}
