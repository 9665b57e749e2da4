/* Lists of events as perf's users type them. capture/pmu resolves the names. */
#ifndef PARSE_ARGUMENTS_EVENT_SYNTAX_H
#define PARSE_ARGUMENTS_EVENT_SYNTAX_H

#include "lib/text.h"

struct event_term {
	char *name;
	char *value; /* NULL for a bare word */
};

struct event_terms {
	struct event_term *at;
	size_t len, cap;
};

struct event_spec {
	char *label; /* its column: the text typed, or its name= term */
	char *pmu;   /* of "pmu/terms/"; NULL for a plain name */
	char *name;  /* the plain name, without modifiers */
	struct event_terms terms;
	char *modifiers; /* its own and its group's */
	unsigned group;	 /* 0, or shared by the members of one {group} */
};

struct event_specs {
	struct event_spec *at;
	size_t len, cap;
};

/* Appends the events of "a,pmu/b,c=1/u,{d,e}:k". */
int event_specs_parse(struct event_specs *specs, const char *list, struct error *err);
void event_specs_free(struct event_specs *specs);

/* Appends, as perf's letters, the modifiers within one of libpfm4's names: "X:k=0:c=1". */
int event_model_modifiers(struct buf *out, const char *name, struct error *err);

/* Appends the terms of "event=0x2a,inv", which is also what an alias in sysfs holds. */
int event_terms_parse(struct event_terms *terms, struct substr text, struct error *err);
void event_terms_free(struct event_terms *terms);

#define NR_CONFIG_WORDS 5

/* Where a term's value goes, from a file in a PMU's format directory: "config1:1,6-10,44". */
struct event_format {
	unsigned word;
	uint64_t bits;
};

int event_format_parse(struct event_format *format, struct substr text, struct error *err);
/* Spreads the value over the format's bits, from the lowest up. Returns true if it fitted. */
bool event_format_place(const struct event_format *format, uint64_t value, uint64_t *placed);

#endif
