#include <cJSON.h>

#include "parse/recording/redact.h"

#define USUAL_MOUNT "/sys/fs/cgroup"

struct redaction {
	struct pseudonyms *known;
	const struct run_info *info;
	struct meta *line;
	struct buf out;
};

/* `list` has blanks between its words. */
static bool is_among(struct substr word, const char *list)
{
	for (struct substr rest = substr_of(list); rest.len;) {
		const struct substr own = substr_word(&rest);

		if (own.len == word.len && !memcmp(own.at, word.at, word.len))
			return true;
	}
	return false;
}

static void keep(struct redaction *r, struct substr text)
{
	buf_add(&r->out, text.at, text.len);
}

static void replace_host(struct redaction *r, struct substr text)
{
	pseudonym_put(&r->out, r->known, NAME_HOST, text);
}

static void replace_boot(struct redaction *r, struct substr text)
{
	pseudonym_put(&r->out, r->known, NAME_BOOT, text);
}

static void replace_word(struct redaction *r, struct substr text)
{
	pseudonym_put(&r->out, r->known, NAME_WORD, text);
}

static void replace_cgroup(struct redaction *r, struct substr text)
{
	pseudonym_put_cgroup(&r->out, r->known, text);
}

static void replace_mount(struct redaction *r, struct substr text)
{
	const bool is_usual = is_among(
		text, USUAL_MOUNT "/cpu " USUAL_MOUNT "/cpu,cpuacct " USUAL_MOUNT
				  "/cpuacct,cpu " USUAL_MOUNT "/cpuset " USUAL_MOUNT "/unified");

	keep(r, is_usual ? text : substr_of(USUAL_MOUNT));
}

/* The parameters that bear on scheduling stay. The words after "--" are init's. */
static void replace_cmdline(struct redaction *r, struct substr text)
{
	bool is_of_init = false;

	for (struct substr word; (word = substr_word(&text)).len;) {
		struct substr value = word;

		buf_fill(&r->out, ' ', r->out.len > 0);
		if (!is_of_init &&
		    is_among(substr_cut(&value, '='),
			     "isolcpus nohz nohz_full rcu_nocbs irqaffinity threadirqs preempt "
			     "nosmt "
			     "maxcpus nr_cpus relax_domain_level schedstats sched_verbose "
			     "noautogroup "
			     "numa_balancing mitigations idle cgroup_disable cgroup_no_v1"))
			keep(r, word);
		else
			replace_word(r, word);
		is_of_init |= substr_is(word, "--");
	}
}

static bool names_setting(const struct run_info *info, struct substr name)
{
	vec_for_each(setting, &info->settings) {
		const char *slash = strrchr(setting->name, '/');

		if (substr_is(name, setting->name) || (slash && substr_is(name, slash + 1)))
			return true;
	}
	return false;
}

/* Of `bench`: words NAME=VALUE. A setting's name stays, and so does a number or a switch. */
static void replace_label(struct redaction *r, struct substr text)
{
	for (struct substr value; (value = substr_word(&text)).len;) {
		const bool has_value = memchr(value.at, '=', value.len);
		const struct substr name = substr_cut(&value, '=');

		buf_fill(&r->out, ' ', r->out.len > 0);
		(names_setting(r->info, name) ? keep : replace_word)(r, name);
		buf_fill(&r->out, '=', has_value);
		(substr_all_digits(value) || is_among(value, "on off") ? keep
								       : replace_word)(r, value);
	}
}

/* The others can quote a path, a label or a line of the file. */
static void replace_message(struct redaction *r, struct substr text)
{
	const char *code = meta_string(r->line, "code");

	keep(r, code && is_among(substr_of(code),
				 "trimmed part-of-run truncated stopped samples-unwritten "
				 "tasks-hidden probe-missing balancing-untimed event-unavailable")
			? text
			: substr_of("The text of this note was redacted."));
}

static void replace_argument(struct redaction *r, struct substr text)
{
	/* A shell's line is not named after the program that it runs last. */
	const char *first = r->info->command.len ? r->info->command.at[0] : "";

	if (substr_is(text, first) && substr_ends(text, "sh"))
		buf_puts(&r->out, "sh");
	else
		(substr_is(text, "-c") ? keep : replace_word)(r, text);
}

/* Every key that may hold text. */
static const struct {
	const char *type, *keys;
	void (*replace)(struct redaction *r, struct substr text);
} rules[] = {
	{ "run", "run_ns interval_ns keep_ns writer kernel kernel_build arch clock tasks", keep },
	{ "run", "hostname", replace_host },
	{ "run", "boot_id", replace_boot },
	{ "run", "cmdline", replace_cmdline },
	{ "run", "cgroup", replace_cgroup },
	{ "run", "cpu_mount cpuset_mount", replace_mount },
	{ "command", "argv", replace_argument },
	{ "setting", "name value", keep },
	{ "event", "name pmu unit", keep },
	{ "score", "name word_beside", keep },
	{ "score", "pattern", replace_word },
	{ "bench", "batch_ns", keep },
	{ "bench", "row column", replace_label },
	{ "bench", "command setup", replace_word },
	{ "note", "code cpus", keep },
	{ "note", "message", replace_message },
	{ "sample",
	  "run_ns monotonic_ns boottime_ns wall_ns clock_error_ns read_ns bounced recreated "
	  "lacking",
	  keep },
	{ "end", "run_ns elapsed_ns cpu_ns", keep },
};

/* Returns false unless it is a string, or an array of strings. */
static bool replace_item(struct redaction *r, cJSON *item, size_t rule)
{
	cJSON *member;

	if (cJSON_IsString(item)) {
		r->out.len = 0;
		rules[rule].replace(r, substr_of(item->valuestring));
		mem_must(cJSON_SetValuestring(item, buf_str(&r->out)));
		return true;
	}
	cJSON_ArrayForEach(member, item)
		if (!replace_item(r, member, rule))
			return false;
	return cJSON_IsArray(item);
}

static bool is_kept(struct redaction *r, const char *type, cJSON *item)
{
	if (cJSON_IsNumber(item) || cJSON_IsBool(item) ||
	    (streq(item->string, "type") && item->valuestring == type))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (streq(rules[i].type, type) && is_among(substr_of(item->string), rules[i].keys))
			return replace_item(r, item, i);
	return false;
}

bool redact_json(struct meta *line, struct pseudonyms *known, const struct run_info *info)
{
	struct redaction r = { known, info, line };
	const char *type = meta_required(line, "type");
	bool is_known = false;

	array_for_each(rule, rules)
		is_known |= streq(rule->type, type);
	for (cJSON *item = line->json->child, *next; is_known && item; item = next) {
		next = item->next;
		if (!is_kept(&r, type, item))
			cJSON_Delete(cJSON_DetachItemViaPointer(line->json, item));
	}
	buf_free(&r.out);
	return is_known;
}
