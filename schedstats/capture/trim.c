#include "schedstats/capture/trim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/fd.h"

/* So a trim leaves at most a quarter more than it must. */
#define CHECKPOINTS_IN_KEPT_TIME 4

uint64_t trimmer_spacing_ns(const struct trimmer *trimmer)
{
	return trimmer->keep_ns ? trimmer->keep_ns / CHECKPOINTS_IN_KEPT_TIME : UINT64_MAX;
}

static size_t count_old_enough(const struct trimmer *trimmer, uint64_t now_ns)
{
	size_t count = 0;

	while (count < trimmer->checkpoints.len &&
	       now_ns - trimmer->checkpoints.at[count].at_ns >= trimmer->keep_ns)
		count++;
	return count;
}

bool trimmer_is_due(const struct trimmer *trimmer, uint64_t now_ns, uint64_t interval_ns)
{
	return trimmer->keep_ns &&
	       now_ns + interval_ns - trimmer->start_ns >= 2 * trimmer->keep_ns &&
	       count_old_enough(trimmer, now_ns);
}

/* It is always the same, so that kills leave one such file at most. */
static char *temporary_name(const struct outfile *file)
{
	return xasprintf(".%.200s.trimming", file->path.base);
}

void trimmer_clean(const struct outfile *file)
{
	AUTO_FREE char *name = temporary_name(file);

	unlinkat(file->path.dir, name, 0);
}

/* Without the sync, a crash of the machine could leave the name on an empty file. */
static int fill(int fd, const struct outfile *file, struct substr header, off_t offset)
{
	if (fd_write_all(fd, header.at, header.len) < 0)
		return -1;
	while (offset < file->length) {
		const ssize_t sent =
			sendfile(fd, file->fd, &offset, (size_t)(file->length - offset));

		errno = sent ? errno : ENODATA;
		if (sent <= 0)
			return -1;
	}
	return fdatasync(fd);
}

bool trimmer_has_lost_name(const struct outfile *file)
{
	struct stat mine, named;

	return fstat(file->fd, &mine) == 0 &&
	       fstatat(file->path.dir, file->path.base, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	       (named.st_dev != mine.st_dev || named.st_ino != mine.st_ino);
}

int trimmer_trim(struct trimmer *trimmer, struct outfile *file, struct substr header,
		 uint64_t now_ns, struct error *err)
{
	const size_t dropped = count_old_enough(trimmer, now_ns);
	const struct kept_checkpoint first = trimmer->checkpoints.at[dropped - 1];
	const off_t shift = first.offset - (off_t)header.len;
	AUTO_FREE char *name = temporary_name(file);
	struct stat mine;
	int fd;

	if (fstat(file->fd, &mine) < 0)
		return error_errno(err, "cannot trim %s", file->name);
	trimmer_clean(file);
	fd = openat(file->path.dir, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd >= 0) {
		flock(fd, LOCK_EX | LOCK_NB);
		outfile_guard(fd);
		outfile_copy_access(fd, file->fd, &mine);
	}
	if (fd < 0 || fill(fd, file, header, first.offset) < 0 ||
	    renameat(file->path.dir, name, file->path.dir, file->path.base) < 0) {
		error_format_errno(err, "cannot trim %s", file->name);
		fd_close(&fd);
		trimmer_clean(file);
		return -1;
	}
	fd_close(&file->fd);
	file->fd = fd;
	file->committed = file->length -= shift;
	trimmer->start_ns = first.at_ns;
	for (size_t i = 0; i < dropped; i++)
		vec_remove(&trimmer->checkpoints, 0);
	vec_for_each(checkpoint, &trimmer->checkpoints)
		checkpoint->offset -= shift;
	return 0;
}
