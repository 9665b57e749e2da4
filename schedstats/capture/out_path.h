/*
 * Where a file that we write goes. Each step of the path is opened once and checked through its
 * descriptor, so that nobody can swap in a symbolic link between the check and the write.
 */
#ifndef CAPTURE_OUT_PATH_H
#define CAPTURE_OUT_PATH_H

#include <sys/stat.h>

#include "lib/text.h"

struct out_path {
	int dir;    /* an O_PATH descriptor */
	char *base; /* the name in it, which may not exist yet */
	bool exists;
	struct stat status;
	bool is_proc_link; /* such as /proc/self/fd/1, which only the kernel can follow */
};

/* Refuses another user's symbolic link. Close it even if this fails. */
int out_path_open(struct out_path *path, const char *name, struct error *err);
void out_path_close(struct out_path *path);
#define AUTO_OUT_PATH __attribute__((cleanup(out_path_close)))

#endif
