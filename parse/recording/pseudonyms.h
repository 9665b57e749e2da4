/*
 * Replaces names by numbered ones. Equal names stay equal, and different ones different. What the
 * findings go by stays too: a pool's common stem, a cgroup's kind and place, and the kernel's own
 * names. The numbers are in the order of first use, so they say nothing about a name.
 */
#ifndef PARSE_RECORDING_PSEUDONYMS_H
#define PARSE_RECORDING_PSEUDONYMS_H

#include "lib/map.h"
#include "lib/text.h"

enum name_kind {
	NAME_HOST,
	NAME_BOOT,
	NAME_WORD,
	NAME_TASK,
	NAME_DIGITS,
	NAME_CGROUP,
	NR_NAME_KINDS
};

/* A zeroed one is empty. */
struct pseudonyms {
	struct map numbers[NR_NAME_KINDS]; /* by a hash of the name */
};

/* Each appends nothing for an empty name. The first is for a host, a boot or a word. */
void pseudonym_put(struct buf *out, struct pseudonyms *known, enum name_kind kind,
		   struct substr name);
void pseudonym_put_task(struct buf *out, struct pseudonyms *known, struct substr name);
void pseudonym_put_cgroup(struct buf *out, struct pseudonyms *known, struct substr path);
void pseudonyms_free(struct pseudonyms *known);

#endif
