#include "schedstats/capture/signals.h"

#include <unistd.h>

#include "lib/fd.h"

/* We ignore SIGPIPE and SIGXFSZ, to get an error from write(). SIGCHLD must not be ignored. */
static const int changed[] = { SIGPIPE, SIGXFSZ, SIGCHLD };
static struct sigaction original_actions[ARRAY_SIZE(changed)];
static sigset_t original_mask;

void signals_remember(void)
{
	sigprocmask(SIG_BLOCK, NULL, &original_mask);
	for (size_t i = 0; i < ARRAY_SIZE(changed); i++)
		sigaction(changed[i],
			  &(struct sigaction){ .sa_handler =
						       changed[i] == SIGCHLD ? SIG_DFL : SIG_IGN },
			  &original_actions[i]);
}

int signals_catch(struct error *err)
{
	static const int caught[] = { SIGINT,  SIGTERM,	  SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM,
				      SIGPROF, SIGVTALRM, SIGXCPU, SIGIO,   SIGPWR,  SIGCHLD };
	struct sigaction hangup;
	sigset_t set;
	int fd;

	sigemptyset(&set);
	array_for_each(number, caught)
		sigaddset(&set, *number);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&set, number);
	/* A blocked signal is queued even if it is ignored, which would undo nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return fd < 0 ? error_errno(err, "signalfd") : fd;
}

void signals_restore(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(changed); i++)
		sigaction(changed[i], &original_actions[i], NULL);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

void signals_discard(int fd)
{
	struct signalfd_siginfo info;

	while (read(fd, &info, sizeof(info)) > 0)
		continue;
}

void signals_release(int *fd)
{
	if (*fd < 0)
		return;
	signals_discard(*fd);
	fd_close(fd);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}
