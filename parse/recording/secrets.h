/* Keeps passwords and tokens out of a recording, and out of what is shown of an older one. */
#ifndef PARSE_RECORDING_SECRETS_H
#define PARSE_RECORDING_SECRETS_H

#include "parse/run.h"

/* Masks them in the command, the kernel's command line and the labels of `bench`. */
void run_mask_secrets(struct run_info *info);

#endif
