#include "parse/recording/pseudonyms.h"

#include "parse/cgroup_path.h"

#define LETTERS 26
/* As in "kworker/u16:2" and "kworker/0:1H". */
#define KERNEL_NUMBERING "0123456789:uH"

/* From 1. */
static size_t number_of(struct pseudonyms *known, enum name_kind kind, struct substr name)
{
	return map_number(&known->numbers[kind], hash_bytes(HASH_START, name.at, name.len)) + 1;
}

void pseudonym_put(struct buf *out, struct pseudonyms *known, enum name_kind kind,
		   struct substr name)
{
	static const char *const stems[] = {
		[NAME_HOST] = "host", [NAME_BOOT] = "boot", [NAME_WORD] = "word"
	};

	if (name.len)
		buf_printf(out, "%s%zu", stems[kind], number_of(known, kind, name));
}

/* "a" to "z", and then "aa". Digits at the end of a task's name would make it one of a pool. */
static void put_letters(struct buf *out, size_t number)
{
	if (number > LETTERS)
		put_letters(out, (number - 1) / LETTERS);
	buf_putc(out, (char)('a' + (number - 1) % LETTERS));
}

/* The length of the start that is the same on every machine, or 0. */
static size_t common_length(struct substr name)
{
	static const char *const common[] = {
		"kworker/", "ksoftirqd/",  "ktimers/",	   "migration/", "swapper/",  "swapper",
		"irq/",	    "irq_work/",   "cpuhp/",	   "rcuc/",	 "rcub/",     "rcuog/",
		"rcuop/",   "rcu_preempt", "rcu_sched",	   "kswapd",	 "kcompactd", "khugepaged",
		"ksmd",	    "kthreadd",	   "idle_inject/", "schedstats",
	};

	array_for_each(start, common) {
		struct substr rest = name;

		if (!substr_skip(&rest, *start))
			continue;
		rest = substr_from(rest, substr_span(rest, KERNEL_NUMBERING));
		/* A workqueue's or a device's name may follow. */
		if (!rest.len || (strchr(*start, '/') && substr_span(rest, "-+")))
			return name.len - rest.len;
	}
	return 0;
}

void pseudonym_put_task(struct buf *out, struct pseudonyms *known, struct substr name)
{
	const size_t common = common_length(name);
	struct substr stem;

	buf_add(out, name.at, common);
	if (common == name.len)
		return;
	if (common) {
		buf_putc(out, name.at[common]);
		put_letters(out, number_of(known, NAME_TASK, substr_from(name, common + 1)));
		return;
	}
	for (stem = name; stem.len > 1 && is_digit(stem.at[stem.len - 1]);)
		stem.len--;
	buf_puts(out, "task-");
	put_letters(out, number_of(known, NAME_TASK, stem));
	if (stem.len < name.len)
		buf_put_u64(out, number_of(known, NAME_DIGITS, substr_from(name, stem.len)));
}

/* Gives the first of those that the name starts with, or "". */
static const char *start_among(struct substr name, const char *const *starts)
{
	list_for_each(start, starts)
		if (substr_starts(name, start))
			return start;
	return "";
}

static const char *suffix_of(struct substr name)
{
	static const char *const suffixes[] = { ".service", ".scope", ".slice", ".mount",
						".socket" };

	array_for_each(suffix, suffixes)
		if (substr_ends(name, *suffix))
			return *suffix;
	return "";
}

static bool is_common_cgroup(struct substr name)
{
	static const char *const common[] = {
		"",
		"init.scope",
		"system.slice",
		"user.slice",
		"machine.slice",
		"app.slice",
		"session.slice",
		"background.slice",
		"kubepods.slice",
		"kubepods-burstable.slice",
		"kubepods-besteffort.slice",
		"kubepods",
		"burstable",
		"besteffort",
		"docker",
		"libpod_parent",
		"container",
	};

	array_for_each(known, common)
		if (substr_is(name, *known))
			return true;
	return false;
}

/* An id has its number first, where the short name shows it. */
static void put_component(struct buf *out, struct pseudonyms *known, struct substr name)
{
	static const char *const runtimes[] = { "docker-", "libpod-", "crio-", "cri-containerd-",
						NULL };
	static const char *const classes[] = { "kubepods-burstable-", "kubepods-besteffort-",
					       "kubepods-", NULL };
	static const char *const users[] = { "user@", "user-", "session-", NULL };
	AUTO_FREE char *text = substr_dup(name);
	AUTO_FREE char *uid = cgroup_pod_uid(text);
	const size_t number = number_of(known, NAME_CGROUP, name);

	if (cgroup_container(text).id.len)
		buf_printf(out, "%s%012zx%052d", start_among(name, runtimes), number, 0);
	else if (uid)
		buf_printf(out, "%spod%08zx%024d", start_among(name, classes), number, 0);
	else
		buf_printf(out, "%s%zu",
			   *start_among(name, users) ? start_among(name, users) : "group", number);
	buf_puts(out, suffix_of(name));
}

void pseudonym_put_cgroup(struct buf *out, struct pseudonyms *known, struct substr path)
{
	while (path.len) {
		const size_t len = path.len;
		const struct substr name = substr_cut(&path, '/');

		if (is_common_cgroup(name))
			buf_add(out, name.at, name.len);
		else
			put_component(out, known, name);
		buf_fill(out, '/', name.len < len);
	}
}

void pseudonyms_free(struct pseudonyms *known)
{
	array_for_each(numbers, known->numbers)
		map_free(numbers);
}
