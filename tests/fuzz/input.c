/* Any input. The seeds steer it: to text, to perf.data, or to a recording's frames. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_and_report((struct substr){ (const char *)data, size });
	return 0;
}
