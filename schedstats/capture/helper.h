/* A process that is forked to undo something when the recorder ends, however that is. */
#ifndef CAPTURE_HELPER_H
#define CAPTURE_HELPER_H

#include <stddef.h>

/*
 * In the child: blocks every signal, leaves the process group, and closes all but `kept`. `name`
 * differs from ours so that `pkill -9 schedstats` spares it.
 */
void helper_begin(const char *name, const int *kept, size_t count);

#endif
