#include "parse/arguments/event_syntax.h"

#include <strings.h>

#include "parse/sources/events.h"

/* perf's. Those that mean nothing to a count, such as precision, are taken and ignored. */
#define MODIFIERS "ukhGHIDWepPSbRX"

int event_terms_parse(struct event_terms *terms, struct substr text, struct error *err)
{
	for (struct substr rest = substr_trim(text); rest.len;) {
		struct substr value = substr_cut(&rest, ',');
		const bool bare = !memchr(value.at, '=', value.len);
		const struct substr name = substr_trim(substr_cut(&value, '='));

		value = substr_trim(value);
		if (value.len > 1 && substr_starts(value, "'") && substr_ends(value, "'"))
			value = (struct substr){ value.at + 1, value.len - 2 };
		if (!name.len || (!bare && !value.len))
			return error_set(err, "'%.*s' has a term with no name or no value",
					 SUBSTR_ARG(text));
		*vec_add(terms) =
			(struct event_term){ substr_dup(name), bare ? NULL : substr_dup(value) };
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

static bool are_modifiers(struct substr text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!strchr(MODIFIERS, text.at[i]))
			return false;
	return true;
}

static int bad_modifiers(struct substr modifiers, struct error *err)
{
	return error_set(err, "'%.*s' are not event modifiers, such as u or k",
			 SUBSTR_ARG(modifiers));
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

static int parse_event(struct event_spec *spec, struct substr text, struct error *err)
{
	struct substr rest = text;

	spec->label = substr_dup(text);
	if (memchr(text.at, '/', text.len)) {
		spec->pmu = substr_dup(substr_cut(&rest, '/'));
		if (!*spec->pmu || !memchr(rest.at, '/', rest.len))
			return error_set(err, "'%.*s' is not of the form pmu/terms/",
					 SUBSTR_ARG(text));
		if (event_terms_parse(&spec->terms, substr_cut(&rest, '/'), err) < 0)
			return -1;
		take_name_term(spec);
		substr_skip(&rest, ":");
	} else {
		struct buf modifiers = { 0 };

		for (const char *colon; (colon = memrchr(text.at, ':', text.len));) {
			rest = substr_from(text, (size_t)(colon + 1 - text.at));
			if (!are_modifiers(rest))
				break;
			buf_add(&modifiers, rest.at, rest.len);
			text.len = (size_t)(colon - text.at);
		}
		spec->name = substr_dup(text);
		spec->modifiers = buf_take(&modifiers);
		return 0;
	}
	spec->modifiers = substr_dup(rest);
	return are_modifiers(rest) ? 0 : bad_modifiers(rest, err);
}

/* Up to a comma or a brace, unless that is between slashes. */
static struct substr take_item(struct substr *rest)
{
	struct substr item = { rest->at, 0 };

	for (bool inside = false;
	     item.len < rest->len && (inside || !strchr(",{}", item.at[item.len]));)
		inside ^= item.at[item.len++] == '/';
	*rest = substr_from(*rest, item.len);
	return substr_trim(item);
}

static int add_event(struct event_specs *specs, struct substr *rest, unsigned group,
		     struct error *err)
{
	const struct substr item = take_item(rest);

	if (!item.len)
		return error_set(err, "an event's name is missing");
	if (specs->len == MAX_EVENTS)
		return error_set(err, "more than the limit of %d events", MAX_EVENTS);
	vec_add(specs)->group = group;
	return parse_event(vec_last(specs), item, err);
}

static void add_modifiers(struct event_spec *spec, struct substr modifiers)
{
	char *all = xasprintf("%s%.*s", spec->modifiers, (int)modifiers.len, modifiers.at);
	const bool typed = spec->name || substr_starts(substr_of(spec->label), spec->pmu);

	/*
	 * The label includes the group's modifiers, so that a user-only count is not read as a full
	 * one.
	 */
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

static int add_group(struct event_specs *specs, struct substr *rest, struct error *err)
{
	const size_t first = specs->len;
	struct substr modifiers;

	do {
		if (add_event(specs, rest, (unsigned)first + 1, err) < 0)
			return -1;
	} while (substr_skip(rest, ","));
	if (!substr_skip(rest, "}"))
		return error_set(err, "a group has no closing brace");
	modifiers = take_item(rest);
	substr_skip(&modifiers, ":");
	if (!are_modifiers(modifiers))
		return bad_modifiers(modifiers, err);
	for (size_t i = first; i < specs->len; i++)
		add_modifiers(&specs->at[i], modifiers);
	return 0;
}

int event_specs_parse(struct event_specs *specs, const char *list, struct error *err)
{
	struct substr rest = substr_of(list);

	do {
		rest = substr_trim(rest);
		if ((substr_skip(&rest, "{") ? add_group(specs, &rest, err)
					     : add_event(specs, &rest, 0, err)) < 0)
			return error_wrap(err, "-e %s", list);
	} while (substr_skip(&rest, ","));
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

/* Of one family of modifiers, gives those that are on or, if none is, those that are not off. */
static bool put_family(struct buf *out, const char *family, const char *on, const char *off)
{
	const size_t start = out->len;

	if (!strpbrk(on, family) && !strpbrk(off, family))
		return true;
	for (const char *letter = family; *letter; letter++)
		if (strpbrk(on, family) ? !!strchr(on, *letter) : !strchr(off, *letter))
			buf_putc(out, *letter);
	return out->len > start;
}

int event_model_modifiers(struct buf *out, const char *name, struct error *err)
{
	static const struct {
		const char *attribute;
		char modifier;
	} attributes[] = { { "u", 'u' },  { "k", 'k' },	   { "h", 'h' },     { "mg", 'G' },
			   { "mh", 'H' }, { "excl", 'e' }, { "pinned", 'D' } };
	AUTO_BUF struct buf on = { 0 }, off = { 0 };

	for (const char *at = strpbrk(name, ":."); at; at = strpbrk(at + 1, ":.")) {
		const size_t len = strcspn(at + 1, ":.=");
		const bool is_off =
			at[len + 1] == '=' && at[len + 2] && strchr("0nNfF", at[len + 2]);

		array_for_each(known, attributes)
			if (len == strlen(known->attribute) &&
			    !strncasecmp(at + 1, known->attribute, len))
				buf_putc(is_off ? &off : &on, known->modifier);
	}
	if (strchr(buf_str(&off), 'u') && strchr(buf_str(&off), 'k'))
		buf_putc(&off, 'h');
	if (!put_family(out, "ukh", buf_str(&on), buf_str(&off)) ||
	    !put_family(out, "GH", buf_str(&on), buf_str(&off)))
		return error_set(err, "%s: its modifiers leave no mode to count in", name);
	put_family(out, "eD", buf_str(&on), "eD");
	return 0;
}

int event_format_parse(struct event_format *format, struct substr text, struct error *err)
{
	struct substr ranges = substr_trim(text), word = substr_cut(&ranges, ':');
	AUTO_CPUSET struct cpuset bits = { 0 }; /* the ranges are written as CPU lists are */
	uint64_t index = 0;

	if (!substr_skip(&word, "config") || (word.len && !substr_to_u64(word, &index)) ||
	    index >= NR_CONFIG_WORDS || cpuset_parse_list(&bits, ranges, err) < 0 || bits.len != 1)
		return error_set(err, "'%.*s' is not a format such as config:0-7",
				 SUBSTR_ARG(substr_trim(text)));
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
