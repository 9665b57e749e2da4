#include "schedstats/capture/process.h"

/* The name, which is the second field, can hold blanks and parentheses. */
uint64_t process_stat_field(const char *stat, unsigned field)
{
	const char *name_end = strrchr(stat, ')');
	struct substr rest = substr_of(name_end ? name_end + 1 : "");
	uint64_t number = 0;

	for (unsigned i = 3; i < field; i++)
		substr_word(&rest);
	substr_numbers(&rest, &number, 1);
	return number;
}

struct substr process_status_field(const char *status, const char *heading)
{
	const char *line = status ? strstr(status, heading) : NULL;
	struct substr rest = substr_of(line ? line + strlen(heading) : "");

	return substr_trim(substr_cut(&rest, '\n'));
}

uint32_t process_of(const struct sysroot *root, uint32_t id)
{
	AUTO_BUF struct buf text = { 0 };
	const char *status = sysroot_read(root, &text, "proc/%u/status", id);
	uint64_t pid = id;

	/* A leader that has exited is a zombie while its other threads run on. */
	if (!status || (substr_starts(process_status_field(status, "\nState:"), "Z") &&
			substr_is(process_status_field(status, "\nThreads:"), "1")))
		return 0;
	substr_to_u64(process_status_field(status, "\nTgid:"), &pid);
	return (uint32_t)pid;
}
