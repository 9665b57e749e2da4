#include "schedstats/capture/pmu/events.h"

#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <strings.h>

#define TYPO_DISTANCE 2

/* `all_generic`: the hardware names too, though there is no PMU. */
static void each_name(const struct pmus *pmus, bool all_generic, event_name_fn *visit,
		      void *context)
{
	generic_each(all_generic || pmus->cores, visit, context);
	vec_for_each(pmu, &pmus->all) {
		AUTO_NAMES struct names aliases = { 0 };

		pmu_aliases(pmus, pmu, &aliases);
		vec_for_each(alias, &aliases) {
			AUTO_FREE char *name = xasprintf("%s/%s/", pmu->name, *alias);

			visit(context, name, pmu->kind == PMU_BUS ? "bus" : "pmu");
		}
	}
	tracepoint_each(pmus->root, visit, context);
	if (all_generic || pmus->cores)
		model_each(visit, context);
}

/* On a hybrid machine a plain code reaches only one kind of core, so each kind gets its own. */
static void add_fixed(const struct pmus *pmus, struct event *event, struct encoding encoding)
{
	const bool generic =
		encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
	const bool of_core = generic || encoding.type == PERF_TYPE_RAW;

	vec_for_each(pmu, &pmus->all) {
		struct encoding own = encoding;

		own.pmu = pmu;
		if (of_core && pmu->kind == PMU_CORE && pmus->cores > 1) {
			own.config[0] |= generic ? (uint64_t)pmu->type << PMU_TYPE_SHIFT : 0;
			own.type = generic ? own.type : pmu->type;
			*vec_add(&event->encodings) = own;
		}
	}
	if (!event->encodings.len)
		*vec_add(&event->encodings) = encoding;
}

/* A model's code is that of one kind of core, and means something else on another. */
static int add_model(const struct pmus *pmus, struct event *event, struct encoding encoding,
		     struct error *err)
{
	vec_for_each(pmu, &pmus->all)
		if (pmu->type == encoding.type)
			encoding.pmu = pmu;
	*vec_add(&event->encodings) = encoding;
	return event_model_modifiers(&event->modifiers, event->spec->name, err);
}

static int add_alias(const struct pmus *pmus, struct event *event, struct error *err)
{
	struct event_term term = { event->spec->name };

	vec_for_each(pmu, &pmus->all) {
		AUTO_NAMES struct names aliases = { 0 };

		pmu_aliases(pmus, pmu, &aliases);
		vec_for_each(alias, &aliases) {
			/*
			 * A core's and a bus's event can have one name, but must not be added up.
			 */
			if (strcasecmp(*alias, term.name) != 0 ||
			    (event->encodings.len && event->encodings.at[0].pmu->kind != pmu->kind))
				continue;
			if (pmu_encode(pmus, pmu, &(struct event_terms){ &term, 1 },
				       vec_add(&event->encodings), &event->info, err) < 0)
				return -1;
		}
	}
	return 0;
}

static void offer_name(void *nearest, const char *name, const char *kind)
{
	(void)kind;
	nearest_offer(nearest, name);
}

static bool could_be_tracepoint(const char *name)
{
	AUTO_FREE char *system = xstrndup(name, strcspn(name, ":"));
	struct encoding encoding;

	return islower((uint8_t)name[0]) && strchr(name, ':') && !strstr(name, "::") &&
	       !generic_encode(system, &encoding);
}

static int resolve_name(const struct pmus *pmus, struct event *event, struct error *err)
{
	const char *name = event->spec->name;
	struct nearest nearest = { name };
	struct encoding encoding;
	int found;

	if (generic_encode(name, &encoding)) {
		add_fixed(pmus, event, encoding);
		return 0;
	}
	if (add_alias(pmus, event, err) < 0)
		return -1;
	if (event->encodings.len)
		return 0;
	found = could_be_tracepoint(name) ? tracepoint_encode(pmus->root, name, &encoding, err) : 0;
	if (found <= 0 && model_encode(name, &encoding))
		return add_model(pmus, event, encoding, err);
	if (found > 0)
		add_fixed(pmus, event, encoding);
	else if (found < 0)
		event->why_uncounted = xstrdup(err->text);
	if (event->encodings.len || event->why_uncounted)
		return 0;
	each_name(pmus, true, offer_name, &nearest);
	return nearest_error(&nearest, "event", err);
}

/*
 * True for a PMU that other machines have. A script may name one of those; any other name is a
 * mistake.
 */
static bool exists_elsewhere(const char *name)
{
	static const char *const families[] = { "cpu",	  "uncore_", "amd_",  "arm",
						"imx",	  "hisi_",   "power", "cstate_",
						"intel_", "nvidia_", "msr" };

	array_for_each(family, families)
		if (substr_starts(substr_of(name), *family))
			return true;
	return false;
}

static int resolve_terms(const struct pmus *pmus, struct event *event, struct error *err)
{
	const struct event_spec *spec = event->spec;
	struct nearest nearest = { spec->pmu };

	vec_for_each(pmu, &pmus->all) {
		nearest_offer(&nearest, pmu->name);
		if (pmu_answers_to(pmu, spec->pmu) &&
		    pmu_encode(pmus, pmu, &spec->terms, vec_add(&event->encodings), &event->info,
			       err) < 0)
			return error_wrap(err, "%s", spec->label);
	}
	if (event->encodings.len)
		return 0;
	if (!exists_elsewhere(spec->pmu) || (nearest.best[0] && nearest.distance <= TYPO_DISTANCE))
		return nearest_error(&nearest, "PMU", err);
	event->why_uncounted = xasprintf(
		"this machine has no PMU '%s'. 'schedstats list events' shows what it has.",
		spec->pmu);
	return 0;
}

static int resolve(struct events *events, const struct event_spec *spec, struct error *err)
{
	struct event *event;

	vec_for_each(other, &events->all)
		if (streq(other->info.name, spec->label))
			return error_set(
				err,
				"two events are called '%s'; pmu/terms,name=LABEL/ renames one",
				spec->label);
	event = vec_add(&events->all);
	*event = (struct event){ spec, { xstrdup(spec->label), .scale = 1 } };
	buf_puts(&event->modifiers, spec->modifiers);
	if ((spec->pmu ? resolve_terms : resolve_name)(&events->pmus, event, err) < 0)
		return -1;
	if (event->encodings.len && event->encodings.at[0].pmu &&
	    event->encodings.at[0].pmu->kind == PMU_BUS)
		event->info.pmu = xstrdup(spec->pmu ? spec->pmu : event->encodings.at[0].pmu->name);
	return 0;
}

int events_resolve(struct events *events, const struct sysroot *root, const char *const *lists,
		   size_t count, struct error *err)
{
	int status = 0;

	*events = (struct events){ 0 };
	for (size_t i = 0; i < count; i++)
		if (event_specs_parse(&events->specs, lists[i], err) < 0)
			return -1;
	if (count)
		pmus_read(&events->pmus, root);
	for (size_t i = 0; status == 0 && i < events->specs.len; i++)
		status = resolve(events, &events->specs.at[i], err);
	model_release();
	return status;
}

struct lister {
	const struct pmus *pmus;
	const struct perf_calls *calls;
	event_name_fn *visit;
	void *context;
	bool denied;
};

static bool some_cpu_counts(struct lister *lister, struct encoding encoding)
{
	struct event event = { 0 };
	bool counts = false;

	add_fixed(lister->pmus, &event, encoding);
	vec_for_each(own, &event.encodings) {
		const uint32_t cpu = own->pmu && !cpuset_empty(&own->pmu->cpus)
					     ? cpuset_next(&own->pmu->cpus, 0)
					     : (uint32_t)sched_getcpu();
		uint64_t id;
		const int fd = perf_open_with_fallbacks(lister->calls, own, "", cpu, -1, &id);

		if (fd >= 0)
			lister->calls->close(fd);
		lister->denied |= fd < 0 && (errno == EACCES || errno == EPERM);
		counts |= fd >= 0 || lister->denied;
	}
	vec_free(&event.encodings);
	return counts;
}

/* libpfm4 goes by the CPU's model, and so names PMUs that a guest or this kernel lacks. */
static bool has_model_pmu(const struct pmus *pmus, const char *name)
{
	struct encoding encoding;

	if (!model_encode(name, &encoding))
		return false;
	vec_for_each(pmu, &pmus->all)
		if (pmu->type == encoding.type)
			return true;
	return encoding.type < PERF_TYPE_MAX;
}

static void list_if_available(void *context, const char *name, const char *kind)
{
	struct lister *lister = context;
	struct encoding encoding;

	if (streq(kind, "model") ? has_model_pmu(lister->pmus, name)
				 : !lister->calls || !generic_encode(name, &encoding) ||
					   some_cpu_counts(lister, encoding))
		lister->visit(lister->context, name, kind);
}

bool events_each_available(const struct pmus *pmus, const struct perf_calls *calls,
			   event_name_fn *visit, void *context)
{
	struct lister lister = { pmus, calls, visit, context };

	each_name(pmus, false, list_if_available, &lister);
	return !lister.denied;
}

void events_free(struct events *events)
{
	vec_for_each(event, &events->all) {
		event_info_free(&event->info);
		free(event->why_uncounted);
		buf_free(&event->modifiers);
		vec_free(&event->encodings);
	}
	vec_free(&events->all);
	pmus_free(&events->pmus);
	event_specs_free(&events->specs);
}
