/* From the names of inputs, or from the live machine, to analysed runs. */
#ifndef SCHEDSTATS_LOAD_H
#define SCHEDSTATS_LOAD_H

#include "report/trees.h"
#include "schedstats/capture/machine.h"
#include "schedstats/options.h"

/* What it takes to read a recording again as it was. */
struct kept_input {
	int fd; /* start it at -1 */
	off_t length;
};

/* It must outlive what it loads, which shares its spans. */
struct loader {
	const struct options *options;
	bool hierarchy_only;
	struct span_table spans;
	struct sample sample;
	struct transcript *transcript; /* optional, as in struct reader */

	/* These are optional, and for the browser, which may read its inputs again. */
	struct kept_input *kept; /* one for each input */
	bool reads_kept;
	struct error *failure; /* gets an error of load_inputs() or load_sides(), unprinted */
	size_t inputs_read;
};

void loader_free(struct loader *loader);
#define AUTO_LOADER __attribute__((cleanup(loader_free)))
#define AUTO_COLLECTOR __attribute__((cleanup(collector_free)))

/* A collector for the options' query, which keeps the run that they pick. */
struct collector collector_for(const struct options *options);
struct reader loader_reader(struct loader *loader, struct sample_sink *sink);
/* Reads the options' inputs, or the default file, in order. */
int load_into(struct loader *loader, struct sample_sink *sink, struct error *err);

/* These print any error, and give an exit status. */

/* After the last input. `read` is what reading gave. */
int load_finish(const struct loader *loader, struct collector *collector, int read,
		struct error *err);
/* Both steps. */
int load_inputs(struct loader *loader, struct collector *collector);
/* What a descriptor holds from its present offset. */
int load_fd(struct loader *loader, int fd, const char *name, struct collector *collector);
/* One sample of this machine, which is left as it is. */
int load_live(struct loader *loader, struct collector *collector);
/* The options' inputs, or this machine. */
int load_trees(struct loader *loader, struct trees *trees);
/* Each input into its own side; or, if each is one snapshot, all of them into `joined`. */
int load_sides(struct loader *loader, char *const *paths, size_t count, struct collector *sides,
	       struct collector *joined);
/* Opens the view of the collector's run, whole. */
int load_view(const struct collector *collector, struct view *view);

/* Gives a label for each side, from --labels or the paths; or says why not. */
int side_labels(const struct options *options, char *const *paths, size_t count,
		struct names *labels);
/* Gives those of --labels, if any. They must be as many as there are of `what`. */
int given_labels(const struct options *options, size_t count, const char *what,
		 struct names *labels, struct error *err);

#endif
