#include "schedstats/capture/trim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "lib/fd.h"
#include "schedstats/capture/file_access.h"

/* So a trim leaves at most a quarter more than it must. */
#define CHECKPOINTS_IN_KEPT_TIME 4
/* A run counts for at least this part of the kept time, or restarts could fill the disk. */
#define RUNS_IN_KEPT_TIME 100
/* FILE.old may take this part of the disk's room. */
#define ROOM_FOR_OLD 10
#define MOVE_SIZE ((size_t)1 << 20)

/* It is always the same, so that kills leave one such file at most. */
static char *temporary_name(const struct outfile *file)
{
	return xasprintf(".%.200s.trimming", file->path.base);
}

static void remove_temporary(const struct outfile *file)
{
	AUTO_FREE char *name = temporary_name(file);

	unlinkat(file->path.dir, name, 0);
}

void trimmer_begin(struct trimmer *trimmer, const struct outfile *file)
{
	uint64_t at_ns = 0;

	remove_temporary(file);
	trimmer->points.len = 0;
	vec_for_each(run, &file->earlier.runs) {
		const uint64_t length_ns = run->last_ns - run->first_ns;

		*vec_add(&trimmer->points) = (struct trim_point){ (off_t)run->offset, at_ns };
		vec_for_each(place, &run->checkpoints)
			*vec_add(&trimmer->points) = (struct trim_point){
				(off_t)place->offset,
				at_ns + MIN(place->clocks.ns[CLOCK_KIND_MONOTONIC] - run->first_ns,
					    length_ns),
				POINT_EARLIER_CHECKPOINT, run->header
			};
		at_ns += MAX(length_ns, trimmer->keep_ns / RUNS_IN_KEPT_TIME);
	}
	*vec_add(&trimmer->points) = (struct trim_point){ file->length, at_ns };
	trimmer->earlier_ns = at_ns;
	trimmer->first_ns = 0;
}

static uint64_t recorded_ns(const struct trimmer *trimmer, uint64_t now_ns)
{
	return trimmer->earlier_ns + (trimmer->first_ns ? now_ns - trimmer->first_ns : 0);
}

void trimmer_add_sample(struct trimmer *trimmer, off_t offset, uint64_t now_ns, bool is_checkpoint)
{
	if (!trimmer->first_ns)
		trimmer->first_ns = now_ns;
	else if (is_checkpoint && trimmer->keep_ns)
		*vec_add(&trimmer->points) =
			(struct trim_point){ offset, recorded_ns(trimmer, now_ns),
					     POINT_OWN_CHECKPOINT };
}

uint64_t trimmer_spacing_ns(const struct trimmer *trimmer)
{
	return trimmer->keep_ns ? trimmer->keep_ns / CHECKPOINTS_IN_KEPT_TIME : UINT64_MAX;
}

uint64_t trimmer_room(const struct outfile *file)
{
	struct statvfs disk;

	/* ramfs has no size. */
	if (fstatvfs(file->fd, &disk) < 0 || !disk.f_blocks)
		return UINT64_MAX;
	return (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
}

static uint64_t bytes_from(const struct outfile *file, const struct trim_point *point)
{
	return (uint64_t)(file->length - point->offset);
}

bool trimmer_needs_checkpoint(const struct trimmer *trimmer, const struct outfile *file)
{
	return trimmer->keep_ns &&
	       bytes_from(file, vec_last(&trimmer->points)) >
		       MAX(trimmer_room(file), (uint64_t)file->length / CHECKPOINTS_IN_KEPT_TIME);
}

size_t trimmer_expired(const struct trimmer *trimmer, uint64_t now_ns)
{
	size_t point = 0;

	while (point + 1 < trimmer->points.len &&
	       trimmer->points.at[point + 1].at_ns + trimmer->keep_ns <=
		       recorded_ns(trimmer, now_ns))
		point++;
	return point;
}

/* On a small disk, waiting for twice the time would leave no room for the copy. */
bool trimmer_is_due(const struct trimmer *trimmer, const struct outfile *file, uint64_t now_ns,
		    uint64_t interval_ns)
{
	const size_t point = trimmer_expired(trimmer, now_ns);

	return point && (recorded_ns(trimmer, now_ns) + interval_ns - trimmer->points.at[0].at_ns >=
				 2 * trimmer->keep_ns ||
			 trimmer_room(file) / 2 < bytes_from(file, &trimmer->points.at[point]));
}

/*
 * The latest samples matter most, but not at the price of the rest. If others fill the disk, they
 * may take what is dropped. So the file must grow back before more goes, and most of it must stay.
 */
bool trimmer_may_drop_early(const struct trimmer *trimmer, const struct outfile *file, off_t needed)
{
	const uint64_t length = (uint64_t)file->length;
	struct statvfs disk;

	if (trimmer->points.len < 2)
		return false;
	if (fstatvfs(file->fd, &disk) == 0 && disk.f_blocks &&
	    2 * length >= (uint64_t)disk.f_blocks * disk.f_frsize)
		return true;
	return file->length + needed >= trimmer->regrown_length &&
	       trimmer->points.at[1].offset <= file->length / 2;
}

bool trimmer_was_removed(const struct outfile *file)
{
	struct stat mine;

	return fstat(file->fd, &mine) == 0 && !mine.st_nlink;
}

bool trimmer_has_lost_name(const struct outfile *file)
{
	struct stat mine, named;

	return fstat(file->fd, &mine) == 0 &&
	       fstatat(file->path.dir, file->path.base, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	       (named.st_dev != mine.st_dev || named.st_ino != mine.st_ino);
}

/* Without the sync, a crash of the machine could leave the name on an empty file. */
static int fill(int fd, const struct outfile *file, struct substr header, off_t offset, off_t end)
{
	if (fd_write_all(fd, header.at, header.len) < 0)
		return -1;
	while (offset < end) {
		const ssize_t sent = sendfile(fd, file->fd, &offset, (size_t)(end - offset));

		errno = sent ? errno : ENODATA;
		if (sent <= 0)
			return -1;
	}
	return fdatasync(fd);
}

/* Gives the copy's descriptor, locked, or -1. */
static int copy_as(const char *name, const struct outfile *file, struct substr header, off_t offset,
		   off_t end)
{
	AUTO_FREE char *temporary = temporary_name(file);
	struct stat mine;
	int fd, saved;

	if (fstat(file->fd, &mine) < 0)
		return -1;
	remove_temporary(file);
	fd = openat(file->path.dir, temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	if (fd < 0)
		return -1;
	flock(fd, LOCK_EX | LOCK_NB);
	outfile_guard(fd);
	file_copy_access(fd, file->fd, &mine);
	if (fill(fd, file, header, offset, end) == 0 &&
	    renameat(file->path.dir, temporary, file->path.dir, name) == 0)
		return fd;
	saved = errno;
	close(fd);
	remove_temporary(file);
	errno = saved;
	return -1;
}

static int write_at(int fd, struct substr bytes, off_t *offset)
{
	const ssize_t put = pwrite(fd, bytes.at, bytes.len, *offset);

	*offset += MAX(put, 0);
	errno = put < 0 ? errno : ENOSPC;
	return put == (ssize_t)bytes.len ? 0 : -1;
}

/*
 * If this is cut short, the samples that were moved are followed by damage and then by the rest,
 * which a reader gets past. *end is how far the file was overwritten.
 */
static int move_to_front(const struct outfile *file, struct substr header, off_t offset, off_t *end)
{
	AUTO_FREE char *piece = mem_must(malloc(MOVE_SIZE));

	if (write_at(file->fd, header, end) < 0)
		return -1;
	while (offset < file->length) {
		const ssize_t got = pread(file->fd, piece, MOVE_SIZE, offset);

		errno = got ? errno : ENODATA;
		if (got <= 0 || write_at(file->fd, (struct substr){ piece, (size_t)got }, end) < 0)
			return -1;
		offset += got;
	}
	return fdatasync(file->fd) < 0 ? -1 : ftruncate(file->fd, *end);
}

static bool was_moved_away(const struct outfile *file)
{
	struct stat mine;

	return fstat(file->fd, &mine) == 0 && mine.st_nlink &&
	       faccessat(file->path.dir, file->path.base, F_OK, 0) < 0;
}

static int rewrite(struct trimmer *trimmer, struct outfile *file, struct substr header,
		   off_t offset)
{
	off_t overwritten = 0;
	int fd = -1;

	errno = ENOSPC;
	if (trimmer_room(file) > header.len + (uint64_t)(file->length - offset))
		fd = copy_as(file->path.base, file, header, offset, file->length);
	if (fd >= 0) {
		fd_close(&file->fd);
		file->fd = fd;
		return 0;
	}
	if ((errno != ENOSPC && errno != EDQUOT) || (off_t)header.len >= offset)
		return -1;
	if (!was_moved_away(file) && move_to_front(file, header, offset, &overwritten) == 0)
		return 0;
	errno = overwritten ? errno : ENOSPC;
	while (trimmer->points.len > 1 && trimmer->points.at[1].offset < overwritten)
		vec_remove(&trimmer->points, 1);
	return -1;
}

int trimmer_trim(struct trimmer *trimmer, struct outfile *file, size_t point, struct substr header,
		 struct error *err)
{
	const off_t offset = trimmer->points.at[point].offset, shift = offset - (off_t)header.len;
	int status;

	outfile_set_append(file, false); /* pwrite() would append too */
	status = rewrite(trimmer, file, header, offset);
	outfile_set_append(file, true);
	if (status < 0)
		return error_errno(err, "cannot trim %s", file->name);
	file->length -= shift;
	file->committed = MAX(file->committed - shift, 0);
	trimmer->points.len -= point;
	memmove(trimmer->points.at, trimmer->points.at + point,
		trimmer->points.len * sizeof(*trimmer->points.at));
	vec_for_each(kept, &trimmer->points)
		kept->offset -= shift;
	return 0;
}

void trimmer_save_earlier(const struct trimmer *trimmer, const struct outfile *file)
{
	AUTO_FREE char *name = xasprintf("%s.old", file->path.base);
	off_t end = 0;
	int fd = -1;

	vec_for_each(point, &trimmer->points)
		if (point->kind == POINT_RUN_START)
			end = point->offset;
	if (end && (uint64_t)end < trimmer_room(file) / ROOM_FOR_OLD)
		fd = copy_as(name, file, substr_of(""), 0, end);
	fd_close(&fd);
}
