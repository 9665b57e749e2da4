#include "schedstats/load.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/input.h"
#include "parse/recording/read.h"
#include "parse/recording/write.h"
#include "schedstats/live.h"
#include "schedstats/output.h"

void loader_free(struct loader *loader)
{
	sample_free(&loader->sample);
	span_table_free(&loader->spans);
}

struct collector collector_for(const struct options *options)
{
	struct collector collector = { .query = &options->query,
				       .wanted_run = options->run,
				       .wanted_snapshot = options->snapshot,
				       .finds_peaks =
					       options->format->needs_peaks && !options->query.by };

	collector_init(&collector);
	return collector;
}

struct reader loader_reader(struct loader *loader, struct sample_sink *sink)
{
	const struct time_range *range = &loader->options->range;

	return (struct reader){ sink,
				&loader->spans,
				&loader->sample,
				(unsigned)loader->options->layout,
				loader->hierarchy_only,
				range->from.kind || range->to.kind ? range : NULL,
				loader->options->query.hints.hz,
				loader->transcript };
}

/* A recording can have grown since, even by another run. */
static int read_kept(const struct kept_input *kept, const char *name, const struct reader *reader,
		     struct error *err)
{
	AUTO_FD int part = -1;

	if (kept->fd < 0)
		return error_set(err,
				 "%s cannot be read again: it is no recording, or a pipe that %s "
				 "had no room for",
				 name, temporary_dir());
	if (lseek(kept->fd, 0, SEEK_END) == kept->length && lseek(kept->fd, 0, SEEK_SET) == 0)
		return input_read(kept->fd, name, reader, err);
	part = fd_temporary_copy(kept->fd, kept->length);
	return part < 0 ? error_errno(err, "%s has grown, and cannot be copied to %s", name,
				      temporary_dir())
			: input_read(part, name, reader, err);
}

static int read_path(struct loader *loader, const char *path, struct sample_sink *sink,
		     struct error *err)
{
	struct reader reader = loader_reader(loader, sink);
	struct kept_input *kept = loader->kept ? &loader->kept[loader->inputs_read++] : NULL;
	const bool is_stdin = streq(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	AUTO_FD int fd = -1;
	int status;

	if (kept && loader->reads_kept)
		return read_kept(kept, name, &reader, err);
	fd = is_stdin ? -1 : open(path, O_RDONLY | O_CLOEXEC);
	if (!is_stdin && fd < 0 && errno == ENOENT && !loader->options->nr_args)
		return error_set(err,
				 "%s: no such file; name an input, or make this one with "
				 "'schedstats record'",
				 path);
	if (!is_stdin && fd < 0)
		return error_errno(err, "%s", path);
	reader.copy = kept ? &kept->fd : NULL;
	status = input_read(is_stdin ? STDIN_FILENO : fd, name, &reader, err);
	if (kept && kept->fd >= 0)
		kept->length = lseek(kept->fd, 0, SEEK_END);
	return status;
}

static int refuse(const struct loader *loader, int status, const struct error *err)
{
	if (!loader->failure)
		return fail(status, err);
	*loader->failure = *err;
	return status;
}

int load_finish(const struct loader *loader, struct collector *collector, int read,
		struct error *err)
{
	if (read == 0 && collector_finish(collector, err) == 0)
		return EXIT_OK;
	return refuse(loader, collector->misused ? EXIT_USAGE : EXIT_FAILED, err);
}

int load_into(struct loader *loader, struct sample_sink *sink, struct error *err)
{
	const struct options *options = loader->options;
	int read = options->nr_args ? 0 : read_path(loader, DEFAULT_FILE, sink, err);

	for (size_t i = 0; read == 0 && i < options->nr_args; i++)
		read = read_path(loader, options->args[i], sink, err);
	return read;
}

int load_inputs(struct loader *loader, struct collector *collector)
{
	struct error err;

	return load_finish(loader, collector, load_into(loader, &collector->sink, &err), &err);
}

int load_fd(struct loader *loader, int fd, const char *name, struct collector *collector)
{
	const struct reader reader = loader_reader(loader, &collector->sink);
	struct error err;

	return load_finish(loader, collector, input_read(fd, name, &reader, &err), &err);
}

static int read_live(struct loader *loader, enum schedstat_use schedstat, struct sample_sink *sink,
		     struct error *err)
{
	const struct reader reader = loader_reader(loader, sink);
	struct decoder *decoder = decoder_new("this machine", &reader);
	AUTO_BUF struct buf text = { 0 };
	struct run_info info = { 0 };
	struct machine machine;
	const struct capture_request request = { loader->options->sysroot, .schedstat = schedstat,
						 .domain_settings = loader->hierarchy_only };
	int read = machine_open(&machine, &request, err);

	if (read == 0) {
		machine_describe(&machine, &info);
		recording_put_header(&text, &info);
		read = machine_sample(&machine, &text, 0, err);
	}
	if (read == 0)
		read = decoder_frame(decoder, substr_of_buf(&text), err);
	decoder_free(decoder);
	run_info_free(&info);
	machine_close(&machine);
	return read;
}

int load_live(struct loader *loader, struct collector *collector)
{
	struct error err;

	return load_finish(loader, collector,
			   read_live(loader, SCHEDSTAT_REQUIRED, &collector->sink, &err), &err);
}

int load_trees(struct loader *loader, struct trees *trees)
{
	const struct options *options = loader->options;
	struct error err;
	int status = 0;

	if (!options->nr_args && (options->range.from.kind || options->range.to.kind)) {
		error_format(&err,
			     "--from and --to need an input: without one, this is the tree now");
		return fail(EXIT_USAGE, &err);
	}
	for (size_t i = 0; status == 0 && i < MAX(options->nr_args, 1); i++) {
		status = options->nr_args
				 ? read_path(loader, options->args[i], &trees->sink, &err)
				 : read_live(loader, schedstat_use_of(options), &trees->sink, &err);
		if (status == 0)
			status = trees_end_input(trees, &err);
	}
	if (status == 0 && trees_finish(trees, options->format->for_programs, &err) == 0)
		return EXIT_OK;
	return fail(trees->misused || trees->run.misused ? EXIT_USAGE : EXIT_FAILED, &err);
}

/* Holds back a text's first snapshot, until it is known whether a second follows. */
struct snapshot_router {
	struct sample_sink sink;
	struct sample_sink *side;
	struct run_info text; /* what the reader says of a text, for whichever run gets it */
	struct run_info *run; /* the side's, once it has one */
	struct sample held;
	bool holding;
};

static struct run_info *router_begin(struct sample_sink *sink, enum input_kind kind,
				     const char *label, struct error *err)
{
	struct snapshot_router *router = (struct snapshot_router *)sink;

	if (kind != INPUT_TEXT)
		return router->run = router->side->begin(router->side, kind, label, err);
	router->text.label = xstrdup(label);
	return &router->text;
}

static int release(struct snapshot_router *router, struct sample_sink *to, struct error *err)
{
	router->holding = false;
	router->run = to->begin(to, INPUT_TEXT, router->text.label, err);
	return router->run ? to->sample(to, &router->held, err) : -1;
}

static int router_sample(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct snapshot_router *router = (struct snapshot_router *)sink;

	if (!router->run && !router->holding) {
		sample_swap(&router->held, sample);
		router->holding = true;
		return 0;
	}
	if (router->holding && release(router, router->side, err) < 0)
		return -1;
	return router->side->sample(router->side, sample, err);
}

/* Sets *single if the input was one snapshot, which then went to `joined`. */
static int read_side(struct loader *loader, const char *path, struct collector *side,
		     struct collector *joined, bool *single, struct error *err)
{
	struct snapshot_router router = { { router_begin, router_sample }, &side->sink };
	int status = read_path(loader, path, &router.sink, err);

	*single = router.holding;
	if (status == 0 && router.holding)
		status = release(&router, &joined->sink, err);
	for (size_t i = 0; status == 0 && i < router.text.notes.len; i++)
		notes_copy(&router.run->notes, &router.text.notes.at[i]);
	run_info_free(&router.text);
	sample_free(&router.held);
	return status;
}

int load_sides(struct loader *loader, char *const *paths, size_t count, struct collector *sides,
	       struct collector *joined)
{
	bool first_single = false;
	struct error err;

	for (size_t i = 0; i < count; i++) {
		bool single;
		int status;

		if (read_side(loader, paths[i], &sides[i], joined, &single, &err) < 0)
			return refuse(loader,
				      sides[i].misused || joined->misused ? EXIT_USAGE
									  : EXIT_FAILED,
				      &err);
		first_single = i ? first_single : single;
		if (single != first_single) {
			error_format(
				&err,
				"%s is a single snapshot and %s is a run, so they cannot be "
				"compared. To make a run of two snapshots, join them with cat.",
				paths[single ? i : 0], paths[single ? 0 : i]);
			return refuse(loader, EXIT_FAILED, &err);
		}
		status = single ? EXIT_OK : load_finish(loader, &sides[i], 0, &err);
		if (status != EXIT_OK)
			return status;
	}
	return first_single ? load_finish(loader, joined, 0, &err) : EXIT_OK;
}

int load_view(const struct collector *collector, struct view *view)
{
	struct error err;

	return analysis_view(collector->kept, collector->query, view, &err) < 0
		       ? fail(EXIT_USAGE, &err)
		       : EXIT_OK;
}

int given_labels(const struct options *options, size_t count, const char *what,
		 struct names *labels, struct error *err)
{
	for (struct substr rest = substr_of(options->labels ? options->labels : ""); rest.len;)
		*vec_add(labels) = substr_dup(substr_cut(&rest, ','));
	if (!options->labels || labels->len == count)
		return 0;
	return error_set(err, "--labels gives %zu label%s for %zu %s%s", labels->len,
			 plural(labels->len), count, what, plural(count));
}

int side_labels(const struct options *options, char *const *paths, size_t count,
		struct names *labels)
{
	struct error err;

	for (size_t i = 0; !options->labels && i < count; i++)
		*vec_add(labels) = xstrdup(paths[i]);
	return given_labels(options, count, "input", labels, &err) < 0 ? fail(EXIT_USAGE, &err)
								       : EXIT_OK;
}
