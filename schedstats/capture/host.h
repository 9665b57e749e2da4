/* What a recording says of its machine. All of it is optional: what cannot be read is left out. */
#ifndef CAPTURE_HOST_H
#define CAPTURE_HOST_H

#include "parse/sample.h"
#include "schedstats/capture/sysroot.h"

/* The kernel, its command line, the boot id, the host's name and HZ. */
void host_identify(const struct sysroot *root, struct run_info *info);
/* Scheduler features, tunables and governors, for `diff` to compare. */
void host_read_settings(const struct sysroot *root, struct run_info *info);

#endif
