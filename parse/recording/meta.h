/* One JSON line of a recording, being read or written. */
#ifndef PARSE_RECORDING_META_H
#define PARSE_RECORDING_META_H

#include "lib/cpuset.h"

enum tristate { STATE_UNKNOWN, STATE_OFF, STATE_ON };

struct meta {
	struct cJSON *json;
	const char *bad; /* a key that was missing or had the wrong kind of value */
};

/* A key that is not there gives NULL, 0, STATE_UNKNOWN or no CPUs. */
const char *meta_string(struct meta *line, const char *key);
char *meta_string_copy(struct meta *line, const char *key);
uint64_t meta_number(struct meta *line, const char *key, uint64_t most);
uint64_t meta_u64(struct meta *line, const char *key);
enum tristate meta_state(struct meta *line, const char *key);
void meta_cpus(struct meta *line, const char *key, struct cpuset *cpus);
const struct cJSON *meta_array(struct meta *line, const char *key);
bool meta_has_number(struct meta *line, const char *key);
double meta_real(struct meta *line, const char *key, double if_missing);
/* A key that is not there gives "", and makes the line bad. */
const char *meta_required(struct meta *line, const char *key);

static inline bool meta_flag(struct meta *line, const char *key)
{
	return meta_state(line, key) == STATE_ON;
}

struct meta meta_new(const char *type);
/* A string is cut at 48 KiB. These leave out a NULL string, STATE_UNKNOWN, a false flag and an
 * empty set. */
void meta_add_string(struct meta *line, const char *key, const char *text);
void meta_add_state(struct meta *line, const char *key, enum tristate state);
void meta_add_flag(struct meta *line, const char *key, bool set);
void meta_add_cpus(struct meta *line, const char *key, const struct cpuset *cpus);
void meta_add_strings(struct meta *line, const char *key, char *const *texts, size_t count);
void meta_add_number(struct meta *line, const char *key, uint64_t number);
void meta_add_real(struct meta *line, const char *key, double number);
/* As a string of digits, because most JSON readers hold numbers as doubles. */
void meta_add_u64(struct meta *line, const char *key, uint64_t number);
/* Appends the line and frees it. */
void meta_put(struct buf *out, struct meta *line);

#endif
