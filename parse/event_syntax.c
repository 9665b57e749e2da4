#include "parse/event_syntax.h"

#include "parse/run.h"

/* perf's. Those that mean nothing to a count, such as precision, are taken and ignored. */
#define MODIFIERS "ukhGHIDWepPSbRX"

int event_terms_parse(struct event_terms *terms, struct slice text, struct error *err)
{
	for (struct slice rest = slice_trim(text); rest.len;) {
		struct slice value = slice_cut(&rest, ',');
		const bool bare = !memchr(value.at, '=', value.len);
		const struct slice name = slice_trim(slice_cut(&value, '='));

		value = slice_trim(value);
		if (value.len > 1 && slice_starts(value, "'") && slice_ends(value, "'"))
			value = (struct slice){ value.at + 1, value.len - 2 };
		if (!name.len || (!bare && !value.len))
			return error_set(err, "'%.*s' has a term with no name or no value",
					 SLICE_ARG(text));
		*vec_add(terms) =
			(struct event_term){ slice_dup(name), bare ? NULL : slice_dup(value) };
	}
	return 0;
}

void event_terms_free(struct event_terms *terms)
{
	vec_for_each(term, terms) {
		free(term->name);
		free(term->value);
	}
	vec_free(terms);
}

static bool are_modifiers(struct slice text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!strchr(MODIFIERS, text.at[i]))
			return false;
	return true;
}

static int bad_modifiers(struct slice modifiers, struct error *err)
{
	return error_set(err, "'%.*s' are not event modifiers, such as u or k",
			 SLICE_ARG(modifiers));
}

static void take_name_term(struct event_spec *spec)
{
	size_t kept = 0;

	vec_for_each(term, &spec->terms) {
		if (term->value && streq(term->name, "name")) {
			free(spec->label);
			free(term->name);
			spec->label = term->value;
		} else {
			spec->terms.at[kept++] = *term;
		}
	}
	spec->terms.len = kept;
}

static int parse_event(struct event_spec *spec, struct slice text, struct error *err)
{
	struct slice rest = text;

	spec->label = slice_dup(text);
	if (memchr(text.at, '/', text.len)) {
		spec->pmu = slice_dup(slice_cut(&rest, '/'));
		if (!*spec->pmu || !memchr(rest.at, '/', rest.len))
			return error_set(err, "'%.*s' is not of the form pmu/terms/",
					 SLICE_ARG(text));
		if (event_terms_parse(&spec->terms, slice_cut(&rest, '/'), err) < 0)
			return -1;
		take_name_term(spec);
		slice_skip(&rest, ":");
	} else {
		const char *colon = memrchr(text.at, ':', text.len);

		rest = slice_from(text, colon ? (size_t)(colon + 1 - text.at) : text.len);
		if (colon && are_modifiers(rest))
			text.len = (size_t)(colon - text.at);
		else
			rest.len = 0;
		spec->name = slice_dup(text);
	}
	spec->modifiers = slice_dup(rest);
	return are_modifiers(rest) ? 0 : bad_modifiers(rest, err);
}

/* Up to a comma or a brace, unless that is between slashes. */
static struct slice take_item(struct slice *rest)
{
	struct slice item = { rest->at, 0 };

	for (bool inside = false;
	     item.len < rest->len && (inside || !strchr(",{}", item.at[item.len]));)
		inside ^= item.at[item.len++] == '/';
	*rest = slice_from(*rest, item.len);
	return slice_trim(item);
}

static int add_event(struct event_specs *specs, struct slice *rest, unsigned group,
		     struct error *err)
{
	const struct slice item = take_item(rest);

	if (!item.len)
		return error_set(err, "an event's name is missing");
	if (specs->len == MAX_EVENTS)
		return error_set(err, "more than the limit of %d events", MAX_EVENTS);
	vec_add(specs)->group = group;
	return parse_event(vec_last(specs), item, err);
}

static void add_modifiers(struct event_spec *spec, struct slice modifiers)
{
	char *all = xasprintf("%s%.*s", spec->modifiers, (int)modifiers.len, modifiers.at);
	const bool typed = spec->name || slice_starts(slice_of(spec->label), spec->pmu);

	/* A user-only count must not pass for a whole one, so the label says it. */
	if (typed && modifiers.len) {
		char *label = xasprintf("%s%s%.*s", spec->label,
					spec->name && !*spec->modifiers ? ":" : "",
					(int)modifiers.len, modifiers.at);

		free(spec->label);
		spec->label = label;
	}
	free(spec->modifiers);
	spec->modifiers = all;
}

static int add_group(struct event_specs *specs, struct slice *rest, struct error *err)
{
	const size_t first = specs->len;
	struct slice modifiers;

	do {
		if (add_event(specs, rest, (unsigned)first + 1, err) < 0)
			return -1;
	} while (slice_skip(rest, ","));
	if (!slice_skip(rest, "}"))
		return error_set(err, "a group has no closing brace");
	modifiers = take_item(rest);
	slice_skip(&modifiers, ":");
	if (!are_modifiers(modifiers))
		return bad_modifiers(modifiers, err);
	for (size_t i = first; i < specs->len; i++)
		add_modifiers(&specs->at[i], modifiers);
	return 0;
}

int event_specs_parse(struct event_specs *specs, const char *list, struct error *err)
{
	struct slice rest = slice_of(list);

	do {
		rest = slice_trim(rest);
		if ((slice_skip(&rest, "{") ? add_group(specs, &rest, err)
					    : add_event(specs, &rest, 0, err)) < 0)
			return error_wrap(err, "-e %s", list);
	} while (slice_skip(&rest, ","));
	return rest.len ? error_set(err, "-e %s: a stray '%c'", list, rest.at[0]) : 0;
}

void event_specs_free(struct event_specs *specs)
{
	vec_for_each(spec, specs) {
		free(spec->label);
		free(spec->pmu);
		free(spec->name);
		free(spec->modifiers);
		event_terms_free(&spec->terms);
	}
	vec_free(specs);
}

int event_format_parse(struct event_format *format, struct slice text, struct error *err)
{
	struct slice ranges = slice_trim(text), word = slice_cut(&ranges, ':');
	AUTO_CPUSET struct cpuset bits = { 0 }; /* the ranges are written as CPU lists are */
	uint64_t index = 0;

	if (!slice_skip(&word, "config") || (word.len && !slice_to_u64(word, &index)) ||
	    index >= NR_CONFIG_WORDS || cpuset_parse_list(&bits, ranges, err) < 0 || bits.len != 1)
		return error_set(err, "'%.*s' is not a format such as config:0-7",
				 SLICE_ARG(slice_trim(text)));
	*format = (struct event_format){ (unsigned)index, bits.at[0] };
	return 0;
}

bool event_format_place(const struct event_format *format, uint64_t value, uint64_t *placed)
{
	*placed = 0;
	for (uint64_t bits = format->bits; bits; bits &= bits - 1, value >>= 1)
		*placed |= value & 1 ? bits & -bits : 0;
	return !value;
}
