#include "schedstats/capture/wait_start.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"

/* So short a read makes sched_debug_show() print only its header, and no CPU. */
#define HEADER_SIZE 400
/* The two clocks drift apart, by far less than a millisecond in this time. */
#define CLOCK_REREAD_NS NS_PER_SECOND

void wait_start_open(struct wait_start_reader *reader, const struct sysroot *root)
{
	*reader = (struct wait_start_reader){ root, monotonic_ns() };
}

void wait_start_close(struct wait_start_reader *reader)
{
	buf_free(&reader->text);
}

/* From a line "KEY : MILLISECONDS.NANOSECONDS". Gives 0 if there is none. */
static uint64_t time_of(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;
	struct substr rest = substr_of(line ? line + strlen(key) : ""), number;
	uint64_t ms, ns;

	substr_cut(&rest, ':');
	number = substr_trim(substr_cut(&rest, '\n'));
	if (!substr_to_u64(substr_cut(&number, '.'), &ms) || !substr_to_u64(number, &ns))
		return 0;
	return ms * NS_PER_MS + ns;
}

static void read_rq_clock(struct wait_start_reader *reader)
{
	int fd = sysroot_openf(reader->root, O_RDONLY, SCHED_DEBUG_DIR "/debug");
	char header[HEADER_SIZE + 1] = "";

	/* In this order, a delay between the two can only make an age longer. */
	reader->clock_at_ns = monotonic_ns();
	reader->rq_clock_ns =
		fd >= 0 && read(fd, header, HEADER_SIZE) > 0 ? time_of(header, "\ncpu_clk") : 0;
	fd_close(&fd);
}

uint64_t wait_start_age(struct wait_start_reader *reader, uint32_t pid, uint32_t tid)
{
	uint64_t start_ns, now_ns, age_ns;

	if (!reader->clock_at_ns || monotonic_ns() - reader->clock_at_ns > CLOCK_REREAD_NS)
		read_rq_clock(reader);
	if (!reader->rq_clock_ns)
		return 0;
	start_ns = time_of(
		sysroot_read(reader->root, &reader->text, "proc/%u/task/%u/sched", pid, tid),
		"\nwait_start");
	now_ns = monotonic_ns();
	age_ns = minus_or_zero(reader->rq_clock_ns + (now_ns - reader->clock_at_ns), start_ns);
	/* An older start may be left from when schedstats were last on. */
	return start_ns && age_ns <= now_ns - reader->opened_ns ? age_ns : 0;
}
