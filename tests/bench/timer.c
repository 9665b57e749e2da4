/*
 * A stopwatch, since a guest's `time` is too coarse. Each form prints microseconds.
 *
 *   timer run CMD...              the command's elapsed time, and its CPU time
 *   timer read COUNT MS FILE...   reads those files that exist, every MS milliseconds
 *   timer switch COUNT            two processes on one CPU pass a byte, for COUNT switches
 *   timer queue COUNT TASKS NAMES so many processes on one CPU yield COUNT times in all. They have
 *                                 so many different names. It prints the switches too.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST_FILES 16

static long long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static int time_command(char **argv)
{
	const long long start = now_us();
	const pid_t pid = fork();
	struct rusage usage;
	int status;

	if (!pid) {
		execvp(argv[0], argv);
		_exit(127);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status)
		return 1;
	printf("%lld %lld\n", now_us() - start,
	       (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL +
		       usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
	return 0;
}

static int read_files(long count, long interval_ms, char **paths)
{
	char buffer[4096]; /* a sysctl read clears as much kernel memory as it is asked for */
	int fds[MOST_FILES], files = 0;

	for (; *paths && files < MOST_FILES; paths++) {
		fds[files] = open(*paths, O_RDONLY);
		files += fds[files] >= 0;
	}
	while (count--) {
		for (int i = 0; i < files; i++) {
			lseek(fds[i], 0, SEEK_SET);
			while (read(fds[i], buffer, sizeof(buffer)) > 0)
				continue;
		}
		nanosleep(&(struct timespec){ .tv_nsec = interval_ms * 1000000 }, NULL);
	}
	return 0;
}

static int pin_to_first_cpu(void)
{
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(0, &cpu);
	return sched_setaffinity(0, sizeof(cpu), &cpu);
}

static int yield_in_queue(long count, long tasks, long names)
{
	struct rusage usage;
	long long start;
	int gate[2];
	char name[32];

	if (tasks < 1 || names < 1 || pin_to_first_cpu() < 0 || pipe(gate) < 0)
		return 1;
	for (long i = 0; i < tasks; i++) {
		if (fork())
			continue;
		snprintf(name, sizeof(name), "queued%ld", i % names);
		close(gate[1]);
		if (prctl(PR_SET_NAME, name) < 0 || read(gate[0], name, 1))
			_exit(1);
		for (count /= tasks; count > 0; count--)
			sched_yield();
		_exit(0);
	}
	start = now_us();
	close(gate[1]);
	while (wait(NULL) > 0)
		continue;
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("%lld %ld\n", now_us() - start, usage.ru_nvcsw + usage.ru_nivcsw);
	return 0;
}

static int switch_often(long count)
{
	int there[2], back[2];
	long long start;
	char ball = 0;

	if (pin_to_first_cpu() < 0 || pipe(there) < 0 || pipe(back) < 0)
		return 1;
	if (!fork()) {
		close(there[1]);
		while (read(there[0], &ball, 1) == 1 && write(back[1], &ball, 1) == 1)
			continue;
		_exit(0);
	}
	start = now_us();
	for (; count > 0; count -= 2)
		if (write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1)
			return 1;
	printf("%lld\n", now_us() - start);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "run"))
		return time_command(argv + 2);
	if (argc > 4 && !strcmp(argv[1], "read"))
		return read_files(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), argv + 4);
	if (argc > 2 && !strcmp(argv[1], "switch"))
		return switch_often(strtol(argv[2], NULL, 10));
	if (argc > 4 && !strcmp(argv[1], "queue"))
		return yield_in_queue(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10),
				      strtol(argv[4], NULL, 10));
	return 2;
}
