/*
 * A stopwatch, since a guest's `time` is too coarse. Each form prints microseconds.
 *
 *   timer run CMD...              the command's elapsed time, and its CPU time
 *   timer read COUNT MS FILE...   reads those files that exist, every MS milliseconds
 *   timer switch COUNT            two processes on one CPU pass a byte, for COUNT switches
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static int switch_often(long count)
{
	int there[2], back[2];
	long long start;
	cpu_set_t cpu;
	char ball = 0;

	CPU_ZERO(&cpu);
	CPU_SET(0, &cpu);
	if (sched_setaffinity(0, sizeof(cpu), &cpu) < 0 || pipe(there) < 0 || pipe(back) < 0)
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
	return 2;
}
