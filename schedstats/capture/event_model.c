#include "schedstats/capture/event_names.h"

#ifdef HAVE_LIBPFM

/* The kernel's header must come first, or libpfm's copy of it clashes. */
#include <linux/perf_event.h>

#include <perfmon/pfmlib_perf_event.h>

#define DISABLED "LIBPFM_DISABLED_PMUS"

static bool initialized;

/*
 * Started only when needed. Its copy of the generic events is switched off: that reads every
 * tracepoint through debugfs, which is slow and mounts tracefs there.
 */
static bool initialize(void)
{
	const bool ours = !initialized && !getenv(DISABLED);

	if (ours)
		setenv(DISABLED, "perf", 1);
	initialized = initialized || pfm_initialize() == PFM_SUCCESS;
	if (ours)
		unsetenv(DISABLED);
	return initialized;
}

bool model_encode(const char *name, struct encoding *encoding)
{
	struct perf_event_attr attr = { 0 };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };

	if (!initialize() ||
	    pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request) !=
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

		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_PERF_EVENT, &attr) !=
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

		if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type == PFM_PMU_TYPE_OS_GENERIC)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) == PFM_SUCCESS)
				visit_event(&event, visit, context);
		}
	}
}

void model_release(void)
{
	if (initialized)
		pfm_terminate();
	initialized = false;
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
