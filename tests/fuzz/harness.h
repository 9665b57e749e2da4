/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "lib/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * Reads the bytes as any input is read and, if they make a run, prints, exports and compares it in
 * every form.
 */
void read_and_report(struct substr bytes);

#endif
