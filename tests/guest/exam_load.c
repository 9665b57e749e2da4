/*
 * The exam's tasks. It is run through a link, which gives the process its name:
 *
 *	NAME SECONDS SPEC...	(0 seconds: until it is killed)
 *
 * Each SPEC is a thread, the first one the main thread, as KEY=VALUE,... Times are in ms.
 *
 *	n=N		so many threads, each step=MS later in the period than the last
 *	name=NAME	the thread's own name
 *	cpu=A[-B]	affinity
 *	every=MS at=MS	the period and the phase; without a period it spins
 *	run=MS		each turn takes so much CPU time
 *	for=MS		each turn spins until so long after it was due
 *	nice=N, fifo=PRIO, rr=PRIO, idle=1
 *	budget=MS	SCHED_DEADLINE, with this runtime in each per=MS
 *	merge=MB	hold memory for ksmd to scan
 *
 * Each thread writes its process and cgroup to ftrace, for exam_witness.py.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL
#define SECOND (1000 * MS)
#define MAX_JOBS 256

struct job {
	const char *spec;
	int index;
};

static int64_t now(clockid_t clock)
{
	struct timespec t;

	clock_gettime(clock, &t);
	return t.tv_sec * SECOND + t.tv_nsec;
}

static const char *text(const char *spec, const char *key)
{
	const size_t length = strlen(key);

	for (const char *p = spec; p; p = strchr(p, ',')) {
		p += *p == ',';
		if (!strncmp(p, key, length) && p[length] == '=')
			return p + length + 1;
	}
	return NULL;
}

static int64_t number(const char *spec, const char *key)
{
	const char *value = text(spec, key);

	return value ? strtoll(value, NULL, 10) : 0;
}

static void spin_until(clockid_t clock, int64_t end)
{
	while (now(clock) < end) {
		for (volatile int i = 0; i < 10000; i++)
			;
#ifdef __x86_64__
		/* QEMU runs all CPUs in one thread, and goes on to the next at this instruction. */
		__builtin_ia32_pause();
#endif
	}
}

static void announce(void)
{
	char cgroup[256] = "";
	const int in = open("/proc/self/cgroup", O_RDONLY);
	const int out = open("/sys/kernel/tracing/trace_marker", O_WRONLY);

	if (in < 0 || out < 0 || read(in, cgroup, sizeof(cgroup) - 1) < 0 ||
	    dprintf(out, "task %s %s", program_invocation_short_name, cgroup + strlen("0::")) < 0)
		err(1, "announce");
	close(in);
	close(out);
}

static void pin(const char *cpus)
{
	char *rest;
	const long first = strtol(cpus, &rest, 10);
	const long last = *rest == '-' ? strtol(rest + 1, NULL, 10) : first;
	cpu_set_t set;

	CPU_ZERO(&set);
	for (long cpu = first; cpu <= last; cpu++)
		CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "affinity");
}

static void set_policy(int policy, int64_t priority)
{
	if (sched_setscheduler(0, policy, &(struct sched_param){ (int)priority }))
		err(1, "policy");
}

static void set_deadline(uint64_t runtime, uint64_t period)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} attr = { sizeof(attr), SCHED_DEADLINE, 0, 0, 0, runtime, period, period };

	if (syscall(SYS_sched_setattr, 0, &attr, 0))
		err(1, "deadline");
}

/* No two pages are alike, so ksmd never gets done. */
static void offer_to_ksmd(size_t bytes)
{
	size_t *words =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (words == MAP_FAILED || madvise(words, bytes, MADV_MERGEABLE))
		err(1, "merge");
	for (size_t i = 0; i < bytes / sizeof(*words); i += 512)
		words[i + 511] = i + 1;
}

static void prepare(const char *spec)
{
	const char *name = text(spec, "name");

	announce();
	if (name) {
		char *own = strndup(name, strcspn(name, ","));

		prctl(PR_SET_NAME, own);
		free(own);
	}
	if (text(spec, "cpu"))
		pin(text(spec, "cpu"));
	if (number(spec, "merge"))
		offer_to_ksmd(number(spec, "merge") << 20);
	if (number(spec, "nice") && setpriority(PRIO_PROCESS, gettid(), (int)number(spec, "nice")))
		err(1, "nice");
	if (number(spec, "fifo"))
		set_policy(SCHED_FIFO, number(spec, "fifo"));
	if (number(spec, "rr"))
		set_policy(SCHED_RR, number(spec, "rr"));
	if (number(spec, "idle"))
		set_policy(SCHED_IDLE, 0);
	if (number(spec, "budget"))
		set_deadline(number(spec, "budget") * MS, number(spec, "per") * MS);
}

/* Periods count from boot, so that separate processes keep their phases. */
static int64_t last_due(int64_t every, int64_t at)
{
	return (now(CLOCK_MONOTONIC) - at) / every * every + at;
}

static void *work(void *arg)
{
	const struct job *job = arg;
	const char *spec = job->spec;
	const int64_t every = number(spec, "every") * MS;
	const int64_t at = (number(spec, "at") + job->index * number(spec, "step")) * MS;
	const int64_t run = number(spec, "run") * MS, span = number(spec, "for") * MS;

	prepare(spec);
	if (!every) {
		for (;;)
			spin_until(CLOCK_MONOTONIC, INT64_MAX);
	}
	/* It may be starting in the middle of a turn. */
	spin_until(CLOCK_MONOTONIC, last_due(every, at) + span);
	for (;;) {
		const int64_t due = last_due(every, at) + every;

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due / SECOND, due % SECOND }, NULL);
		if (run)
			spin_until(CLOCK_THREAD_CPUTIME_ID, now(CLOCK_THREAD_CPUTIME_ID) + run);
		spin_until(CLOCK_MONOTONIC, due + span);
	}
	return NULL;
}

static void leave(int signal)
{
	(void)signal;
	_exit(0);
}

int main(int argc, char **argv)
{
	static struct job jobs[MAX_JOBS];
	int count = 0;

	if (argc < 3)
		errx(2, "usage: NAME SECONDS SPEC...");
	const long us = (long)(strtod(argv[1], NULL) * 1e6);

	signal(SIGALRM, leave);
	signal(SIGTERM, leave);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { us / 1000000, us % 1000000 } },
		  NULL);
	for (int i = 2; i < argc; i++)
		for (int k = 0; k == 0 || k < number(argv[i], "n"); k++) {
			if (count == MAX_JOBS)
				errx(2, "too many threads");
			jobs[count++] = (struct job){ argv[i], k };
		}
	for (int i = 1; i < count; i++) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, work, &jobs[i]))
			errx(1, "cannot start a thread");
	}
	work(&jobs[0]);
}
