#include "schedstats/capture/sysroot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/fd.h"

int sysroot_open(struct sysroot *root, const char *path, struct error *err)
{
	root->label = path && !streq(path, "/") ? path : "";
	root->dir = open(path ? path : "/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	return root->dir < 0 ? error_errno(err, "--sysroot %s", path ? path : "/") : 0;
}

void sysroot_close(struct sysroot *root)
{
	fd_close(&root->dir);
}

__attribute__((format(printf, 3, 0))) static int vopen(const struct sysroot *root, int flags,
						       const char *format, va_list args)
{
	char path[PATH_MAX];

	if (vsnprintf(path, sizeof(path), format, args) < (int)sizeof(path))
		return openat(root->dir, path, flags | O_CLOEXEC);
	errno = ENAMETOOLONG;
	return -1;
}

/* Opens the file that a variadic function's `format` and its arguments name. */
#define OPEN_FORMATTED(fd, flags)                        \
	do {                                             \
		va_list args;                            \
		va_start(args, format);                  \
		(fd) = vopen(root, flags, format, args); \
		va_end(args);                            \
	} while (0)

int sysroot_openf(const struct sysroot *root, int flags, const char *format, ...)
{
	int fd;

	OPEN_FORMATTED(fd, flags);
	return fd;
}

static const char *read_and_close(int fd, struct buf *out)
{
	bool read;

	out->len = 0;
	read = fd >= 0 && fd_read_all(fd, out) == 0;
	fd_close(&fd);
	if (!read)
		return NULL;
	while (out->len && (uint8_t)*vec_last(out) <= ' ')
		out->len--;
	return buf_str(out) + strspn(buf_str(out), " \t");
}

const char *sysroot_read(const struct sysroot *root, struct buf *out, const char *format, ...)
{
	int fd;

	OPEN_FORMATTED(fd, O_RDONLY);
	return read_and_close(fd, out);
}

const char *sysroot_read_name(const struct sysroot *root, struct buf *out, const char *format, ...)
{
	AUTO_FD int fd = -1;

	OPEN_FORMATTED(fd, O_RDONLY);
	out->len = 0;
	if (fd < 0 || fd_read_all(fd, out) < 0)
		return NULL;
	out->len -= out->len && *vec_last(out) == '\n';
	return buf_str(out);
}

bool sysroot_cpus(const struct sysroot *root, struct cpuset *cpus, const char *format, ...)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	int fd;

	OPEN_FORMATTED(fd, O_RDONLY);
	if (read_and_close(fd, &text) &&
	    cpuset_parse_list(cpus, substr_of_buf(&text), &ignored) == 0)
		return true;
	cpuset_clear(cpus);
	return false;
}

static int naturally(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool sysroot_list(const struct sysroot *root, struct names *names, const char *format, ...)
{
	DIR *dir;
	int fd;

	OPEN_FORMATTED(fd, O_RDONLY | O_DIRECTORY);
	dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir) {
		fd_close(&fd);
		return false;
	}
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			*vec_add(names) = xstrdup(entry->d_name);
	closedir(dir);
	vec_sort(names, naturally);
	return true;
}

void names_free(struct names *names)
{
	vec_for_each(name, names)
		free(*name);
	vec_free(names);
}

int polled_read(const struct sysroot *root, struct polled_file *file, struct buf *text)
{
	text->len = 0;
	/* In a tree of plain files, one may be replaced between samples. */
	if (!sysroot_is_live(root))
		polled_close(file);
	if (file->missing) {
		errno = ENOENT;
		return -1;
	}
	if (!file->is_open)
		file->fd = sysroot_openf(root, O_RDONLY, "%s", file->path);
	else if (lseek(file->fd, 0, SEEK_SET) < 0)
		return -1;
	file->is_open = file->fd >= 0;
	file->missing = !file->is_open && errno == ENOENT && sysroot_is_live(root);
	if (!file->is_open || fd_read_all(file->fd, text) < 0)
		return -1;
	buf_str(text);
	return 0;
}

void polled_close(struct polled_file *file)
{
	if (file->is_open)
		fd_close(&file->fd);
	file->is_open = false;
}

static const char *old_or_new(const struct sysroot *root, const char *old, const char *new)
{
	return faccessat(root->dir, old, F_OK, 0) == 0 ? old : new;
}

const char *sysroot_features_file(const struct sysroot *root)
{
	return old_or_new(root, "sys/kernel/debug/sched_features", SCHED_DEBUG_DIR "/features");
}

const char *sysroot_domains_dir(const struct sysroot *root)
{
	return old_or_new(root, "proc/sys/kernel/sched_domain", SCHED_DEBUG_DIR "/domains");
}

bool sysroot_has_lockdown(const struct sysroot *root, const char *level)
{
	AUTO_BUF struct buf text = { 0 };
	const char *levels = sysroot_read(root, &text, "sys/kernel/security/lockdown");
	const char *chosen = levels ? strchr(levels, '[') : NULL;

	return chosen && substr_starts(substr_of(chosen + 1), level);
}
