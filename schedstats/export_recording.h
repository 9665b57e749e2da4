/* export --format recording: a part of a recording, or one without its names. */
#ifndef SCHEDSTATS_EXPORT_RECORDING_H
#define SCHEDSTATS_EXPORT_RECORDING_H

#include "lib/spool.h"
#include "schedstats/options.h"

/* It prints any error, and gives an exit status. */
int export_recording(const struct options *options, struct spool *out);

#endif
