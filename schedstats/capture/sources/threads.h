/* Samples the threads of a process and of its descendants, within a budget of time. */
#ifndef CAPTURE_SOURCES_THREADS_H
#define CAPTURE_SOURCES_THREADS_H

#include "lib/map.h"
#include "schedstats/capture/sysroot.h"

struct threads {
	const struct sysroot *root;
	uint64_t budget_ns;
	uint32_t ancestor;     /* 0 until there is one */
	struct map membership; /* an enum kinship for each process of the last scan */
	VEC(struct watched) queue;
	size_t cursor; /* the next to read, so that a sample goes on where the last stopped */
	struct map queued;
	struct buf text;
	struct cpuset allowed;
};

/* `ancestor` may be 0, and be set once the process has been started. */
void threads_open(struct threads *threads, const struct sysroot *root, uint32_t ancestor,
		  uint64_t interval_ns);
/* Appends a line for each thread that has run, waited or gone. Says whether it got to them all. */
bool threads_read(struct threads *threads, bool exhaustive, struct buf *out);
void threads_close(struct threads *threads);

/* Gives the process that a thread or process id belongs to, or 0 if it has ended. */
uint32_t process_of(const struct sysroot *root, uint32_t id);

#endif
