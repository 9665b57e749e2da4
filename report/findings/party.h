/* The victims and the culprits of a finding. */
#ifndef REPORT_FINDINGS_PARTY_H
#define REPORT_FINDINGS_PARTY_H

#include "lib/buf.h"
#include "lib/map.h"
#include "parse/sources/threads.h"

enum party_kind { PARTY_THREAD, PARTY_PROCESS, PARTY_CGROUP, PARTY_INTERRUPT };

extern const char *const party_kind_names[];

/* The strings that it points to are the reader's, and last as long as the run. */
struct party {
	enum party_kind kind;
	char name[MAX_THREAD_NAME];
	uint32_t tid, pid;
	const char *cgroup;	 /* its own path, for a cgroup; NULL if unknown */
	const char *description; /* of an interrupt */
	double amount; /* the ns that a victim lost or a culprit ran; or the count of an interrupt
			*/
	bool in_workload;
};

struct parties {
	struct party *at;
	size_t len, cap;
};

struct party party_of_cgroup(const char *path, double amount, bool in_workload);
/* "make/4711", "api.service" or "irq 24 (eth0)". */
void party_put(struct buf *out, const struct party *party);

/* Sums parties, each under a key. A zeroed one is empty. */
struct party_tally {
	struct parties all;
	struct map by_key; /* an index plus one */
	double total;
};

/* The first party given for a key stands for all of them. */
void party_tally_add(struct party_tally *tally, uint64_t key, struct party party);
/* Appends the largest to `parties`, but none with under a tenth of the first. Gives how many. */
size_t party_tally_take(struct party_tally *tally, size_t most, struct parties *parties);
/* The same, but starting with `first`, which is a thread of the tally. */
void party_tally_take_after(struct party_tally *tally, struct party first, size_t most,
			    struct parties *parties);
void party_tally_free(struct party_tally *tally);
#define AUTO_TALLY __attribute__((cleanup(party_tally_free)))

#endif
