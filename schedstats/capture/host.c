#include "schedstats/capture/host.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/cpu_values.h"
#include "schedstats/capture/clocks.h"

#define LONGEST_SETTING 400

static char *read_copy(const struct sysroot *root, const char *path, const char *fallback)
{
	AUTO_BUF struct buf text = { 0 };
	const char *value = sysroot_read(root, &text, "%s", path);

	value = value ? value : fallback;
	return value ? xstrdup(value) : NULL;
}

void host_identify(const struct sysroot *root, struct run_info *info)
{
	struct utsname names;
	const bool named = sysroot_is_live(root) && uname(&names) == 0;

	info->hostname = read_copy(root, "proc/sys/kernel/hostname", named ? names.nodename : NULL);
	info->kernel = read_copy(root, "proc/sys/kernel/osrelease", named ? names.release : NULL);
	info->kernel_build =
		read_copy(root, "proc/sys/kernel/version", named ? names.version : NULL);
	info->arch = read_copy(root, "proc/sys/kernel/arch", named ? names.machine : NULL);
	info->cmdline = read_copy(root, "proc/cmdline", NULL);
	info->boot_id = read_copy(root, "proc/sys/kernel/random/boot_id", NULL);
	info->hz = kernel_hz();
	info->user_hz = (uint32_t)sysconf(_SC_CLK_TCK);
}

static void add_file(const struct sysroot *root, struct run_info *info, const char *prefix,
		     const char *dir, const char *file)
{
	AUTO_BUF struct buf text = { 0 };
	AUTO_FREE char *name = xasprintf("%s%s", prefix, file);
	const char *value = sysroot_read(root, &text, "%s/%s", dir, file);

	if (value && text.len <= LONGEST_SETTING)
		run_info_add_setting(info, name, value);
}

/* One setting each, so that a diff shows only those that changed. */
static void add_features(const struct sysroot *root, struct run_info *info)
{
	AUTO_BUF struct buf text = { 0 };
	struct substr rest;

	if (!sysroot_read(root, &text, "%s", sysroot_features_file(root)))
		return;
	rest = substr_of_buf(&text);
	for (struct substr word; (word = substr_word(&rest)).len;) {
		struct substr bare = word;
		AUTO_FREE char *name = NULL;

		substr_skip(&bare, "NO_");
		name = xasprintf("sched/features/%.*s", SUBSTR_ARG(bare));
		run_info_add_setting(info, name, bare.len == word.len ? "on" : "off");
	}
}

static bool is_cpu_name(const char *name)
{
	struct substr number = substr_of(name);

	return substr_skip(&number, "cpu") && substr_all_digits(number);
}

/* One setting for all CPUs. */
static void add_per_cpu_file(const struct sysroot *root, struct run_info *info, const char *dir,
			     const struct names *cpus, const char *file)
{
	AUTO_FREE char *name = xasprintf("sched/%s/%s", dir, file);
	AUTO_BUF struct buf text = { 0 }, all = { 0 };
	struct cpu_values values = { 0 };

	vec_for_each(cpu, cpus) {
		const char *value =
			sysroot_read(root, &text, SCHED_DEBUG_DIR "/%s/%s/%s", dir, *cpu, file);
		const unsigned long number = strtoul(*cpu + strlen("cpu"), NULL, 10);

		if (value && number < MAX_CPUS)
			cpuset_add(cpu_values_find(&values, value), (uint32_t)number);
	}
	cpu_values_put(&all, &values);
	if (all.len)
		run_info_add_setting(info, name, buf_str(&all));
	cpu_values_free(&values);
}

/* Such as numa_balancing, which holds files, and fair_server, which holds a directory for each CPU.
 */
static bool add_subdirectory(const struct sysroot *root, struct run_info *info, const char *name)
{
	AUTO_FREE char *dir = xasprintf(SCHED_DEBUG_DIR "/%s", name),
		       *prefix = xasprintf("sched/%s/", name);
	AUTO_NAMES struct names entries = { 0 }, cpus = { 0 }, files = { 0 };

	if (!sysroot_list(root, &entries, "%s", dir))
		return false;
	vec_for_each(entry, &entries) {
		if (is_cpu_name(*entry))
			*vec_add(&cpus) = xstrdup(*entry);
		else
			add_file(root, info, prefix, dir, *entry);
	}
	if (cpus.len)
		sysroot_list(root, &files, "%s/%s", dir, cpus.at[0]);
	vec_for_each(file, &files)
		add_per_cpu_file(root, info, name, &cpus, *file);
	return true;
}

static void add_tunables(const struct sysroot *root, struct run_info *info)
{
	/* Reading "debug" walks every task, and the rest are no tunables or have their own code. */
	static const char *const skipped[] = { "debug", "features", "verbose", "domains" };
	AUTO_NAMES struct names files = { 0 }, sysctls = { 0 };

	sysroot_list(root, &files, SCHED_DEBUG_DIR);
	vec_for_each(file, &files) {
		bool wanted = true;

		array_for_each(skip, skipped)
			wanted &= !streq(*file, *skip);
		if (wanted && !add_subdirectory(root, info, *file))
			add_file(root, info, "sched/", SCHED_DEBUG_DIR, *file);
	}
	sysroot_list(root, &sysctls, "proc/sys/kernel");
	vec_for_each(file, &sysctls)
		if ((substr_starts(substr_of(*file), "sched_") &&
		     !streq(*file, "sched_schedstats")) ||
		    streq(*file, "numa_balancing"))
			add_file(root, info, "kernel.", "proc/sys/kernel", *file);
}

/* Each governor in use, once. */
static void add_governors(const struct sysroot *root, struct run_info *info)
{
	AUTO_NAMES struct names entries = { 0 };
	AUTO_BUF struct buf text = { 0 }, all = { 0 };
	const char *below = "";

	if (!sysroot_list(root, &entries, CPU_DIR "/cpufreq") &&
	    sysroot_list(root, &entries, CPU_DIR))
		below = "/cpufreq";
	vec_for_each(entry, &entries) {
		const char *governor = sysroot_read(root, &text, CPU_DIR "/%s%s%s/scaling_governor",
						    *below ? "" : "cpufreq/", *entry, below);

		if (governor && !strstr(buf_str(&all), governor))
			buf_printf(&all, "%s%s", all.len ? ", " : "", governor);
	}
	if (all.len)
		run_info_add_setting(info, "governor", buf_str(&all));
}

/* Ours, which the command inherits. */
static void add_affinity(const struct sysroot *root, struct run_info *info)
{
	const size_t size = CPU_ALLOC_SIZE(MAX_CPUS);
	AUTO_FREE cpu_set_t *mask = xcalloc(1, size);
	AUTO_CPUSET struct cpuset online = { 0 }, allowed = { 0 };
	AUTO_BUF struct buf list = { 0 };

	if (!sysroot_is_live(root) || sched_getaffinity(0, size, mask) < 0 ||
	    !sysroot_cpus(root, &online, CPU_DIR "/online"))
		return;
	cpuset_for_each(cpu, &online)
		if (CPU_ISSET_S(cpu, size, mask))
			cpuset_add(&allowed, cpu);
	cpuset_put_list(&list, &allowed);
	run_info_add_setting(info, "affinity",
			     cpuset_subset(&online, &allowed) ? "all" : buf_str(&list));
}

void host_read_settings(const struct sysroot *root, struct run_info *info)
{
	add_features(root, info);
	add_tunables(root, info);
	add_governors(root, info);
	add_affinity(root, info);
	add_file(root, info, "sched_ext/", "sys/kernel/sched_ext", "state");
	add_file(root, info, "sched_ext/", "sys/kernel/sched_ext", "switch_all");
	add_file(root, info, "sched_ext/", "sys/kernel/sched_ext/root", "ops");
}
