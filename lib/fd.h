/* Whole reads and writes on descriptors. Failures give -1 and leave errno. */
#ifndef LIB_FD_H
#define LIB_FD_H

#include <sys/types.h>

#include "lib/buf.h"

/* Appends until end of file: a short read is not the end, and procfs sizes mean nothing. */
int fd_read_all(int fd, struct buf *out);
int fd_write_all(int fd, const void *bytes, size_t len);
/* $TMPDIR or /tmp. */
const char *temporary_dir(void);
/* A nameless file there. */
int fd_temporary(void);
/* The same, with the first so many bytes of a file in it. It is rewound. */
int fd_temporary_copy(int fd, off_t length);

/* Closes *fd unless it is -1, and sets it to -1. Preserves errno. */
void fd_close(int *fd);
#define AUTO_FD __attribute__((cleanup(fd_close)))

#endif
