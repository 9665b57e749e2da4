#include <unistd.h>

#include "report/format/format.h"
#include "report/format/json/writer.h"
#include "report/format/text/manual.h"
#include "schedstats/capture/pmu/events.h"
#include "schedstats/commands.h"

#define NAME_WIDTH 50

struct listing {
	struct printer *printer;
	struct json *json; /* NULL for text */
	const char *pattern;
	size_t shown;
};

static void list_event(void *context, const char *name, const char *kind)
{
	struct listing *listing = context;
	struct buf *out = &listing->printer->buf;
	const size_t start = out->len;

	if (!pattern_matches(listing->pattern, name) && !streq(listing->pattern, kind))
		return;
	listing->shown++;
	if (listing->json) {
		json_object(listing->json, NULL);
		json_string(listing->json, "name", name);
		json_string(listing->json, "kind", kind);
		json_end(listing->json);
		return;
	}
	text_put_safe(out, name, listing->printer->ascii);
	buf_fill(out, ' ', 2 + NAME_WIDTH - MIN(out->len - start, NAME_WIDTH));
	print_styled(listing->printer, TEXT_DIM, substr_of(kind));
	print_newline(listing->printer);
}

static int list_events(struct printer *printer, const struct options *options, const char *pattern)
{
	struct json json;
	struct listing listing = { printer, options->format == &json_format ? &json : NULL,
				   pattern };
	struct sysroot root;
	struct pmus pmus;
	struct error err;

	if (sysroot_open(&root, options->sysroot, &err) < 0)
		return fail(EXIT_FAILED, &err);
	pmus_read(&pmus, &root);
	if (listing.json) {
		json_begin(&json, printer, "events");
		json_array(&json, "events");
	}
	if (!events_each_available(&pmus, sysroot_is_live(&root) ? &real_perf_calls : NULL,
				   list_event, &listing) &&
	    pmus.cores)
		complain("only root can try the hardware and cache events, so this machine may "
			 "lack some of them");
	if (listing.json) {
		json_end(&json);
		json_end(&json);
	}
	if (!listing.shown)
		complain("no event matches '%s'%s", pattern,
			 !pmus.cores ? "; this machine has no hardware PMU"
			 : geteuid() ? "; only root can list tracepoints"
				     : "");
	model_release();
	pmus_free(&pmus);
	sysroot_close(&root);
	return EXIT_OK;
}

int cmd_list(const struct options *options)
{
	const char *what = options->nr_args ? options->args[0] : "";
	const char *pattern = options->nr_args > 1 ? options->args[1] : NULL;
	struct output output;
	int status = EXIT_OK;

	if (options->nr_args > 2 ||
	    (!streq(what, "fields") && !streq(what, "events") && !streq(what, "codes"))) {
		complain(
			"list takes 'fields', 'events' or 'codes', and then a pattern if you like");
		return EXIT_USAGE;
	}
	if (streq(what, "codes") && options->format == &json_format) {
		complain("'list codes' has no JSON form");
		return EXIT_USAGE;
	}
	output_open(&output, options, STDOUT_FILENO);
	if (streq(what, "events"))
		status = list_events(&output.printer, options, pattern);
	else if (streq(what, "codes"))
		print_codes(&output.printer, pattern);
	else
		(options->format == &json_format ? print_fields_json
						 : print_fields)(&output.printer, pattern);
	return output_close(&output, status);
}
