#include "schedstats/capture/tunable_file.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "lib/fd.h"

void tunable_files_free(struct tunable_files *files)
{
	vec_for_each(file, files) {
		free(file->path);
		free(file->feature);
	}
	vec_free(files);
}

/* Gives "on", "off", or NULL for any other word. */
static const char *as_switch(const char *value)
{
	static const char *const words[] = { "on", "off", "1", "0", "y", "n" };

	array_for_each(word, words)
		if (!strcasecmp(value, *word))
			return words[(word - words) % 2];
	return NULL;
}

const char *feature_state(const char *features, const char *name)
{
	for (struct substr rest = substr_of(features), word; (word = substr_word(&rest)).len;) {
		if (substr_is(word, name))
			return "on";
		if (substr_skip(&word, "NO_") && substr_is(word, name))
			return "off";
	}
	return NULL;
}

bool tunable_values_agree(const char *one, const char *other)
{
	uint64_t a, b;

	if (substr_to_u64_or_hex(substr_of(one), &a) && substr_to_u64_or_hex(substr_of(other), &b))
		return a == b;
	return streq(one, other) || (as_switch(one) && as_switch(one) == as_switch(other));
}

/* Preserves errno. */
static bool is_of_offline_cpu(const struct sysroot *root, const char *path)
{
	const char *folder = strstr(path, "_server/cpu");
	const int error = errno;
	AUTO_CPUSET struct cpuset online = { 0 };
	const bool is_offline =
		folder && sysroot_cpus(root, &online, CPU_DIR "/online") &&
		!cpuset_has(&online, (uint32_t)strtoul(folder + strlen("_server/cpu"), NULL, 10));

	errno = error;
	return is_offline;
}

/* debugfs_locked_down() is what refuses root. */
const char *why_refused(const struct sysroot *root, const char *path)
{
	const int error = errno;
	const bool in_debugfs = strstr(path, "/debug/");
	const bool is_locked = in_debugfs && (sysroot_has_lockdown(root, "integrity") ||
					      sysroot_has_lockdown(root, "confidentiality"));

	errno = error;
	if (is_locked || (in_debugfs && error == EPERM && !geteuid()))
		return "; the kernel is locked down, as under Secure Boot, which closes debugfs "
		       "even to root";
	if (error == EBUSY && is_of_offline_cpu(root, path))
		return "; its CPU is offline";
	if (error == EACCES && geteuid())
		return "; it needs root";
	return in_debugfs && error == ENOENT ? "; it needs debugfs mounted" : "";
}

void list_domain_levels(const struct sysroot *root, const char *cpu, struct names *levels)
{
	AUTO_FREE char *dir = xasprintf("%s/%s/domain", sysroot_domains_dir(root), cpu);
	AUTO_BUF struct buf text = { 0 }, last = { 0 };

	for (unsigned index = 0, repeats = 0; sysroot_read(root, &text, "%s%u/name", dir, index);
	     index++) {
		repeats = streq(buf_str(&text), buf_str(&last)) ? repeats + 1 : 0;
		*vec_add(levels) = repeats ? xasprintf("%s%u", buf_str(&text), repeats + 1)
					   : xstrdup(buf_str(&text));
		last.len = 0;
		buf_puts(&last, buf_str(&text));
	}
}

/* The path that the kernel has for it now, which the caller frees; or NULL if its domain is gone.
 */
static char *present_path(const struct sysroot *root, const char *path)
{
	const char *top = sysroot_domains_dir(root);
	struct substr rest = substr_of(path), level;
	AUTO_NAMES struct names levels = { 0 };
	AUTO_FREE char *cpu = NULL;

	if (!substr_skip(&rest, top) || !substr_skip(&rest, "/"))
		return xstrdup(path);
	cpu = substr_dup(substr_cut(&rest, '/'));
	level = substr_cut(&rest, '/');
	if (substr_starts(level, "domain"))
		return xstrdup(path);
	list_domain_levels(root, cpu, &levels);
	for (size_t i = 0; i < levels.len; i++)
		if (substr_is(level, levels.at[i]))
			return xasprintf("%s/%s/domain%zu/%s", top, cpu, i, rest.at);
	errno = ENOENT;
	return NULL;
}

bool tunable_file_is_gone(const struct sysroot *root, const struct tunable_file *file)
{
	AUTO_FREE char *path = present_path(root, file->path);

	return !path;
}

/* A file such as `preempt` lists its choices, with the present one in brackets. */
char *tunable_file_read(const struct sysroot *root, const struct tunable_file *file,
			struct error *err)
{
	AUTO_FREE char *path = present_path(root, file->path);
	AUTO_BUF struct buf text = { 0 };
	const char *value = path ? sysroot_read(root, &text, "%s", path) : NULL;

	if (!value) {
		error_format(err, "%s/%s: %s%s", root->label, file->path, strerror(errno),
			     why_refused(root, file->path));
		return NULL;
	}
	if (file->feature)
		value = feature_state(value, file->feature);
	else if (strchr(value, '('))
		value = strchr(value, '(') + 1;
	if (!value)
		error_format(err, "%s/%s has no %s", root->label, file->path, file->feature);
	return value ? xstrndup(value, strcspn(value, ")\t\n")) : NULL;
}

int tunable_file_write(const struct sysroot *root, const struct tunable_file *file,
		       const char *value, struct error *err)
{
	const char *name = file->feature ? file->feature : basename(file->path);
	AUTO_FREE char *now = tunable_file_read(root, file, err), *text = NULL,
		       *path = present_path(root, file->path);
	AUTO_FD int fd = -1;

	if (file->feature && !as_switch(value))
		return error_set(err, "the feature %s is on or off, not '%s'", name, value);
	if (now && tunable_values_agree(now, value))
		return 0;
	text = file->feature ? xasprintf("%s%s\n", streq(as_switch(value), "on") ? "" : "NO_", name)
			     : xasprintf("%s\n", value);
	fd = path ? sysroot_openf(root, O_WRONLY | O_TRUNC, "%s", path) : -1;
	if (fd < 0 || fd_write_all(fd, text, strlen(text)) < 0)
		return error_set(err, "cannot set %s to %s: %s%s", name, value, strerror(errno),
				 why_refused(root, file->path));
	free(now);
	now = tunable_file_read(root, file, err);
	if (!now || !tunable_values_agree(now, value))
		return error_set(err, "%s was set to %s, and reads back as %s", name, value,
				 now ? now : "nothing");
	return 0;
}
