/*
 * A stopwatch for a guest, whose own `time` is too coarse. Both forms print microseconds.
 *
 *   timer run CMD...              the command's elapsed time, and its CPU time
 *   timer read COUNT MS FILE...   reads the files every MS milliseconds, as a recorder must
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST_FILES 8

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
	int fds[MOST_FILES], files;

	for (files = 0; paths[files] && files < MOST_FILES; files++)
		fds[files] = open(paths[files], O_RDONLY);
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

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "run"))
		return time_command(argv + 2);
	if (argc > 4 && !strcmp(argv[1], "read"))
		return read_files(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), argv + 4);
	return 2;
}
