#include "schedstats/capture/process.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/fd.h"

/* The inode number of the host's PID namespace, from linux/proc_ns.h. */
#define PROC_PID_INIT_INO 0xeffffffcU

/* The name, which is the second field, can hold blanks and parentheses. */
bool process_stat_parse(struct process_stat *stat, const char *text)
{
	const char *open = text ? strchr(text, '(') : NULL,
		   *close = open ? strrchr(open, ')') : NULL;
	struct substr rest = substr_of(close ? close + 1 : "");
	const struct substr state = substr_word(&rest);

	if (!close || !state.len)
		return false;
	*stat = (struct process_stat){ { open + 1, (size_t)(close - open - 1) }, state.at[0] };
	for (unsigned field = STAT_STATE + 1; field < NR_STAT_FIELDS; field++) {
		struct substr word = substr_word(&rest);
		const bool negative = substr_skip(&word, "-");
		uint64_t size;

		if (substr_to_u64(word, &size) && size <= INT64_MAX)
			stat->fields[field] = negative ? -(int64_t)size : (int64_t)size;
	}
	return true;
}

struct substr process_status_field(const char *status, const char *heading)
{
	const char *line = status ? strstr(status, heading) : NULL;
	struct substr rest = substr_of(line ? line + strlen(heading) : "");

	return substr_trim(substr_cut(&rest, '\n'));
}

struct process_id process_id_of(const struct sysroot *root, uint32_t pid)
{
	AUTO_BUF struct buf text = { 0 };
	struct process_stat stat = { 0 };

	process_stat_parse(&stat, sysroot_read(root, &text, "proc/%u/stat", pid));
	return (struct process_id){ pid, (uint64_t)stat.fields[STAT_START_TIME] };
}

struct process_id process_of(const struct sysroot *root, uint32_t id)
{
	AUTO_BUF struct buf text = { 0 };
	const char *status = sysroot_read(root, &text, "proc/%u/status", id);
	uint64_t pid = id;

	/* A leader that has exited is a zombie while its other threads run on. */
	if (!status || (substr_starts(process_status_field(status, "\nState:"), "Z") &&
			substr_is(process_status_field(status, "\nThreads:"), "1")))
		return (struct process_id){ 0 };
	substr_to_u64(process_status_field(status, "\nTgid:"), &pid);
	return process_id_of(root, (uint32_t)pid);
}

bool process_is_alive(const struct sysroot *root, struct process_id process)
{
	const struct process_id now = process_of(root, process.pid);

	return now.pid == process.pid && now.start_ticks == process.start_ticks;
}

/* NSpid has our pid in each namespace, from that of the /proc inwards. */
static size_t namespaces_below_proc(const struct sysroot *root)
{
	AUTO_BUF struct buf text = { 0 };
	const char *status = sysroot_read(root, &text, "proc/self/status");
	struct substr pids = process_status_field(status, "\nNSpid:");
	size_t count = 0;

	while (substr_word(&pids).len)
		count++;
	return status ? MAX(count, 1) - 1 : SIZE_MAX;
}

bool proc_has_our_pids(const struct sysroot *root)
{
	return !namespaces_below_proc(root);
}

/* pidfd_show_fdinfo() numbers the process in the namespace of the /proc that it is read through. */
uint32_t proc_pid_of(const struct sysroot *root, uint32_t pid)
{
	const size_t depth = namespaces_below_proc(root);
	AUTO_BUF struct buf text = { 0 };
	AUTO_FD int fd = -1;
	uint64_t theirs;

	if (!depth || (depth == SIZE_MAX && !sysroot_is_live(root)))
		return pid;
	fd = (int)syscall(SYS_pidfd_open, pid, 0);
	return substr_to_u64(
		       process_status_field(sysroot_read(root, &text, "proc/self/fdinfo/%d", fd),
					    "\nPid:"),
		       &theirs)
		       ? (uint32_t)theirs
		       : 0;
}

static bool has_hidepid(const struct sysroot *root)
{
	AUTO_BUF struct buf text = { 0 };
	bool hides = false;

	sysroot_read(root, &text, "proc/self/mountinfo");
	/* The last mount there covers the others. */
	for (struct substr rest = substr_of_buf(&text); rest.len;) {
		AUTO_FREE char *line = substr_dup(substr_cut(&rest, '\n'));

		if (strstr(line, " /proc ") && strstr(line, " - proc "))
			hides = strstr(line, "hidepid=") && !strstr(line, "hidepid=0");
	}
	return hides;
}

const char *proc_what_hides_tasks(const struct sysroot *root, bool is_traced)
{
	AUTO_BUF struct buf text = { 0 };
	struct stat status;

	/* Root, and the group of gid=, see through it. */
	if (!is_traced && has_hidepid(root) && !sysroot_read(root, &text, "proc/1/stat"))
		return "/proc is mounted with hidepid, which hides other users' tasks";
	if (sysroot_is_live(root) && (is_traced || proc_has_our_pids(root)) &&
	    fstatat(root->dir, "proc/self/ns/pid", &status, 0) == 0 &&
	    status.st_ino != PROC_PID_INIT_INO)
		return "The recorder's PID namespace hides the tasks outside it";
	return NULL;
}
