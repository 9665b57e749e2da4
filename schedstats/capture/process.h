/* The files of a process under /proc. */
#ifndef CAPTURE_PROCESS_H
#define CAPTURE_PROCESS_H

#include "schedstats/capture/sysroot.h"

/* Fields of a stat file, numbered as proc(5) numbers them. */
enum { STAT_PARENT = 4, STAT_START_TIME = 22 };

uint64_t process_stat_field(const char *stat, unsigned field);
/* What follows a heading such as "\nState:". Empty if `status` is NULL or lacks it. */
struct substr process_status_field(const char *status, const char *heading);
/* Gives the process that a thread or process id belongs to, or 0 if it has ended. */
uint32_t process_of(const struct sysroot *root, uint32_t id);

#endif
