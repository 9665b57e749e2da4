#include "schedstats/capture/trace/libbpf.h"

#include <dlfcn.h>

#define LIBRARY "libbpf.so.1"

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
