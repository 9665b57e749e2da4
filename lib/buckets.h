/*
 * The buckets of a histogram of nanoseconds: eight for each power of two, so that the middle of one
 * is within 6.25% of any value in it. Recordings hold these numbers, and the BPF programs use them
 * too.
 */
#ifndef LIB_BUCKETS_H
#define LIB_BUCKETS_H

#include <linux/types.h>

#define BUCKET_BITS 3
/* The last takes everything from about 2.3 hours up. */
#define NR_BUCKETS 328

/* Without a branch or a loop, for the BPF verifier's sake. */
static inline __u32 bucket_of(__u64 ns)
{
	__u64 rest = ns >> BUCKET_BITS | 1, shift = 0, bucket;

#define NARROW(bits)                                                                   \
	do {                                                                           \
		const __u64 step = ((((__u64)1 << (bits)) - 1 - rest) >> 63) * (bits); \
		rest >>= step;                                                         \
		shift += step;                                                         \
	} while (0)
	NARROW(32);
	NARROW(16);
	NARROW(8);
	NARROW(4);
	NARROW(2);
	NARROW(1);
#undef NARROW
	bucket = (shift << BUCKET_BITS) + (ns >> shift);
	return bucket < NR_BUCKETS ? (__u32)bucket : NR_BUCKETS - 1;
}

static inline __u64 bucket_start(__u32 bucket)
{
	const __u32 shift = bucket >> BUCKET_BITS ? (bucket >> BUCKET_BITS) - 1 : 0;

	return (__u64)(bucket - (shift << BUCKET_BITS)) << shift;
}

#endif
