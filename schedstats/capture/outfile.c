#include "schedstats/capture/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "schedstats/capture/file_access.h"

#define MOST_BACKLOG ((size_t)64 << 20)
#define PUBLIC_MODE 0666
/* Leaves room for the temporary's own letters in a name of the greatest length. */
#define NAME_IN_TEMPORARY 200

/* Every writer holds an flock(), so this is a lock of the other kind. */
#define GUARD_LOCK(type) ((struct flock){ .l_type = (type), .l_len = 1 })

void outfile_guard(int fd)
{
	fcntl(fd, F_OFD_SETLK, &GUARD_LOCK(F_WRLCK));
}

void outfile_set_append(const struct outfile *file, bool appends)
{
	fcntl(file->fd, F_SETFL, appends ? O_APPEND : 0);
}

static bool is_guarded(int fd)
{
	struct flock lock = GUARD_LOCK(F_RDLCK);

	/* Over NFS, an flock() is such a lock too, but of the whole file. */
	return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_len == 1;
}

static void drop_temporary(struct outfile *file)
{
	if (file->fd >= 0)
		unlinkat(file->path.dir, file->temporary, 0);
	fd_close(&file->fd);
	free(file->temporary);
	file->temporary = NULL;
}

/* It is private from the start if it replaces a file, as that one may be. */
static int create_temporary(struct outfile *file)
{
	const struct out_path *path = &file->path;

	do {
		drop_temporary(file);
		file->temporary =
			xasprintf(".%.*s.%" PRIx64, NAME_IN_TEMPORARY, path->base, monotonic_ns());
		file->fd = openat(path->dir, file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
				  path->exists || file->mode != OUTFILE_PUBLISH ? PRIVATE_MODE
										: PUBLIC_MODE);
	} while (file->fd < 0 && errno == EEXIST);
	return file->fd;
}

#define OLD_FILE_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)

/* `old` is the file whose owner and permissions it takes, if `inherits` is set. */
static int open_temporary(struct outfile *file, int old, bool inherits, struct error *err)
{
	const struct out_path *path = &file->path;

	if (create_temporary(file) < 0) {
		error_format_errno(err, "%s", file->name);
		drop_temporary(file);
		return -1;
	}
	flock(file->fd, LOCK_EX | LOCK_NB); /* so that nobody appends amid our run */
	if (!inherits && file->mode != OUTFILE_PUBLISH)
		file_give_to_user(file->fd);
	if (!inherits || file_copy_access(file->fd, old, &path->status) ||
	    file->mode == OUTFILE_ROTATE)
		return 0;
	/* Another user's file stays theirs only if it is written in place. */
	drop_temporary(file);
	file->fd = openat(path->dir, path->base, O_WRONLY | O_TRUNC | OLD_FILE_FLAGS);
	return file->fd < 0 ? error_errno(err, "%s", file->name) : 0;
}

static int cut_torn_tail(struct outfile *file)
{
	file->length = file->committed = (off_t)file->earlier.good_length;
	return ftruncate(file->fd, file->length);
}

static int open_to_append(struct outfile *file, bool inherits, struct error *err)
{
	const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;

	if (file_is_strangers(&file->path))
		return error_set(err,
				 "%s: refusing to add to another user's file in a shared directory",
				 file->name);
	file->fd = openat(file->path.dir, file->path.base,
			  flags | (file->path.exists ? 0 : O_CREAT | O_EXCL), PRIVATE_MODE);
	if (file->fd < 0)
		return error_errno(err, "%s", file->name);
	/* Waiting would be worse: runs are appended to be compared, and these would overlap. */
	if (flock(file->fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return error_set(err, "%s: another recorder has it locked", file->name);
	file->created = !file->path.exists;
	if (outline_read(&file->earlier, file->fd, file->name, err) < 0)
		return error_wrap(err, "cannot append");
	if (!inherits && fchmod(file->fd, PRIVATE_MODE) == 0)
		file_give_to_user(file->fd);
	return cut_torn_tail(file) < 0 ? error_errno(err, "%s", file->name) : 0;
}

static int open_regular(struct outfile *file, struct error *err)
{
	const struct out_path *path = &file->path;
	const bool is_strangers = file->mode != OUTFILE_PUBLISH && file_is_strangers(path);
	AUTO_FD int old =
		path->exists ? openat(path->dir, path->base, O_RDONLY | OLD_FILE_FLAGS) : -1;
	AUTO_OUTLINE struct outline start = { 0 };
	bool inherits;

	if (is_guarded(old))
		return error_set(err, "%s: a recorder with --keep is writing it", file->name);
	if (old >= 0 && !is_strangers)
		outline_read_start(&start, old);
	inherits = path->exists && !is_strangers &&
		   !(start.was_made_public && path->status.st_mode & S_IROTH);
	if (file->mode == OUTFILE_KEEP)
		file->mode = start.has_keep ? OUTFILE_APPEND : OUTFILE_ROTATE;
	return file->mode == OUTFILE_APPEND ? open_to_append(file, inherits, err)
					    : open_temporary(file, old, inherits, err);
}

/* As /dev/stdout is, when that has been sent to a file. */
static int own_stream(const char *name, const struct stat *status)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if ((substr_starts(substr_of(name), "/dev/") ||
		     substr_starts(substr_of(name), "/proc/")) &&
		    !S_ISCHR(status->st_mode) && fstat(fd, &stream) == 0 &&
		    stream.st_dev == status->st_dev && stream.st_ino == status->st_ino)
			return fd;
	return -1;
}

static int open_in_place(struct outfile *file, struct error *err)
{
	const struct out_path *path = &file->path;
	struct stat status;

	file->fd = openat(path->dir, path->base,
			  O_WRONLY | O_NOCTTY | O_CLOEXEC | (path->is_proc_link ? 0 : O_NOFOLLOW));
	if (file->fd < 0 || fstat(file->fd, &status) < 0)
		return error_errno(err, "%s", file->name);
	return S_ISREG(status.st_mode)
		       ? error_set(err, "%s was replaced as it was opened", file->name)
		       : 0;
}

int outfile_open(struct outfile *file, const char *name, enum outfile_mode mode, struct error *err)
{
	int stream = streq(name, "-") ? STDOUT_FILENO : -1;
	struct stat status;

	*file = (struct outfile){ name, mode, -1 };
	if (stream < 0 && stat(name, &status) == 0)
		stream = own_stream(name, &status);
	file->is_stream = stream >= 0;
	if (file->is_stream) {
		file->fd = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		return file->fd < 0 ? error_errno(err, "%s", name) : 0;
	}
	if (out_path_open(&file->path, name, err) < 0)
		return -1;
	if (file->path.exists && !S_ISREG(file->path.status.st_mode))
		return open_in_place(file, err);
	file->regular = true;
	if (open_regular(file, err) < 0)
		return -1;
	outfile_set_append(file, true);
	return 0;
}

static void cut_back(struct outfile *file, off_t length)
{
	if (file->regular && ftruncate(file->fd, length) == 0)
		file->length = length;
}

static int write_without_blocking(struct outfile *file, struct substr bytes, struct error *err)
{
	if (backlog_len(&file->backlog) > MOST_BACKLOG)
		return error_set(err, "%s: its reader is more than 64 MiB behind", file->name);
	buf_add(&file->backlog.bytes, bytes.at, bytes.len);
	file->length += (off_t)bytes.len;
	if (backlog_send(&file->backlog, file->fd) == 0)
		return 0;
	file->backlog.sent = file->backlog.bytes.len;
	return error_errno(err, "%s", file->name);
}

int outfile_write(struct outfile *file, struct substr bytes, struct error *err)
{
	if (file->never_blocks && !file->regular)
		return write_without_blocking(file, bytes, err);
	if (fd_write_all(file->fd, bytes.at, bytes.len) == 0) {
		file->length += (off_t)bytes.len;
		return 0;
	}
	error_format_errno(err, "%s", file->name);
	cut_back(file, file->length);
	return -1;
}

int outfile_commit(struct outfile *file, struct error *err)
{
	if (file->temporary) {
		const struct out_path *path = &file->path;
		AUTO_FREE char *old = xasprintf("%s.old", path->base);

		if (file->mode == OUTFILE_ROTATE &&
		    renameat(path->dir, path->base, path->dir, old) < 0 && errno != ENOENT)
			return error_errno(err, "cannot keep %s as %s", file->name, old);
		/* If the command has removed the temporary, rescue_removed_file() saves it. */
		if (renameat(path->dir, file->temporary, path->dir, path->base) < 0 &&
		    (errno != ENOENT || file->mode != OUTFILE_ROTATE))
			return error_errno(err, "%s", file->name);
		free(file->temporary);
		file->temporary = NULL;
	}
	file->created = false;
	file->committed = file->length;
	return 0;
}

/* Writes append, so the file stays short. Only cut_back() could fill it up again, with zeros. */
bool outfile_was_truncated(const struct outfile *file)
{
	struct stat status;
	char first;

	return (fstat(file->fd, &status) == 0 && status.st_size < file->committed) ||
	       (pread(file->fd, &first, 1, 0) == 1 && !first);
}

void outfile_resume(struct outfile *file)
{
	struct error ignored;

	outline_free(&file->earlier);
	if (outline_read(&file->earlier, file->fd, file->name, &ignored) < 0)
		outline_free(&file->earlier);
	cut_torn_tail(file);
}

int outfile_close(struct outfile *file, struct error *err)
{
	int status = 0;

	if (!file->name)
		return 0;
	if (file->temporary || file->created)
		unlinkat(file->path.dir, file->temporary ? file->temporary : file->path.base, 0);
	else if (file->length > file->committed)
		cut_back(file, file->committed);
	if (file->fd >= 0 && close(file->fd) < 0)
		status = error_errno(err, "%s", file->name);
	free(file->temporary);
	out_path_close(&file->path);
	buf_free(&file->backlog.bytes);
	outline_free(&file->earlier);
	*file = (struct outfile){ 0 };
	return status;
}
