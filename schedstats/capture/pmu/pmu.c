#include "schedstats/capture/pmu/pmu.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

static void read_pmu(struct pmus *pmus, const char *name)
{
	const struct sysroot *root = pmus->root;
	AUTO_BUF struct buf text = { 0 };
	const char *digits = sysroot_read(root, &text, PMU_DIR "/%s/type", name);
	struct pmu *pmu;
	uint64_t type;

	if (!digits || !substr_to_u64(substr_of(digits), &type))
		return;
	pmu = vec_add(&pmus->all);
	*pmu = (struct pmu){ xstrdup(name), (uint32_t)type, PMU_PER_CPU };
	if (sysroot_cpus(root, &pmu->cpus, PMU_DIR "/%s/cpus", name) || streq(name, "cpu") ||
	    streq(name, "cpum_cf"))
		pmu->kind = PMU_CORE;
	else if (sysroot_cpus(root, &pmu->cpus, PMU_DIR "/%s/cpumask", name))
		pmu->kind = PMU_BUS;
	pmus->cores += pmu->kind == PMU_CORE;
}

void pmus_read(struct pmus *pmus, const struct sysroot *root)
{
	AUTO_NAMES struct names names = { 0 };

	*pmus = (struct pmus){ root };
	sysroot_list(root, &names, PMU_DIR);
	vec_for_each(name, &names)
		read_pmu(pmus, *name);
}

void pmus_free(struct pmus *pmus)
{
	vec_for_each(pmu, &pmus->all) {
		free(pmu->name);
		cpuset_free(&pmu->cpus);
	}
	vec_free(&pmus->all);
}

static bool is_instance_of(struct substr full, const char *name)
{
	uint64_t number;

	if (!substr_skip(&full, name))
		return false;
	if (!full.len)
		return true;
	/* "imx8_ddr1" is not an instance of "imx8_ddr1" followed by more digits. */
	if (!substr_skip(&full, "_"))
		return !is_digit(name[strlen(name) - 1]) && substr_to_u64(full, &number);
	for (size_t i = 0; i < full.len; i++)
		if (hex_digit(full.at[i]) < 0)
			return false;
	return full.len >= 3 || substr_all_digits(full);
}

bool pmu_answers_to(const struct pmu *pmu, const char *name)
{
	struct substr short_name = substr_of(pmu->name);

	return is_instance_of(short_name, name) ||
	       (substr_skip(&short_name, "uncore_") && is_instance_of(short_name, name)) ||
	       (pmu->kind == PMU_CORE && streq(name, "cpu"));
}

void pmu_aliases(const struct pmus *pmus, const struct pmu *pmu, struct names *aliases)
{
	static const char *const side_files[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	AUTO_NAMES struct names files = { 0 };

	sysroot_list(pmus->root, &files, PMU_DIR "/%s/events", pmu->name);
	vec_for_each(file, &files) {
		bool is_event = true;

		array_for_each(suffix, side_files)
			is_event &= !substr_ends(substr_of(*file), *suffix);
		if (is_event)
			*vec_add(aliases) = xstrdup(*file);
	}
}

struct encoder {
	const struct pmus *pmus;
	const struct pmu *pmu;
	const struct event_terms *typed;
	struct encoding *encoding;
	struct event_info *info;
	struct setting_of_term {
		struct event_format format;
		uint64_t placed;
	} set[64];
	size_t nr_set;
};

/* Gives 1 and the format, or 0 if the PMU has no such term. */
static int find_format(const struct encoder *e, const char *name, struct event_format *format,
		       struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	AUTO_FREE char *whole_word = xasprintf("%s:0-63", name);

	if (sysroot_read(e->pmus->root, &text, PMU_DIR "/%s/format/%s", e->pmu->name, name))
		return event_format_parse(format, substr_of_buf(&text), err) < 0 ? -1 : 1;
	return event_format_parse(format, substr_of(whole_word), err) == 0;
}

/* perf would OR two values of one term together, and count some third event. */
static int set_term(struct encoder *e, const struct event_term *term,
		    const struct event_format *format, struct error *err)
{
	uint64_t value = 1, placed;

	if (term->value && !substr_to_u64_or_hex(substr_of(term->value), &value))
		return error_set(err, "%s=%s is not a number", term->name, term->value);
	if (!event_format_place(format, value, &placed))
		return error_set(err, "%s=%s is too big: the maximum is %" PRIu64, term->name,
				 term->value,
				 UINT64_MAX >> (64 - __builtin_popcountll(format->bits)));
	for (size_t i = 0; i < e->nr_set; i++)
		if (e->set[i].format.word == format->word &&
		    e->set[i].format.bits == format->bits && e->set[i].placed != placed)
			return error_set(err, "%s is given two values, by an alias or by the terms",
					 term->name);
	if (e->nr_set < ARRAY_SIZE(e->set))
		e->set[e->nr_set++] = (struct setting_of_term){ *format, placed };
	e->encoding->config[format->word] |= placed;
	return 0;
}

static bool was_typed(const struct encoder *e, const char *name)
{
	vec_for_each(term, e->typed)
		if (streq(term->name, name))
			return true;
	return false;
}

static void read_side_files(const struct encoder *e, const char *alias)
{
	AUTO_FREE char *path = xasprintf(PMU_DIR "/%s/events/%s", e->pmu->name, alias);
	AUTO_BUF struct buf text = { 0 };
	const char *value = sysroot_read(e->pmus->root, &text, "%s.scale", path);

	if (value && isnormal(strtod(value, NULL)))
		e->info->scale = strtod(value, NULL);
	value = sysroot_read(e->pmus->root, &text, "%s.unit", path);
	if (value && *value && !e->info->unit)
		e->info->unit = xstrdup(value);
	value = sysroot_read(e->pmus->root, &text, "%s.snapshot", path);
	e->info->gauge |= value && !streq(value, "0");
}

static int apply_term(struct encoder *e, const struct event_term *term, bool typed,
		      struct error *err);

static int apply_alias(struct encoder *e, const char *alias, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	struct event_terms terms = { 0 };
	int status;

	if (!sysroot_read(e->pmus->root, &text, PMU_DIR "/%s/events/%s", e->pmu->name, alias))
		return error_errno(err, "%s", alias);
	status = event_terms_parse(&terms, substr_of_buf(&text), err);
	for (size_t i = 0; status == 0 && i < terms.len; i++) {
		const struct event_term *term = &terms.at[i];

		if (!term->value || !streq(term->value, "?"))
			status = apply_term(e, term, false, err);
		else if (!was_typed(e, term->name))
			status = error_set(err, "%s needs a value for '%s'", alias, term->name);
	}
	event_terms_free(&terms);
	read_side_files(e, alias);
	return status;
}

static int apply_term(struct encoder *e, const struct event_term *term, bool typed,
		      struct error *err)
{
	/* perf takes "event=NAME" for an alias too. */
	const bool names_alias =
		term->value && streq(term->name, "event") && !is_digit(term->value[0]);
	struct nearest nearest = { names_alias ? term->value : term->name };
	AUTO_NAMES struct names names = { 0 };
	struct event_format format;
	const int found = names_alias ? 0 : find_format(e, term->name, &format, err);

	if (found)
		return found < 0 ? -1 : set_term(e, term, &format, err);
	if (typed && (names_alias || !term->value))
		pmu_aliases(e->pmus, e->pmu, &names);
	vec_for_each(alias, &names)
		if (!strcasecmp(*alias, nearest.wanted))
			return apply_alias(e, *alias, err);
	if (substr_starts(substr_of(term->name), "r") && !term->value && term->name[1] &&
	    !term->name[1 + strspn(term->name + 1, "0123456789abcdefABCDEFx")]) {
		e->encoding->config[0] |= strtoull(term->name + 1, NULL, 16);
		return 0;
	}
	sysroot_list(e->pmus->root, &names, PMU_DIR "/%s/format", e->pmu->name);
	vec_for_each(name, &names)
		nearest_offer(&nearest, *name);
	return nearest_error(&nearest, term->value && !names_alias ? "term" : "event or term", err);
}

int pmu_encode(const struct pmus *pmus, const struct pmu *pmu, const struct event_terms *terms,
	       struct encoding *encoding, struct event_info *info, struct error *err)
{
	struct encoder encoder = { pmus, pmu, terms, encoding, info };

	*encoding = (struct encoding){ .type = pmu->type, .pmu = pmu };
	vec_for_each(term, terms)
		if (apply_term(&encoder, term, true, err) < 0)
			return -1;
	return 0;
}
