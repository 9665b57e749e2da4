/* libbpf, loaded on demand: linking it and libelf would slow the start of every report. */
#ifndef CAPTURE_TRACE_LIBBPF_H
#define CAPTURE_TRACE_LIBBPF_H

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "lib/buf.h"
#include "lib/error.h"

/* clang-format off */
#define LIBBPF_FUNCTIONS(F) \
	F(libbpf_set_print) F(libbpf_num_possible_cpus) \
	F(bpf_object__open_mem) F(bpf_object__load) F(bpf_object__close) \
	F(bpf_object__find_program_by_name) \
	F(bpf_object__find_map_by_name) F(bpf_map__set_max_entries) F(bpf_map__fd) \
	F(bpf_program__fd) F(bpf_program__set_autoload) \
	F(bpf_program__set_attach_target) F(bpf_program__attach) \
	F(bpf_link__fd) F(bpf_link__destroy) F(bpf_iter_create) F(bpf_obj_get_info_by_fd) \
	F(bpf_raw_tracepoint_open) F(ring_buffer__new) F(ring_buffer__consume) F(ring_buffer__free) \
	F(btf__load_vmlinux_btf) F(btf__type_cnt) F(btf__type_by_id) F(btf__name_by_offset) F(btf__free)
/* clang-format on */

#define LIBBPF_MEMBER(name) __typeof__(name) *name;

extern struct libbpf {
	LIBBPF_FUNCTIONS(LIBBPF_MEMBER)
} libbpf;

int libbpf_load(struct error *err);
/* Appends all that an iterator writes. A failure leaves errno. */
int libbpf_run_iterator(const struct bpf_link *link, struct buf *out);
/* The first of its warnings, or "". */
const char *libbpf_first_warning(void);
void libbpf_forget_warning(void);

#endif
