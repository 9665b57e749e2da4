#include "schedstats/capture/domain_settings.h"

#include <sys/utsname.h>

#include "parse/schedstat/snapshot.h"

_Static_assert(ARRAY_SIZE((struct domain_record){ 0 }.tunables) == NR_DOMAIN_TUNABLES,
	       "one list of tunables");

/* Before Linux 5.13, libbpf would raise RLIMIT_MEMLOCK, and the workload would inherit that. */
void domain_settings_prepare(struct domain_reader *reader, const struct sysroot *root)
{
	AUTO_NAMES struct names cpus = { 0 };
	struct utsname names;

	if (sysroot_is_live(root) && uname(&names) == 0 &&
	    kernel_version(names.release) >= KERNEL_VERSION(5, 13) &&
	    !sysroot_list(root, &cpus, "%s", sysroot_domains_dir(root)))
		domain_reader_open(reader);
}

static void add(struct domain_settings *settings, uint32_t cpu, const struct alike_domains *own)
{
	vec_for_each(alike, settings) {
		if (alike->index == own->index && streq(alike->flags, own->flags) &&
		    !memcmp(alike->tunables, own->tunables, sizeof(own->tunables))) {
			cpuset_add(&alike->cpus, cpu);
			return;
		}
	}
	if (settings->len == MAX_DOMAIN_SETTINGS)
		return;
	*vec_add(settings) = *own;
	vec_last(settings)->flags = xstrdup(own->flags);
	cpuset_add(&vec_last(settings)->cpus, cpu);
}

static bool read_files(struct domain_settings *settings, const struct sysroot *root,
		       const char *top, uint32_t cpu, uint32_t index)
{
	AUTO_FREE char *dir = xasprintf("%s/cpu%u/domain%u", top, cpu, index);
	struct alike_domains own = { index };
	AUTO_BUF struct buf text = { 0 }, flags = { 0 };

	for (size_t i = 0; i < NR_DOMAIN_TUNABLES; i++) {
		const char *digits =
			sysroot_read(root, &text, "%s/%s", dir, domain_tunable_names[i]);

		if (!digits || !substr_to_u64(substr_of(digits), &own.tunables[i]))
			return false;
	}
	if (!sysroot_read(root, &text, "%s/flags", dir))
		return false;
	text_put_safe(&flags, buf_str(&text), true);
	own.flags = (char *)buf_str(&flags);
	add(settings, cpu, &own);
	return true;
}

static void read_debugfs(struct domain_settings *settings, const struct sysroot *root)
{
	const char *top = sysroot_domains_dir(root);
	AUTO_NAMES struct names entries = { 0 };

	sysroot_list(root, &entries, "%s", top);
	vec_for_each(entry, &entries) {
		struct substr digits = substr_of(*entry);
		uint32_t index = 0;
		uint64_t cpu;

		if (!substr_skip(&digits, "cpu") || !substr_to_u64(digits, &cpu) || cpu >= MAX_CPUS)
			continue;
		while (index < MAX_DOMAINS && read_files(settings, root, top, (uint32_t)cpu, index))
			index++;
	}
}

static void read_memory(struct domain_settings *settings, const struct domain_reader *reader)
{
	AUTO_BUF struct buf records = { 0 }, flags = { 0 };

	domain_reader_read(reader, &records);
	for (size_t i = 0; i < records.len / sizeof(struct domain_record); i++) {
		const struct domain_record *record = (const struct domain_record *)records.at + i;
		struct alike_domains own = { record->index };

		flags.len = 0;
		for (uint32_t bit = 0; bit < NR_FLAG_BITS; bit++)
			if (record->flags >> bit & 1 && reader->flag_names[bit])
				buf_printf(&flags, "%s%s", flags.len ? " " : "",
					   reader->flag_names[bit]);
		own.flags = (char *)buf_str(&flags);
		memcpy(own.tunables, record->tunables, sizeof(own.tunables));
		add(settings, record->cpu, &own);
	}
}

void domain_settings_read(struct domain_settings *settings, const struct domain_reader *reader,
			  const struct sysroot *root)
{
	read_debugfs(settings, root);
	if (!settings->len)
		read_memory(settings, reader);
}

void domain_settings_free(struct domain_settings *settings)
{
	vec_for_each(alike, settings) {
		free(alike->flags);
		cpuset_free(&alike->cpus);
	}
	vec_free(settings);
}
