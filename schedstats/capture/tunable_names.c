#include "schedstats/capture/tunable_names.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include "parse/sources/topology.h"

#define SYSCTL_DIR "proc/sys/kernel"

void tunable_free(struct tunable *tunable)
{
	free(tunable->name);
	free(tunable->where);
	free(tunable->what);
	free(tunable->cpu);
	*tunable = (struct tunable){ 0 };
}

static bool is_file(const struct sysroot *root, const char *path)
{
	struct stat status;

	return fstatat(root->dir, path, &status, 0) == 0 && S_ISREG(status.st_mode);
}

static bool is_scheduler_sysctl(const char *file)
{
	return (substr_starts(substr_of(file), "sched_") && !strchr(file, '/')) ||
	       streq(file, "numa_balancing");
}

/* Takes over the path. */
static void add_if_readable(const struct sysroot *root, struct tunable_files *files, char *path)
{
	AUTO_BUF struct buf text = { 0 };

	if (sysroot_read(root, &text, "%s", path))
		vec_add(files)->path = path;
	else
		free(path);
}

/* The kernel refuses a write for an offline CPU. */
static void list_per_cpu(const struct sysroot *root, const char *dir, const char *file,
			 struct tunable_files *files)
{
	AUTO_CPUSET struct cpuset online = { 0 };
	const bool knows_online = sysroot_cpus(root, &online, CPU_DIR "/online");
	AUTO_NAMES struct names entries = { 0 };

	sysroot_list(root, &entries, "%s", dir);
	vec_for_each(entry, &entries) {
		struct substr digits = substr_of(*entry);
		uint64_t cpu;

		if (substr_skip(&digits, "cpu") && substr_to_u64(digits, &cpu) && cpu < MAX_CPUS &&
		    (!knows_online || cpuset_has(&online, (uint32_t)cpu)))
			add_if_readable(root, files, xasprintf("%s/%s/%s", dir, *entry, file));
	}
}

/* A policy whose CPUs are all offline cannot be read. */
static void list_governors(const struct sysroot *root, struct tunable_files *files)
{
	AUTO_NAMES struct names policies = { 0 };

	if (!sysroot_list(root, &policies, CPU_DIR "/cpufreq"))
		list_per_cpu(root, CPU_DIR, "cpufreq/scaling_governor", files);
	vec_for_each(policy, &policies)
		add_if_readable(root, files,
				xasprintf(CPU_DIR "/cpufreq/%s/scaling_governor", *policy));
}

/* PKG was DIE before Linux 6.7. */
static bool is_domain(const char *wanted, const char *level, size_t index)
{
	AUTO_FREE char *numbered = xasprintf("domain%zu", index);

	return !strcasecmp(wanted, level) || streq(wanted, numbered) ||
	       (!strcasecmp(wanted, "PKG") && streq(level, "DIE")) ||
	       (!strcasecmp(wanted, "DIE") && streq(level, "PKG"));
}

static int list_domains(const struct sysroot *root, const struct tunable *tunable,
			struct tunable_files *files, struct error *err)
{
	const char *top = sysroot_domains_dir(root);
	AUTO_NAMES struct names cpus = { 0 };
	AUTO_BUF struct buf longest = { 0 };
	size_t most_levels = 0;

	if (!sysroot_list(root, &cpus, "%s", top))
		return error_set(err, "%s: %s/%s: %s%s", tunable->name, root->label, top,
				 strerror(errno), why_refused(root, top));
	vec_for_each(cpu, &cpus) {
		AUTO_NAMES struct names levels = { 0 };

		if (!tunable->cpu || streq(tunable->cpu, *cpu))
			list_domain_levels(root, *cpu, &levels);
		longest.len = levels.len > most_levels ? 0 : longest.len;
		for (size_t i = 0; i < levels.len; i++) {
			if (is_domain(tunable->where, levels.at[i], i))
				vec_add(files)->path = xasprintf("%s/%s/%s/%s", top, *cpu,
								 levels.at[i], tunable->what);
			if (levels.len > most_levels)
				buf_printf(&longest, "%s%s", i ? ", " : "; the levels are ",
					   levels.at[i]);
		}
		most_levels = MAX(most_levels, levels.len);
	}
	if (files->len)
		return 0;
	return error_set(err, "%s: %s has no domain '%s'%s", tunable->name,
			 tunable->cpu ? tunable->cpu : "this machine", tunable->where,
			 buf_str(&longest));
}

int tunable_list_files(const struct sysroot *root, const struct tunable *tunable,
		       struct tunable_files *files, struct error *err)
{
	switch (tunable->kind) {
	case TUNABLE_FILE:
	case TUNABLE_FEATURE:
		*vec_add(files) =
			(struct tunable_file){ xstrdup(tunable->where),
					       tunable->what ? xstrdup(tunable->what) : NULL };
		break;
	case TUNABLE_PER_CPU:
		list_per_cpu(root, tunable->where, tunable->what, files);
		break;
	case TUNABLE_GOVERNOR:
		list_governors(root, files);
		break;
	case TUNABLE_OF_DOMAINS:
		return list_domains(root, tunable, files, err);
	}
	return files->len ? 0 : error_set(err, "no CPU here has a file for %s", tunable->name);
}

static bool is_domain_tunable(const char *file)
{
	for (size_t i = 0; i < NR_DOMAIN_TUNABLES; i++)
		if (streq(file, domain_tunable_names[i]))
			return true;
	return streq(file, "max_newidle_lb_cost");
}

/* [domains/][cpuN/]LEVEL/FILE. Their folder may not exist until `verbose` is on. */
static bool find_of_domains(struct substr name, struct tunable *tunable)
{
	struct substr cpu = { 0 }, level;

	substr_skip(&name, "domains/");
	if (substr_starts(name, "cpu"))
		cpu = substr_cut(&name, '/');
	level = substr_cut(&name, '/');
	if (!name.len || !is_domain_tunable(name.at))
		return false;
	*tunable = (struct tunable){ .kind = TUNABLE_OF_DOMAINS,
				     substr_dup(level),
				     substr_dup(name),
				     cpu.len ? substr_dup(cpu) : NULL };
	return true;
}

/* Takes over the path. */
static bool find_file(const struct sysroot *root, char *path, struct tunable *tunable)
{
	*tunable = (struct tunable){ .kind = TUNABLE_FILE, path };
	if (!is_file(root, path))
		tunable_free(tunable);
	return tunable->where;
}

/* Such as fair_server/runtime. */
static bool find_per_cpu(const struct sysroot *root, struct substr name, struct tunable *tunable)
{
	const struct substr folder = substr_cut(&name, '/');
	AUTO_FREE char *dir = xasprintf(SCHED_DEBUG_DIR "/%.*s", SUBSTR_ARG(folder));
	AUTO_FILES struct tunable_files files = { 0 };

	if (name.len && !substr_is(folder, "domains"))
		list_per_cpu(root, dir, name.at, &files);
	if (files.len)
		*tunable =
			(struct tunable){ .kind = TUNABLE_PER_CPU, xstrdup(dir), substr_dup(name) };
	return files.len;
}

static bool find_feature(const struct sysroot *root, const char *name, struct tunable *tunable)
{
	const char *path = sysroot_features_file(root);
	AUTO_BUF struct buf features = { 0 };

	if (!sysroot_read(root, &features, "%s", path) || !feature_state(buf_str(&features), name))
		return false;
	*tunable = (struct tunable){ .kind = TUNABLE_FEATURE, xstrdup(path), xstrdup(name) };
	return true;
}

/* It also takes the names that `diff` gives them. */
static bool find(const struct sysroot *root, const char *name, struct tunable *tunable)
{
	struct substr bare = substr_of(name);
	const bool is_sysctl = substr_skip(&bare, "kernel.") || substr_starts(bare, "sched_");
	/* Most were sysctls before Linux 5.13. */
	const bool is_old = strstr(sysroot_features_file(root), "sched_");

	substr_skip(&bare, "sched/");
	substr_skip(&bare, "features/");
	if (strstr(name, "..") || strstr(name, "./") || strstr(name, "//") || name[0] == '/' ||
	    streq(bare.at, "features") || streq(bare.at, "debug"))
		return false;
	if (is_sysctl)
		return is_scheduler_sysctl(bare.at) &&
		       find_file(root, xasprintf(SYSCTL_DIR "/%s", bare.at), tunable);
	return find_feature(root, bare.at, tunable) || find_of_domains(bare, tunable) ||
	       find_file(root, xasprintf(SCHED_DEBUG_DIR "/%s", bare.at), tunable) ||
	       find_per_cpu(root, bare, tunable) ||
	       (is_old && !streq(bare.at, "schedstats") &&
		find_file(root, xasprintf(SYSCTL_DIR "/sched_%s", bare.at), tunable));
}

static int refuse_name(const struct sysroot *root, const char *name, struct error *err)
{
	AUTO_NAMES struct names files = { 0 }, sysctls = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct nearest nearest = { name };
	const char *features = sysroot_features_file(root);

	if (!sysroot_read(root, &text, "%s", features) && !strstr(name, "sched_"))
		return error_set(err, "cannot look for '%s' in %s/%s: %s%s", name, root->label,
				 features, strerror(errno), why_refused(root, features));
	for (struct substr rest = substr_of_buf(&text), word; (word = substr_word(&rest)).len;) {
		substr_skip(&word, "NO_");
		*vec_add(&files) = substr_dup(word);
	}
	sysroot_list(root, &files, SCHED_DEBUG_DIR);
	sysroot_list(root, &sysctls, SYSCTL_DIR);
	vec_for_each(file, &sysctls)
		if (is_scheduler_sysctl(*file))
			*vec_add(&files) = xasprintf("kernel.%s", *file);
	for (size_t i = 0; isupper((uint8_t)name[0]) && strchr(name, '/') && i < NR_DOMAIN_TUNABLES;
	     i++)
		*vec_add(&files) = xasprintf("%.*s%s", (int)(basename(name) - name), name,
					     domain_tunable_names[i]);
	vec_for_each(file, &files)
		if (!streq(*file, name))
			nearest_offer(&nearest, *file);
	return nearest_error(&nearest, "feature, tunable or kernel.sched_* sysctl", err);
}

/* Of the names that `diff` gives to what differs. */
static const char *why_unwritable(const char *name)
{
	static const char *const of_boot[] = { "kernel", "kernel_build", "cmdline", "hz",
					       "schedstat_version" };
	static const char *const of_run[] = { "hostname", "topology", "command",
					      "affinity", "setup",    "trace" };

	array_for_each(known, of_boot)
		if (streq(name, *known))
			return "changes only with a reboot, after which 'bench -a' adds a column";
	if (strstr(name, "sched_schedstats"))
		return "is held at 1 while recording";
	if (substr_starts(substr_of(name), "sched_ext/") || substr_ends(substr_of(name), "/flags"))
		return "can only be read";
	array_for_each(known, of_run)
		if (streq(name, *known))
			return "is no setting of the scheduler";
	return is_domain_tunable(name) ? "needs a level before it, as in MC/imbalance_pct" : NULL;
}

int tunable_find(const struct sysroot *root, const char *name, struct tunable *tunable,
		 struct error *err)
{
	AUTO_FILES struct tunable_files files = { 0 };

	if (why_unwritable(name))
		return error_set(err, "%s %s", name, why_unwritable(name));
	if (streq(name, "governor")) {
		list_governors(root, &files);
		if (!files.len)
			return error_set(err, "this machine has no frequency governor");
		*tunable = (struct tunable){ .kind = TUNABLE_GOVERNOR };
	} else if (!find(root, name, tunable)) {
		return refuse_name(root, name, err);
	}
	tunable->name = xstrdup(name);
	return 0;
}
