/* The text inside a recording, which its checksums would keep from the other target. */
#include "parse/recording/frames.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct frame_writer writer;

	read_and_report(frame_pack(&writer, (struct substr){ (const char *)data, size }));
	return 0;
}
