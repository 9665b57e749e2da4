#include "schedstats/capture/out_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/fd.h"

#define MOST_LINKS 40
#define STEP_FLAGS (O_PATH | O_CLOEXEC)

struct walk {
	struct out_path *path;
	const char *name;
	char *rest; /* what is still to be walked from path->dir */
	unsigned links;
};

static int change_dir(struct out_path *path, int dir)
{
	fd_close(&path->dir);
	path->dir = dir;
	return dir < 0 ? -1 : 0;
}

/* Takes the next name off the front of the rest. */
static int next_step(struct walk *walk)
{
	AUTO_FREE char *text = walk->rest;
	const char *start = text + strspn(text, "/"), *end = start + strcspn(start, "/");

	free(walk->path->base);
	walk->path->base = *start ? xstrndup(start, (size_t)(end - start)) : xstrdup(".");
	/* A final slash asks for a directory. */
	walk->rest = xstrdup(!*end ? "" : end[strspn(end, "/")] ? end + strspn(end, "/") : ".");
	return text[0] == '/' ? change_dir(walk->path, open("/", STEP_FLAGS)) : 0;
}

static int splice_link(struct walk *walk, int link)
{
	char target[PATH_MAX], *rest = walk->rest;
	const ssize_t len = readlinkat(link, "", target, sizeof(target));

	if (len < 0)
		return -1;
	if (++walk->links > MOST_LINKS) {
		errno = ELOOP;
		return -1;
	}
	walk->rest = xasprintf("%.*s%s%s", (int)len, target, *rest ? "/" : "", rest);
	free(rest);
	return 0;
}

/* Gives 1 if the walk ends at this link, which is in procfs. */
static int follow_proc_link(struct walk *walk, int link)
{
	struct out_path *path = walk->path;

	if (*walk->rest)
		return change_dir(path, openat(path->dir, path->base, STEP_FLAGS | O_DIRECTORY));
	if (fstatat(path->dir, path->base, &path->status, 0) < 0)
		return -1;
	/* A regular file is replaced in its own directory, so its name is needed. */
	if (S_ISREG(path->status.st_mode))
		return splice_link(walk, link);
	path->exists = path->is_proc_link = true;
	return 1;
}

/* Gives 1 at the end of the path, and 0 before it. */
static int step(struct walk *walk, struct error *err)
{
	struct out_path *path = walk->path;
	AUTO_FD int fd =
		next_step(walk) < 0 ? -1 : openat(path->dir, path->base, STEP_FLAGS | O_NOFOLLOW);
	struct statfs filesystem;
	int status;

	if (fd < 0 && errno == ENOENT && !*walk->rest)
		return 1;
	if (fd < 0 || fstat(fd, &path->status) < 0)
		return error_errno(err, "%s", walk->name);
	if (!S_ISLNK(path->status.st_mode)) {
		path->exists = !*walk->rest;
		status = path->exists ? 1 : change_dir(path, fcntl(fd, F_DUPFD_CLOEXEC, 0));
	} else if (path->status.st_uid && path->status.st_uid != geteuid()) {
		/* It could send root's writes wherever its owner chooses. */
		return error_set(err,
				 "%s: refusing to write through %s, another user's symbolic link",
				 walk->name, path->base);
	} else if (fstatfs(fd, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC) {
		status = follow_proc_link(walk, fd);
	} else {
		status = splice_link(walk, fd);
	}
	return status < 0 ? error_errno(err, "%s", walk->name) : status;
}

int out_path_open(struct out_path *path, const char *name, struct error *err)
{
	struct walk walk = { path, name, xstrdup(name) };
	int status = 0;

	*path = (struct out_path){ open(".", STEP_FLAGS) };
	while (status == 0)
		status = step(&walk, err);
	free(walk.rest);
	return MIN(status, 0);
}

void out_path_close(struct out_path *path)
{
	if (path->base)
		fd_close(&path->dir);
	free(path->base);
	path->base = NULL;
}
