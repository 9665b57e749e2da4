/* From a name that --set takes to the files that it means. */
#ifndef CAPTURE_TUNABLE_NAMES_H
#define CAPTURE_TUNABLE_NAMES_H

#include "schedstats/capture/tunable_file.h"

struct tunable {
	char *name;
	enum {
		TUNABLE_FILE,
		TUNABLE_FEATURE,
		TUNABLE_PER_CPU,
		TUNABLE_OF_DOMAINS,
		TUNABLE_GOVERNOR
	} kind;
	/* A path; a folder that has one for each CPU; or for domains, "MC" or "domain1". */
	char *where;
	char *what; /* the feature, or the file within each folder */
	char *cpu;  /* for domains: "cpu3", or NULL for all */
};

/* There is nothing to free after an error. */
int tunable_find(const struct sysroot *root, const char *name, struct tunable *tunable,
		 struct error *err);
/* Its files as the machine is now; hotplug changes them. It is an error if there are none. */
int tunable_list_files(const struct sysroot *root, const struct tunable *tunable,
		       struct tunable_files *files, struct error *err);
void tunable_free(struct tunable *tunable);

#endif
