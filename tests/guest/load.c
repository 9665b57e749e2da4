/*
 * Workloads that provoke the scheduler in known ways: load KIND SECONDS TASKS [A [B]]
 *
 *   spin      never sleep
 *   duty      run for A microseconds and sleep for B
 *   bursty    the same, each time for a random part of those
 *   yield     call sched_yield(), and run for A microseconds between calls
 *   pingpong  pairs, on CPUs A and B, that pass a byte back and forth
 *   pipe      the same pairs, on any CPU, running for A microseconds each time
 *   unpin     run for B microseconds on the CPUs below A, and as long again on any
 *   fork      start a child that runs for A microseconds, wait for it, and sleep for B
 *   flood     send to a UDP socket of its own, over the loopback device
 *   unmap     pairs: one spins on CPU A, and the other changes their memory map from CPU B
 *   exec      spin for A microseconds in a second thread, which then calls exec
 *   forks     start A children, one at a time, that exit at once; then exit
 *   naps      as duty, ten times; then print "awake-TID MICROSECONDS", the time not asked to sleep.
 *             It exits when all have.
 *   requests  every B microseconds, start a thread that runs for A and exits
 *   hop       move between CPUs A and B 200 times, and exit
 *   stall     at real-time priority, sleep for B microseconds, run for A, and exit
 *   ext       as bursty, with the policy SCHED_EXT
 *   overrun   spin, as a deadline task with A microseconds of every B
 *   periodic  the same deadline task, which yields at once in each period
 *   shove     every A microseconds, move a thread that spins at nice 19 between CPUs 0 and 1
 *   uring     start io_uring's polling thread, and sleep
 *   sleep     do nothing
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/io_uring.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)64 << 10)
#define HOPS 200
#define NAPS 10
#define POLICY_EXT 7

static long a, b;
static int64_t start_us;
static int pipes[2][2];

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void sleep_us(int64_t us)
{
	nanosleep(&(struct timespec){ us / 1000000, us % 1000000 * 1000 }, NULL);
}

static void run_us(int64_t us)
{
	for (const int64_t end = us ? now_us() + us : 0; end && now_us() < end;)
		continue;
}

static void spin(unsigned short *seed)
{
	nrand48(seed);
}

static void duty(unsigned short *seed)
{
	(void)seed;
	run_us(a);
	sleep_us(b);
}

static void bursty(unsigned short *seed)
{
	run_us(nrand48(seed) % a);
	sleep_us(nrand48(seed) % b);
}

static void yield(unsigned short *seed)
{
	(void)seed;
	run_us(a);
	sched_yield();
}

static void pin_to(long cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void pass_ball(int side, int64_t work_us)
{
	char ball = 0;

	for (bool serve = side; (serve || read(pipes[side][0], &ball, 1) == 1); serve = false) {
		run_us(work_us);
		if (write(pipes[!side][1], &ball, 1) != 1)
			return;
	}
}

static void pingpong(unsigned short *seed)
{
	pin_to(seed[0] % 2 ? b : a);
	pass_ball(seed[0] % 2, 0);
}

static void pipe_anywhere(unsigned short *seed)
{
	pass_ball(seed[0] % 2, a);
}

static void fork_child(unsigned short *seed)
{
	(void)seed;
	if (!fork()) {
		run_us(a);
		_exit(0);
	}
	wait(NULL);
	sleep_us(b);
}

static void flood(unsigned short *seed)
{
	struct sockaddr_in self = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(self);

	if (bind(fd, (struct sockaddr *)&self, size) < 0 ||
	    getsockname(fd, (struct sockaddr *)&self, &size) < 0)
		_exit(1);
	while (sendto(fd, seed, 1, 0, (struct sockaddr *)&self, size) == 1)
		continue;
	_exit(1);
}

static void unmap(unsigned short *seed)
{
	pin_to(seed[0] % 2 ? b : a);
	while (seed[0] % 2 == 0)
		run_us(1000);
	for (;;) {
		char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		*page = 1;
		munmap(page, 1);
		sleep_us(1000);
	}
}

static void exec(unsigned short *seed)
{
	(void)seed;
	run_us(a);
	execlp("sleep", "sleep", "1", NULL);
}

static void allow_below(long end)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	for (long cpu = 0; cpu < end; cpu++)
		CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void unpin(unsigned short *seed)
{
	(void)seed;
	allow_below(a);
	run_us(b);
	allow_below(CPU_SETSIZE);
	run_us(b);
}

static void forks(unsigned short *seed)
{
	(void)seed;
	for (long i = 0; i < a; i++) {
		if (!fork())
			_exit(0);
		wait(NULL);
	}
	_exit(0);
}

static atomic_long unfinished; /* of the threads */

static void naps(unsigned short *seed)
{
	for (int i = 0; i < NAPS; i++)
		duty(seed);
	dprintf(STDOUT_FILENO, "awake-%d %" PRId64 "\n", gettid(), now_us() - start_us - NAPS * b);
	if (atomic_fetch_sub(&unfinished, 1) == 1)
		_exit(0);
	syscall(SYS_exit, 0); /* pthread_exit() needs libgcc_s, which a guest lacks */
}

static void *serve_request(void *unused)
{
	run_us(a);
	return unused;
}

static void requests(unsigned short *seed)
{
	pthread_t thread;

	(void)seed;
	if (!pthread_create(&thread, NULL, serve_request, NULL))
		pthread_detach(thread);
	sleep_us(b);
}

static void hop(unsigned short *seed)
{
	(void)seed;
	for (int i = 0; i < HOPS; i++)
		pin_to(i % 2 ? a : b);
	_exit(0);
}

static void stall(unsigned short *seed)
{
	(void)seed;
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 50 });
	sleep_us(b);
	run_us(a);
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
	_exit(0);
}

static void ext(unsigned short *seed)
{
	sched_setscheduler(0, POLICY_EXT, &(struct sched_param){ 0 });
	for (;;)
		bursty(seed);
}

static void become_deadline(void)
{
	/* struct sched_attr, which only newer C libraries have. */
	const struct {
		uint32_t size, policy;
		uint64_t flags, priorities, runtime, deadline, period;
	} attributes = { sizeof(attributes), SCHED_DEADLINE, 0, 0, a * 1000, b * 1000, b * 1000 };

	if (syscall(SYS_sched_setattr, 0, &attributes, 0) < 0) {
		perror("sched_setattr");
		_exit(1);
	}
}

static void overrun(unsigned short *seed)
{
	for (become_deadline();;)
		spin(seed);
}

static void periodic(unsigned short *seed)
{
	(void)seed;
	for (become_deadline();;)
		sched_yield();
}

static void *spin_nicely(void *seed)
{
	for (setpriority(PRIO_PROCESS, 0, 19);;)
		spin(seed);
	return NULL;
}

static void shove(unsigned short *seed)
{
	pthread_t thread;
	cpu_set_t cpus;

	if (pthread_create(&thread, NULL, spin_nicely, seed))
		_exit(1);
	for (int cpu = 0;; cpu = !cpu) {
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		pthread_setaffinity_np(thread, sizeof(cpus), &cpus);
		sleep_us(a);
	}
}

static void uring(unsigned short *seed)
{
	(void)seed;
	if (syscall(SYS_io_uring_setup, 1,
		    &(struct io_uring_params){ .flags = IORING_SETUP_SQPOLL }) < 0)
		_exit(1);
	pause();
}

static void idle(unsigned short *seed)
{
	(void)seed;
	pause();
}

static const struct kind {
	const char *name;
	void (*step)(unsigned short *seed);
} kinds[] = {
	{ "spin", spin },   { "duty", duty },	      { "bursty", bursty },
	{ "yield", yield }, { "pingpong", pingpong }, { "sleep", idle }, { "unpin", unpin }, { "pipe", pipe_anywhere }, { "fork", fork_child }, { "flood", flood }, { "unmap", unmap }, { "exec", exec }, { "hop", hop }, { "requests", requests }, { "naps", naps }, { "forks", forks }, { "stall", stall }, { "ext", ext }, { "uring", uring }, { "overrun", overrun }, { "periodic", periodic }, { "shove", shove },
}, *kind;

static void *work(void *number)
{
	unsigned short seed[3] = { *(unsigned short *)number, 1, *(unsigned short *)number };

	/* Under another name, the threads keep that. */
	if (!strcmp(program_invocation_short_name, "load"))
		pthread_setname_np(pthread_self(), kind->name);
	for (;;)
		kind->step(seed);
	return NULL;
}

int main(int argc, char **argv)
{
	static unsigned short numbers[UINT16_MAX];
	pthread_attr_t attributes;
	pthread_t thread;

	for (size_t i = 0; argc > 3 && i < sizeof(kinds) / sizeof(kinds[0]); i++)
		kind = strcmp(kinds[i].name, argv[1]) ? kind : &kinds[i];
	if (!kind || pipe(pipes[0]) < 0 || pipe(pipes[1]) < 0) {
		fputs("usage: load KIND SECONDS TASKS [A [B]]; load.c lists the kinds\n", stderr);
		return 2;
	}
	a = argc > 4 ? strtol(argv[4], NULL, 10) : 0;
	b = argc > 5 ? strtol(argv[5], NULL, 10) : 0;
	unfinished = strtol(argv[3], NULL, 10);
	start_us = now_us();
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (unsigned short i = 0; i < (unsigned short)strtol(argv[3], NULL, 10); i++) {
		numbers[i] = i;
		if (pthread_create(&thread, &attributes, work, &numbers[i]))
			return 1;
	}
	/* A FIFO thread that never sleeps would keep this one from ending it. */
	if (sched_getscheduler(0) == SCHED_FIFO)
		sched_setparam(0, &(struct sched_param){ sched_get_priority_max(SCHED_FIFO) });
	sleep_us((int64_t)(strtod(argv[2], NULL) * 1e6));
	_exit(0);
}
