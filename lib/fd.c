#include "lib/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

int fd_read_all(int fd, struct buf *out)
{
	for (;;) {
		char *room = buf_room(out, 4096);
		const ssize_t got = read(fd, room, out->cap - out->len - 1);

		if (got > 0)
			out->len += (size_t)got;
		else if (got == 0 || errno != EINTR)
			return (int)got;
	}
}

int fd_write_all(int fd, const void *bytes, size_t len)
{
	for (size_t done = 0; done < len;) {
		const ssize_t put = write(fd, (const char *)bytes + done, len - done);

		if (put >= 0)
			done += (size_t)put;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

const char *temporary_dir(void)
{
	const char *dir = getenv("TMPDIR");

	return dir && *dir ? dir : "/tmp";
}

int fd_temporary(void)
{
	AUTO_FREE char *path = xasprintf("%s/schedstats.XXXXXX", temporary_dir());
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

int fd_temporary_copy(int fd, off_t length)
{
	int copy = fd_temporary();
	ssize_t sent = 1;

	for (off_t offset = 0; copy >= 0 && sent > 0 && offset < length;)
		sent = sendfile(copy, fd, &offset, (size_t)(length - offset));
	if (sent < 0 || (copy >= 0 && lseek(copy, 0, SEEK_SET) < 0))
		fd_close(&copy);
	return copy;
}

void fd_close(int *fd)
{
	const int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}
