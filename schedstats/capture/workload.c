#include "schedstats/capture/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"

_Noreturn static void exec_command(char *const *argv, const struct inheritance *inheritance,
				   int failures)
{
	int failure;

	setrlimit(RLIMIT_NOFILE, &inheritance->files);
	dup2(inheritance->streams[0], STDOUT_FILENO);
	dup2(inheritance->streams[1], STDERR_FILENO);
	signals_restore();
	execvp(argv[0], argv);
	failure = errno;
	fd_write_all(failures, &failure, sizeof(failure));
	_exit(failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

int workload_start(struct workload *workload, char *const *argv,
		   const struct inheritance *inheritance, struct error *err)
{
	AUTO_BUF struct buf failure = { 0 };
	int failures[2];

	*workload = (struct workload){ .start_ns = monotonic_ns() };
	if (pipe2(failures, O_CLOEXEC) < 0)
		return error_errno(err, "cannot start %s", argv[0]);
	workload->pid = fork();
	if (!workload->pid)
		exec_command(argv, inheritance, failures[1]);
	fd_close(&failures[1]);
	if (workload->pid > 0)
		fd_read_all(failures[0], &failure); /* a successful exec closes it */
	fd_close(&failures[0]);
	if (workload->pid < 0)
		return error_errno(err, "cannot start %s", argv[0]);
	if (failure.len < sizeof(errno))
		return 0;
	workload_reap(workload);
	memcpy(&errno, failure.at, sizeof(errno));
	if (errno == ENOENT && !strchr(argv[0], '/'))
		return error_set(err, "%s: command not found", argv[0]);
	return error_errno(err, "%s", argv[0]);
}

bool workload_has_ended(struct workload *workload)
{
	siginfo_t info = { 0 };

	if (!workload->outcome.elapsed_ns &&
	    (waitid(P_PID, (id_t)workload->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
	     info.si_pid))
		workload->outcome.elapsed_ns = monotonic_ns() - workload->start_ns;
	return workload->outcome.elapsed_ns;
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

void workload_reap(struct workload *workload)
{
	struct rusage usage = { 0 };
	int status = 0;

	while (wait4(workload->pid, &status, 0, &usage) < 0 && errno == EINTR)
		continue;
	workload->outcome.has_status = true;
	workload->outcome.status =
		WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
	workload->outcome.cpu_ns = ns_of(usage.ru_utime) + ns_of(usage.ru_stime);
	workload->pid = 0;
}

void workload_forward(const struct workload *workload, const struct signalfd_siginfo *signal)
{
	/*
	 * The terminal sends SIGINT and SIGQUIT to the whole foreground group, but SIGHUP first to
	 * the session leader alone.
	 */
	const bool from_terminal = signal->ssi_code == SI_KERNEL &&
				   (signal->ssi_signo == SIGINT || signal->ssi_signo == SIGQUIT ||
				    (signal->ssi_signo == SIGHUP && getsid(0) != getpid()));

	if (from_terminal && getpgid(workload->pid) == getpgrp())
		return;
	kill(workload->pid, (int)signal->ssi_signo);
	/* A stopped process must be continued before it can handle these. Shells do the same. */
	if (signal->ssi_signo == SIGTERM || signal->ssi_signo == SIGHUP)
		kill(workload->pid, SIGCONT);
}
