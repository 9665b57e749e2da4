/*
 * What a recording may hold. A small file can unpack to any size, so each of these bounds the
 * memory or the time that reading one takes. schedstats.data(5) lists them.
 */
#ifndef PARSE_RECORDING_LIMITS_H
#define PARSE_RECORDING_LIMITS_H

#include <stdint.h>

#define MIB (UINT64_C(1) << 20)

/* A file's text may be so large, and so many times the file beyond that. */
#define TEXT_ALLOWANCE (256 * MIB)
#define MAX_EXPANSION 500

/* Of an input that is read without --run. */
#define MAX_RUNS 10000

/* Of a run's lines other than samples: its header, command, settings and notes. */
#define MAX_DETAIL_BYTES (16 * MIB)
/* A run may have so many threads, and one more for so many bytes of the file. */
#define THREAD_ALLOWANCE 500000
#define LEAST_BYTES_A_THREAD 4
/* A sample takes time for each CPU number up to its highest. So many of those may be unused. */
#define MAX_UNUSED_CPUS 100000000
/* Of one sample. */
#define MAX_MEMBERS 250000     /* threads, cgroups, and long waits */
#define MAX_READINGS (1 << 20) /* counts of interrupts, and of events */
#define MAX_CPU_PAIRS (1 << 22)
#define MAX_DECISION_COUNTS (1 << 22)
#define MAX_DOMAIN_SETTINGS 1024
#define MAX_BUCKETS (1 << 23)
#define MAX_WAIT_PARTS (1 << 21)
/* Of an interrupt's name and description. */
#define MAX_INTERRUPT_TEXT 960
/* Of all the different paths, names and sets of CPUs in the input. */
#define MAX_NAME_BYTES (128 * MIB)
/* Of the latest lines from before --from. */
#define MAX_LATEST_BYTES (128 * MIB)
/*
 * Any user with a delegated cgroup can make paths of 16 KiB. So those two limits leave half their
 * room to texts of at most this length, and a longer one that does not fit is only left out.
 */
#define USUAL_TEXT 1024
/* Of a sample that `export` copies, with the run's other lines. */
#define MAX_COPIED_SAMPLE (256 * MIB)
/* Of lines that cannot be read. */
#define MAX_BAD_LINES 1000000
#define MAX_BAD_BYTES (64 * MIB)

#endif
