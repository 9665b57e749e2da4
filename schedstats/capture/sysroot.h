/* Every read of /proc, /sys and /run starts here: at "/", or at a tree given with --sysroot. */
#ifndef CAPTURE_SYSROOT_H
#define CAPTURE_SYSROOT_H

#include "lib/cpuset.h"

#define CPU_DIR "sys/devices/system/cpu"
#define PMU_DIR "sys/bus/event_source/devices"
#define SCHED_DEBUG_DIR "sys/kernel/debug/sched"

struct sysroot {
	int dir;
	const char *label; /* "" for the live system */
};

/* `path` may be NULL for the live system. */
int sysroot_open(struct sysroot *root, const char *path, struct error *err);
void sysroot_close(struct sysroot *root);

static inline bool sysroot_is_live(const struct sysroot *root)
{
	return !*root->label;
}

/* Paths have no leading slash, or openat() would ignore the root. Failures leave errno. */
int sysroot_openf(const struct sysroot *root, int flags, const char *format, ...) PRINTF(3);
/* Puts the file's text in `out`, without the blanks around it, and gives it; or gives NULL. */
const char *sysroot_read(const struct sysroot *root, struct buf *out, const char *format, ...)
	PRINTF(3);
/* The same for a file that ends in a name, whose blanks are part of it. */
const char *sysroot_read_name(const struct sysroot *root, struct buf *out, const char *format, ...)
	PRINTF(3);
/* True if the file is there and holds a CPU list. */
bool sysroot_cpus(const struct sysroot *root, struct cpuset *cpus, const char *format, ...)
	PRINTF(3);

struct names {
	char **at;
	size_t len, cap;
};

/* Appends a directory's entries, in natural order. */
bool sysroot_list(const struct sysroot *root, struct names *names, const char *format, ...)
	PRINTF(3);
void names_free(struct names *names);
#define AUTO_NAMES __attribute__((cleanup(names_free)))

/* A file that is read with every sample. Start with only its path set. */
/* These two moved to SCHED_DEBUG_DIR in Linux 5.13. */
const char *sysroot_features_file(const struct sysroot *root);
const char *sysroot_domains_dir(const struct sysroot *root);
/* True if securityfs says that the kernel's lockdown is at this level. */
bool sysroot_has_lockdown(const struct sysroot *root, const char *level);

struct polled_file {
	const char *path;
	int fd;
	bool is_open;
	bool missing; /* on the live system, where it will not appear later */
};

/* Replaces `text` with the file's, followed by a NUL. */
int polled_read(const struct sysroot *root, struct polled_file *file, struct buf *text);
void polled_close(struct polled_file *file);

#endif
