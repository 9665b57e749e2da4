#include "schedstats/capture/trace/domain_reader.h"

#ifdef HAVE_BPF

#include "lib/text.h"
#include "schedstats/capture/trace/libbpf.h"

/* domains.bpf.o, which the build puts in a file of its own. */
extern const unsigned char domains_object[];
extern const size_t domains_object_size;

/* The bits differ between kernels. An enum without a name numbers them, as __SD_NAME. */
static bool take_flag_names(struct domain_reader *reader, const struct btf *btf,
			    const struct btf_type *type)
{
	if (!btf_is_enum(type) || !btf_vlen(type) ||
	    !streq(libbpf.btf__name_by_offset(btf, btf_enum(type)->name_off),
		   "__SD_BALANCE_NEWIDLE"))
		return false;
	for (const struct btf_enum *flag = btf_enum(type); flag < btf_enum(type) + btf_vlen(type);
	     flag++)
		if ((uint32_t)flag->val < NR_FLAG_BITS && !reader->flag_names[flag->val])
			reader->flag_names[flag->val] = xstrdup(
				libbpf.btf__name_by_offset(btf, flag->name_off) + strlen("__"));
	return true;
}

static bool read_flag_names(struct domain_reader *reader)
{
	struct btf *btf = libbpf.btf__load_vmlinux_btf();
	bool found = false;

	for (uint32_t id = 1; btf && !found && id < libbpf.btf__type_cnt(btf); id++)
		found = take_flag_names(reader, btf, libbpf.btf__type_by_id(btf, id));
	libbpf.btf__free(btf);
	return found;
}

void domain_reader_open(struct domain_reader *reader)
{
	struct error ignored;

	if (libbpf_load(&ignored) < 0)
		return;
	reader->object = libbpf.bpf_object__open_mem(domains_object, domains_object_size, NULL);
	if (reader->object && libbpf.bpf_object__load(reader->object) == 0 &&
	    read_flag_names(reader))
		reader->link = libbpf.bpf_program__attach(
			libbpf.bpf_object__find_program_by_name(reader->object, "read_domains"));
}

void domain_reader_read(const struct domain_reader *reader, struct buf *records)
{
	if (reader->link)
		libbpf_run_iterator(reader->link, records);
}

void domain_reader_close(struct domain_reader *reader)
{
	if (reader->link)
		libbpf.bpf_link__destroy(reader->link);
	if (reader->object)
		libbpf.bpf_object__close(reader->object);
	array_for_each(name, reader->flag_names)
		free(*name);
}

#else

void domain_reader_open(struct domain_reader *reader)
{
	(void)reader;
}

void domain_reader_read(const struct domain_reader *reader, struct buf *records)
{
	(void)reader, (void)records;
}

void domain_reader_close(struct domain_reader *reader)
{
	(void)reader;
}

#endif
