/* Reads the cpu lines of /proc/stat. */
#include "schedstats/capture/sources/source.h"
#include <linux/magic.h>
#include <sys/vfs.h>

#include "parse/sources/cpu_time.h"

/* lxcfs puts a container's own times there, even if it has every CPU. */
static bool is_emulated(const struct sampling *sampling, const struct polled_file *stat)
{
	struct statfs fs;

	return sysroot_is_live(&sampling->root) && fstatfs(stat->fd, &fs) == 0 &&
	       fs.f_type != PROC_SUPER_MAGIC;
}

static int read_source(void *state, struct sampling *sampling, struct buf *text, struct error *err)
{
	struct polled_file *stat = state;
	struct substr rest;

	(void)err;
	stat->path = "proc/stat";
	if (polled_read(&sampling->root, stat, text) < 0 || is_emulated(sampling, stat))
		text->len = 0;
	/* The lines after these, of interrupts above all, are large and are not used. */
	for (rest = substr_of_buf(text); substr_starts(rest, "cpu");)
		substr_cut(&rest, '\n');
	text->len -= rest.len;
	return 0;
}

static void close_source(void *state)
{
	polled_close(state);
}

const struct source_sampler cpu_time_sampler = {
	.parser = &cpu_time_parser,
	.state_size = sizeof(struct polled_file),
	.read = read_source,
	.close = close_source,
};
