#include "schedstats/capture/tunables.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/fd.h"

#define SYSCTL_DIR "proc/sys/kernel"
#define SAVED_FILE "bench"

/* Gives "on", "off", or NULL for any other word. */
static const char *as_switch(const char *value)
{
	static const char *const words[] = { "on", "off", "1", "0", "y", "n" };

	array_for_each(word, words)
		if (!strcasecmp(value, *word))
			return words[(word - words) % 2];
	return NULL;
}

static const char *feature_state(const char *features, const char *name)
{
	for (struct substr rest = substr_of(features), word; (word = substr_word(&rest)).len;) {
		if (substr_is(word, name))
			return "on";
		if (substr_skip(&word, "NO_") && substr_is(word, name))
			return "off";
	}
	return NULL;
}

/* Gives NULL if it cannot be read. A file such as `preempt` lists its choices, with the present one
 * in brackets. */
static char *read_value(const struct sysroot *root, const struct tunable *tunable)
{
	AUTO_BUF struct buf text = { 0 };
	const char *value = sysroot_read(root, &text, "%s", tunable->path);

	if (value && tunable->feature)
		value = feature_state(value, tunable->feature);
	else if (value && strchr(value, '('))
		value = strchr(value, '(') + 1;
	return value ? xstrndup(value, strcspn(value, ")\t\n")) : NULL;
}

static bool values_agree(const char *one, const char *other)
{
	uint64_t a, b;

	if (substr_to_u64_or_hex(substr_of(one), &a) && substr_to_u64_or_hex(substr_of(other), &b))
		return a == b;
	return streq(one, other) || (as_switch(one) && as_switch(one) == as_switch(other));
}

/* Explains errno. debugfs_locked_down() is what refuses root. */
static const char *why_refused(const struct sysroot *root, const char *path)
{
	const int error = errno;
	const bool in_debugfs = strstr(path, "/debug/");
	const bool is_locked = in_debugfs && (sysroot_has_lockdown(root, "integrity") ||
					      sysroot_has_lockdown(root, "confidentiality"));

	errno = error;
	if (is_locked || (in_debugfs && error == EPERM && !geteuid()))
		return "; the kernel is locked down, as under Secure Boot, which closes debugfs "
		       "even to root";
	if (error == EACCES && geteuid())
		return "; it needs root";
	return in_debugfs && error == ENOENT ? "; it needs debugfs mounted" : "";
}

static int write_value(const struct sysroot *root, const struct tunable *tunable, const char *value,
		       struct error *err)
{
	const char *name = tunable->feature ? tunable->feature : strrchr(tunable->path, '/') + 1;
	AUTO_FREE char *now = read_value(root, tunable), *text = NULL;
	AUTO_FD int fd = -1;

	if (tunable->feature && !as_switch(value))
		return error_set(err, "the feature %s is on or off, not '%s'", name, value);
	if (now && values_agree(now, value))
		return 0;
	text = tunable->feature
		       ? xasprintf("%s%s\n", streq(as_switch(value), "on") ? "" : "NO_", name)
		       : xasprintf("%s\n", value);
	fd = sysroot_openf(root, O_WRONLY | O_TRUNC, "%s", tunable->path);
	if (fd < 0 || fd_write_all(fd, text, strlen(text)) < 0)
		return error_set(err, "cannot set %s to %s: %s%s", name, value, strerror(errno),
				 why_refused(root, tunable->path));
	free(now);
	now = read_value(root, tunable);
	if (!now || !values_agree(now, value))
		return error_set(err, "%s was set to %s, and reads back as %s", name, value,
				 now ? now : "nothing");
	return 0;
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

/* It also takes the names that `diff` gives them. */
static bool find(const struct sysroot *root, const char *name, struct tunable *tunable)
{
	struct substr bare = substr_of(name);
	const bool is_sysctl = substr_skip(&bare, "kernel.") || substr_starts(bare, "sched_");
	AUTO_BUF struct buf features = { 0 };

	substr_skip(&bare, "sched/");
	substr_skip(&bare, "features/");
	if (strstr(name, "..") || streq(bare.at, "features") || streq(bare.at, "debug") ||
	    (is_sysctl && !is_scheduler_sysctl(bare.at)))
		return false;
	if (!is_sysctl && sysroot_read(root, &features, "%s", sysroot_features_file(root)) &&
	    feature_state(buf_str(&features), bare.at)) {
		*tunable =
			(struct tunable){ xstrdup(sysroot_features_file(root)), xstrdup(bare.at) };
		return true;
	}
	*tunable = (struct tunable){ xasprintf("%s/%s", is_sysctl ? SYSCTL_DIR : SCHED_DEBUG_DIR,
					       bare.at) };
	if (is_sysctl || is_file(root, tunable->path))
		return is_file(root, tunable->path);
	/* Most were sysctls before Linux 5.13. */
	free(tunable->path);
	tunable->path = substr_skip(&bare, "domains/")
				? xasprintf("%s/%s", sysroot_domains_dir(root), bare.at)
				: xasprintf(SYSCTL_DIR "/sched_%s", bare.at);
	return !streq(bare.at, "schedstats") && strstr(sysroot_features_file(root), "sched_") &&
	       is_file(root, tunable->path);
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
	vec_for_each(file, &files)
		if (!streq(*file, name))
			nearest_offer(&nearest, *file);
	return nearest_error(&nearest, "feature, tunable or kernel.sched_* sysctl", err);
}

static void tunable_free(struct tunable *tunable)
{
	free(tunable->path);
	free(tunable->feature);
	free(tunable->original);
}

int tunables_add(struct tunables *tunables, const char *name, struct error *err)
{
	struct tunable tunable = { 0 };

	if (strstr(name, "sched_schedstats"))
		return error_set(err, "%s is held at 1 while recording", name);
	if (!find(tunables->root, name, &tunable)) {
		tunable_free(&tunable);
		return refuse_name(tunables->root, name, err);
	}
	*vec_add(&tunables->all) = tunable;
	return (int)tunables->all.len - 1;
}

/* One setting can limit another, as sched_rt_period_us does sched_rt_runtime_us. So it goes through
 * them twice. */
static int restore(const struct tunables *tunables, struct error *err)
{
	int status = 0;

	for (int pass = 0; pass < 2; pass++) {
		status = 0;
		vec_for_each(tunable, &tunables->all)
			status |= write_value(tunables->root, tunable, tunable->original, err);
	}
	if (status == 0 && tunables->saved >= 0 && ftruncate(tunables->saved, 0) < 0)
		return error_errno(err, "/run/schedstats/" SAVED_FILE);
	return status;
}

static void restore_for_killed(const void *tunables)
{
	struct error unheard;

	restore(tunables, &unheard);
}

static void free_all(struct tunables *tunables)
{
	vec_for_each(tunable, &tunables->all)
		tunable_free(tunable);
	vec_free(&tunables->all);
}

/* The file has a line for each: its path, its feature and its value, with tabs between them. */
static int restore_saved(const struct tunables *tunables, struct error *err)
{
	struct tunables left = { tunables->root, .saved = tunables->saved };
	AUTO_BUF struct buf text = { 0 };
	int status;

	fd_read_all(tunables->saved, &text);
	for (struct substr rest = substr_of_buf(&text); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');
		const struct substr path = substr_cut(&line, '\t'),
				    feature = substr_cut(&line, '\t');

		if (line.len && memchr(path.at, '/', path.len))
			*vec_add(&left.all) =
				(struct tunable){ substr_dup(path),
						  feature.len ? substr_dup(feature) : NULL,
						  substr_dup(line) };
	}
	status = restore(&left, err) < 0
			 ? error_wrap(err, "cannot restore what is in /run/schedstats/" SAVED_FILE)
			 : left.all.len > 0;
	free_all(&left);
	return status;
}

static int save(struct tunables *tunables, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	vec_for_each(tunable, &tunables->all) {
		tunable->original = read_value(tunables->root, tunable);
		if (!tunable->original)
			return error_set(err, "%s/%s: %s%s", tunables->root->label, tunable->path,
					 strerror(errno),
					 why_refused(tunables->root, tunable->path));
		buf_printf(&text, "%s\t%s\t%s\n", tunable->path,
			   tunable->feature ? tunable->feature : "", tunable->original);
	}
	if (tunables->saved >= 0 &&
	    pwrite(tunables->saved, text.at, text.len, 0) != (ssize_t)text.len)
		return error_errno(err, "/run/schedstats/" SAVED_FILE);
	return 0;
}

int tunables_hold(struct tunables *tunables, struct error *err)
{
	AUTO_FD int dir = tunables->all.len ? helper_open_state_dir(tunables->root) : -1;
	int restored = 0;

	if (!tunables->all.len)
		return 0;
	tunables->saved =
		dir < 0 ? -1
			: openat(dir, SAVED_FILE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (tunables->saved >= 0)
		restored = flock(tunables->saved, LOCK_EX | LOCK_NB) < 0
				   ? error_set(err,
					       "another bench is changing the scheduler's settings")
				   : restore_saved(tunables, err);
	if (restored >= 0 && save(tunables, err) == 0) {
		tunables->held =
			guardian_start(&tunables->guardian,
				       &(struct guardian_task){
					       "bench-guardian",
					       restore_for_killed,
					       tunables,
					       { tunables->root->dir, tunables->saved, -1, -1 } });
		if (tunables->held)
			return restored;
		error_format_errno(err, "cannot start the process that would restore the settings");
	}
	fd_close(&tunables->saved);
	return -1;
}

int tunables_set(const struct tunables *tunables, size_t index, const char *value,
		 struct error *err)
{
	return write_value(tunables->root, &tunables->all.at[index], value, err);
}

int tunables_release(struct tunables *tunables, struct error *err)
{
	int status = 0;

	if (tunables->held) {
		status = restore(tunables, err);
		guardian_stop(&tunables->guardian);
		fd_close(&tunables->saved);
	}
	tunables->held = false;
	free_all(tunables);
	return status;
}
