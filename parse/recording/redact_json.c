#include <cJSON.h>

#include "parse/recording/redact.h"

#define USUAL_MOUNT "/sys/fs/cgroup"
/* A longer number could be an account's or a customer's. */
#define COUNT_DIGITS 4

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

/* Of `bench`: words NAME=VALUE. A setting stays with its number or switch, and so does a count. */
static void replace_label(struct redaction *r, struct substr text)
{
	for (struct substr value; (value = substr_word(&text)).len;) {
		const bool has_value = memchr(value.at, '=', value.len);
		const struct substr name = substr_cut(&value, '=');
		const bool is_setting = names_setting(r->info, name);
		const bool is_plain = substr_all_digits(value)
					      ? is_setting || value.len <= COUNT_DIGITS
					      : is_among(value, "on off");

		buf_fill(&r->out, ' ', r->out.len > 0);
		(is_setting ? keep : replace_word)(r, name);
		buf_fill(&r->out, '=', has_value);
		(is_plain ? keep : replace_word)(r, value);
	}
}

static void replace_message(struct redaction *r, struct substr text)
{
	/* Any other can quote a path, a label, a metric's name or a line of the file. */
	static const char harmless[] =
		"trimmed part-of-run truncated samples-unwritten tasks-hidden "
		"probe-missing balancing-untimed event-unavailable";
	const struct substr code = substr_of(meta_required(r->line, "code"));
	const char *range = strstr(text.at, ": see --from ");

	if (is_among(code, harmless))
		keep(r, text);
	else if (substr_is(code, "stopped") && range)
		buf_printf(&r->out, "The recorder was stopped by --stop-on%s", range);
	else
		buf_puts(&r->out, "The text of this note was redacted.");
}

/* The verdict knows a shell's line by "sh" at the end of its first word, and by "-c". */
static void replace_argument(struct redaction *r, struct substr text)
{
	if (is_among(text, "sh bash -c")) {
		keep(r, text);
		return;
	}
	replace_word(r, text);
	buf_puts(&r->out, substr_ends(text, "sh") ? ".sh" : "");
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
