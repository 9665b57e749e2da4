/* Reads and writes one of the scheduler's settings. */
#ifndef CAPTURE_TUNABLE_FILE_H
#define CAPTURE_TUNABLE_FILE_H

#include "schedstats/capture/sysroot.h"

/*
 * The path of a domain's file has its level in place of "domainN", as in cpu3/MC/imbalance_pct.
 * Hotplug can give that level another N.
 */
struct tunable_file {
	char *path;
	char *feature; /* its name in that file; NULL if it has the file to itself */
};

struct tunable_files {
	struct tunable_file *at;
	size_t len, cap;
};

void tunable_files_free(struct tunable_files *files);
#define AUTO_FILES __attribute__((cleanup(tunable_files_free)))

/* The caller frees the value. Gives NULL and an error if it cannot be read. */
char *tunable_file_read(const struct sysroot *root, const struct tunable_file *file,
			struct error *err);
/* Fails unless the value then reads back. */
int tunable_file_write(const struct sysroot *root, const struct tunable_file *file,
		       const char *value, struct error *err);
/* True for the file of a domain that no longer exists. */
bool tunable_file_is_gone(const struct sysroot *root, const struct tunable_file *file);
bool tunable_values_agree(const char *one, const char *other);

/* Appends the levels of a CPU's domains, by index: "SMT", "MC", "NUMA", "NUMA2". */
void list_domain_levels(const struct sysroot *root, const char *cpu, struct names *levels);
/* Gives "on", "off", or NULL if the text of the features file does not have it. */
const char *feature_state(const char *features, const char *name);
/* Explains errno, as "; it needs root", or gives "". */
const char *why_refused(const struct sysroot *root, const char *path);

#endif
