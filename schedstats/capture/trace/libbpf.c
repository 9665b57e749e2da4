#include "schedstats/capture/trace/libbpf.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "lib/fd.h"

#define LIBRARY "libbpf.so.1"
/* bpf_seq_read() has a buffer of eight pages, and fills it only as far as we ask. So no record
 * overflows it. */
#define ITERATOR_READ_SIZE 16384

struct libbpf libbpf;
static char first_warning[256];

__attribute__((format(printf, 2, 0))) static int keep_warning(enum libbpf_print_level level,
							      const char *format, va_list args)
{
	if (getenv("SCHEDSTATS_BPF_LOG"))
		return vfprintf(stderr, format, args);
	if (level == LIBBPF_WARN && !first_warning[0]) {
		vsnprintf(first_warning, sizeof(first_warning), format, args);
		first_warning[strcspn(first_warning, "\n")] = '\0';
	}
	return 0;
}

const char *libbpf_first_warning(void)
{
	return first_warning;
}

void libbpf_forget_warning(void)
{
	first_warning[0] = '\0';
}

#ifdef STATIC_PROGRAM

int libbpf_load(struct error *err)
{
	(void)err;
#define LINK(name) libbpf.name = name;
	LIBBPF_FUNCTIONS(LINK)
	libbpf_set_print(keep_warning);
	return 0;
}

#else

int libbpf_load(struct error *err)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);
	bool has_all = library;

#define LOAD(name) has_all = has_all && (*(void **)&libbpf.name = dlsym(library, #name));
	LIBBPF_FUNCTIONS(LOAD)
	if (!has_all)
		return error_set(
			err, "--trace needs libbpf 1.0 or later: install it (Debian's libbpf1). %s",
			dlerror());
	libbpf.libbpf_set_print(keep_warning);
	return 0;
}

#endif

int libbpf_run_iterator(const struct bpf_link *link, struct buf *out)
{
	AUTO_FD int fd = libbpf.bpf_iter_create(libbpf.bpf_link__fd(link));

	while (fd >= 0) {
		const ssize_t got = read(fd, buf_room(out, ITERATOR_READ_SIZE), ITERATOR_READ_SIZE);

		if (!got || (got < 0 && errno != EAGAIN && errno != EINTR))
			return (int)got;
		out->len += (size_t)MAX(got, 0);
	}
	return -1;
}
