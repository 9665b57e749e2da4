/* The flags and tunables of each CPU's domains: from debugfs, or else with BPF. */
#ifndef CAPTURE_DOMAIN_SETTINGS_H
#define CAPTURE_DOMAIN_SETTINGS_H

#include "parse/sources/topology.h"
#include "schedstats/capture/sysroot.h"
#include "schedstats/capture/trace/domain_reader.h"

/* The domains of one index that are set alike. */
struct alike_domains {
	uint32_t index;
	uint64_t tunables[NR_DOMAIN_TUNABLES];
	char *flags;
	struct cpuset cpus;
};

struct domain_settings {
	struct alike_domains *at;
	size_t len, cap;
};

/* Opens the reader only if debugfs does not have them. */
void domain_settings_prepare(struct domain_reader *reader, const struct sysroot *root);
/* Fills an empty list, which stays so if they cannot be read. */
void domain_settings_read(struct domain_settings *settings, const struct domain_reader *reader,
			  const struct sysroot *root);
void domain_settings_free(struct domain_settings *settings);

#endif
