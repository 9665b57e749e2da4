#include "schedstats/capture/tunables.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/fd.h"

/* It has a line for each file: its path, its feature and its value, with tabs between them. */
#define SAVED_FILE "bench"
#define SAVED_PATH "/run/schedstats/" SAVED_FILE
#define VERBOSE_PATH SCHED_DEBUG_DIR "/verbose"

int tunables_add(struct tunables *tunables, const char *name, struct error *err)
{
	struct tunable tunable;

	if (tunable_find(tunables->root, name, &tunable, err) < 0)
		return -1;
	*vec_add(&tunables->all) = tunable;
	return (int)tunables->all.len - 1;
}

static void read_saved(int saved, struct tunable_files *files, struct names *values)
{
	AUTO_BUF struct buf text = { 0 };

	lseek(saved, 0, SEEK_SET);
	fd_read_all(saved, &text);
	for (struct substr rest = substr_of_buf(&text); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');
		const struct substr path = substr_cut(&line, '\t'),
				    feature = substr_cut(&line, '\t');

		if (!line.len || !memchr(path.at, '/', path.len))
			continue;
		*vec_add(files) = (struct tunable_file){ substr_dup(path),
							 feature.len ? substr_dup(feature) : NULL };
		*vec_add(values) = substr_dup(line);
	}
}

static void put_saved(struct buf *out, const struct tunable_file *file, const char *value)
{
	buf_printf(out, "%s\t%s\t%s\n", file->path, file->feature ? file->feature : "", value);
}

/* From Linux 6.4, debugfs has the domains only while `verbose` is on. */
static bool are_domains_hidden(const struct sysroot *root)
{
	AUTO_NAMES struct names cpus = { 0 };

	return !sysroot_list(root, &cpus, "%s", sysroot_domains_dir(root));
}

/* If another program has switched `verbose` off: switches it on, and lists it to be restored. */
static int reveal_domains(const struct sysroot *root, struct tunable_files *files,
			  struct names *values, struct error *err)
{
	bool has_domains = false;

	vec_for_each(file, files)
		has_domains |= substr_starts(substr_of(file->path), sysroot_domains_dir(root));
	if (!has_domains || !are_domains_hidden(root))
		return 0;
	vec_extend(files, files->len + 1);
	vec_extend(values, values->len + 1);
	memmove(files->at + 1, files->at, (files->len - 1) * sizeof(*files->at));
	memmove(values->at + 1, values->at, (values->len - 1) * sizeof(*values->at));
	files->at[0] = (struct tunable_file){ xstrdup(VERBOSE_PATH) };
	values->at[0] = xstrdup("N");
	return tunable_file_write(root, files->at, "Y", err);
}

/*
 * Gives 1 if there was anything to restore.
 *
 * One setting can limit or reset another, as sched_rt_period_us does sched_rt_runtime_us. So it
 * goes through them twice. The last comes first, because the domains' files need `verbose`. Only
 * what fails stays in the file.
 */
static int restore(const struct sysroot *root, int saved, struct error *err)
{
	AUTO_FILES struct tunable_files files = { 0 };
	AUTO_NAMES struct names values = { 0 };
	AUTO_BUF struct buf left = { 0 };
	AUTO_FREE bool *has_failed = NULL;
	struct error why;

	read_saved(saved, &files, &values);
	if (reveal_domains(root, &files, &values, err) < 0)
		return -1;
	has_failed = xcalloc(files.len, sizeof(*has_failed));
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = files.len; i--;) {
			if (tunable_file_is_gone(root, &files.at[i]))
				continue;
			has_failed[i] =
				tunable_file_write(root, &files.at[i], values.at[i], &why) < 0;
			if (has_failed[i])
				error_format(err, "%s/%s: %s", root->label, files.at[i].path,
					     why.text);
		}
	}
	for (size_t i = 0; i < files.len; i++)
		if (has_failed[i])
			put_saved(&left, &files.at[i], values.at[i]);
	if (ftruncate(saved, 0) < 0 || fd_write_all(saved, left.at, left.len) < 0)
		return error_errno(err, SAVED_PATH);
	return left.len ? -1 : files.len > 0;
}

static void restore_for_killed(const void *context)
{
	const struct tunables *tunables = context;
	struct error unheard;

	restore(tunables->root, tunables->saved, &unheard);
}

static int open_saved(const struct sysroot *root, int flags)
{
	AUTO_FD int dir = helper_open_state_dir(root);

	return dir < 0 ? -1
		       : openat(dir, SAVED_FILE, O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC | flags,
				0600);
}

static int restore_left(const struct sysroot *root, int saved, struct error *err)
{
	const int restored = restore(root, saved, err);

	return restored < 0 ? error_wrap(err, "cannot restore what a bench left in " SAVED_PATH
					      " (remove that file to give up)")
			    : restored;
}

/* The lock is not taken without need, or a bench that starts now would take us for another. */
int tunables_recover(const struct sysroot *root, struct error *err)
{
	AUTO_FD int saved = -1;
	struct stat status;

	if (fstatat(root->dir, &SAVED_PATH[1], &status, 0) < 0 || !status.st_size)
		return 0;
	saved = open_saved(root, 0);
	return saved < 0 || flock(saved, LOCK_EX | LOCK_NB) < 0 ? 0
								: restore_left(root, saved, err);
}

static uint64_t hash_file(const struct tunable_file *file)
{
	const char *feature = file->feature ? file->feature : "";

	return hash_bytes(hash_bytes(HASH_START, file->path, strlen(file->path) + 1), feature,
			  strlen(feature));
}

static int save(struct tunables *tunables, const struct tunable_files *files, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	vec_for_each(file, files) {
		AUTO_FREE char *value = NULL;

		if (map_get(&tunables->is_saved, hash_file(file)))
			continue;
		value = tunable_file_read(tunables->root, file, err);
		if (!value)
			return -1;
		put_saved(&text, file, value);
	}
	if (fd_write_all(tunables->saved, text.at, text.len) < 0)
		return error_errno(err, SAVED_PATH);
	vec_for_each(file, files)
		map_put(&tunables->is_saved, hash_file(file), 1);
	return 0;
}

static int set_files(struct tunables *tunables, const struct tunable_files *files,
		     const char *value, struct error *err)
{
	if (save(tunables, files, err) < 0)
		return -1;
	vec_for_each(file, files)
		if (tunable_file_write(tunables->root, file, value, err) < 0)
			return -1;
	return 0;
}

static int show_domains(struct tunables *tunables, struct error *err)
{
	AUTO_FILES struct tunable_files verbose = { 0 };

	vec_add(&verbose)->path = xstrdup(VERBOSE_PATH);
	return are_domains_hidden(tunables->root) ? set_files(tunables, &verbose, "Y", err) : 0;
}

/* All are saved before any is set, as one can reset another. A level may appear only later. */
static int save_all(struct tunables *tunables, struct error *err)
{
	vec_for_each(tunable, &tunables->all) {
		AUTO_FILES struct tunable_files files = { 0 };

		if (tunable->kind == TUNABLE_OF_DOMAINS && show_domains(tunables, err) < 0)
			return -1;
		if (tunable_list_files(tunables->root, tunable, &files, err) == 0 &&
		    save(tunables, &files, err) < 0)
			return -1;
	}
	return 0;
}

static int take_lock(struct tunables *tunables, struct error *err)
{
	if (flock(tunables->saved, LOCK_EX | LOCK_NB) < 0)
		return error_set(err, "another bench is changing the scheduler's settings");
	if (restore_left(tunables->root, tunables->saved, err) < 0)
		return -1;
	tunables->held = guardian_start(
		&tunables->guardian,
		&(struct guardian_task){ "bench-guardian",
					 restore_for_killed,
					 tunables,
					 { tunables->root->dir, tunables->saved, -1, -1 } });
	return tunables->held
		       ? 0
		       : error_errno(err,
				     "cannot start the process that would restore the settings");
}

int tunables_hold(struct tunables *tunables, struct error *err)
{
	if (!tunables->all.len)
		return 0;
	tunables->saved = open_saved(tunables->root, O_CREAT);
	/* Without /run, the guardian can still read them. */
	if (tunables->saved < 0)
		tunables->saved = memfd_create(SAVED_FILE, MFD_CLOEXEC);
	if (tunables->saved < 0)
		return error_errno(err, "cannot save the settings");
	if (take_lock(tunables, err) == 0)
		return save_all(tunables, err);
	fd_close(&tunables->saved);
	return -1;
}

int tunables_start_over(struct tunables *tunables, struct error *err)
{
	if (!tunables->held)
		return 0;
	if (restore(tunables->root, tunables->saved, err) < 0)
		return -1;
	map_free(&tunables->is_saved);
	return save_all(tunables, err);
}

bool tunables_has_files(const struct tunables *tunables, size_t index, struct error *err)
{
	AUTO_FILES struct tunable_files files = { 0 };

	return tunable_list_files(tunables->root, &tunables->all.at[index], &files, err) == 0;
}

int tunables_check_distinct(const struct tunables *tunables, struct error *err)
{
	AUTO_MAP struct map owners = { 0 };

	for (size_t i = 0; i < tunables->all.len; i++) {
		AUTO_FILES struct tunable_files files = { 0 };

		tunable_list_files(tunables->root, &tunables->all.at[i], &files, err);
		vec_for_each(file, &files) {
			const size_t owner = map_get(&owners, hash_file(file));

			if (owner)
				return error_set(err, "%s and %s are the same setting: give one",
						 tunables->all.at[owner - 1].name,
						 tunables->all.at[i].name);
			map_put(&owners, hash_file(file), i + 1);
		}
	}
	return 0;
}

int tunables_set(struct tunables *tunables, size_t index, const char *value, struct error *err)
{
	AUTO_FILES struct tunable_files files = { 0 };

	if (tunable_list_files(tunables->root, &tunables->all.at[index], &files, err) < 0)
		return -1;
	return set_files(tunables, &files, value, err);
}

int tunables_check(const struct tunables *tunables, size_t index, const char *value,
		   struct error *err)
{
	const struct tunable *tunable = &tunables->all.at[index];
	AUTO_FILES struct tunable_files files = { 0 };

	if (tunable_list_files(tunables->root, tunable, &files, err) < 0)
		return -1;
	vec_for_each(file, &files) {
		AUTO_FREE char *now = tunable_file_read(tunables->root, file, err);

		if (!now)
			return -1;
		if (!tunable_values_agree(now, value))
			return error_set(err, "%s was set to %s, and reads back as %s",
					 tunable->name, value, now);
	}
	return 0;
}

int tunables_release(struct tunables *tunables, struct error *err)
{
	int status = 0;

	if (tunables->held) {
		status = restore(tunables->root, tunables->saved, err) < 0 ? -1 : 0;
		guardian_stop(&tunables->guardian);
		fd_close(&tunables->saved);
	}
	tunables->held = false;
	vec_for_each(tunable, &tunables->all)
		tunable_free(tunable);
	vec_free(&tunables->all);
	map_free(&tunables->is_saved);
	return status;
}
