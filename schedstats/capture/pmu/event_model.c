#include "schedstats/capture/pmu/event_names.h"

#ifdef HAVE_LIBPFM

/* The kernel's header must come first, or libpfm's copy of it clashes. */
#include <linux/perf_event.h>

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#define LIBRARY "libpfm.so.4"
#define DISABLED "LIBPFM_DISABLED_PMUS"

/* clang-format off */
#define PFM_FUNCTIONS(F) \
	F(initialize) F(terminate) F(get_os_event_encoding) F(get_pmu_info) \
	F(get_event_info) F(get_event_attr_info) F(get_event_next)
/* clang-format on */

#define MEMBER(name) __typeof__(pfm_##name) *name;

static struct {
	bool is_tried, ready;
	PFM_FUNCTIONS(MEMBER)
} pfm;

#ifdef STATIC_PROGRAM

static bool load(void)
{
#define LINK(name) pfm.name = pfm_##name;
	PFM_FUNCTIONS(LINK)
	return true;
}

#else

/* Its tables take longer to link than a small report takes to make, so it is loaded on demand. */
static bool load(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	bool has_all = library;

#define LOAD(name) has_all = has_all && (*(void **)&pfm.name = dlsym(library, "pfm_" #name));
	PFM_FUNCTIONS(LOAD)
	return has_all;
}

#endif

static bool initialize(void)
{
	const bool ours = !getenv(DISABLED);

	if (pfm.is_tried)
		return pfm.ready;
	pfm.is_tried = true;
	if (!load())
		return false;
	/*
	 * Its own generic events would read every tracepoint through debugfs, and mount tracefs
	 * there.
	 */
	if (ours)
		setenv(DISABLED, "perf", true);
	pfm.ready = pfm.initialize() == PFM_SUCCESS;
	if (ours)
		unsetenv(DISABLED);
	return pfm.ready;
}

bool model_encode(const char *name, struct encoding *encoding)
{
	struct perf_event_attr attr = { 0 };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };

	if (!initialize() ||
	    pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request) !=
		    PFM_SUCCESS)
		return false;
	/* Only the code is taken: libpfm's exclusions would hide guests and break some PMUs. */
	*encoding = (struct encoding){ attr.type, { attr.config, attr.config1, attr.config2 } };
	return true;
}

static void visit_event(const pfm_event_info_t *event, event_name_fn *visit, void *context)
{
	bool has_masks = false;

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };
		AUTO_FREE char *name = NULL;

		if (pfm.get_event_attr_info(event->idx, i, PFM_OS_PERF_EVENT, &attr) !=
			    PFM_SUCCESS ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		name = xasprintf("%s:%s", event->name, attr.name);
		visit(context, name, "model");
		has_masks = true;
	}
	if (!has_masks)
		visit(context, event->name, "model");
}

void model_each(event_name_fn *visit, void *context)
{
	/* The library at hand may know more PMUs than the header that we were built with. */
	for (int id = 0; initialize() && id < 4 * PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm.get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type == PFM_PMU_TYPE_OS_GENERIC)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm.get_event_next(index)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (pfm.get_event_info(index, PFM_OS_PERF_EVENT, &event) == PFM_SUCCESS)
				visit_event(&event, visit, context);
		}
	}
}

void model_release(void)
{
	if (pfm.ready)
		pfm.terminate();
	pfm.is_tried = pfm.ready = false;
}

#else

bool model_encode(const char *name, struct encoding *encoding)
{
	(void)name;
	(void)encoding;
	return false;
}

void model_each(event_name_fn *visit, void *context)
{
	(void)visit;
	(void)context;
}

void model_release(void)
{
}

#endif
