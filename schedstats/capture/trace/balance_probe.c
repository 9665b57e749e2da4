#include "schedstats/capture/trace/balance_probe.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "schedstats/capture/helper.h"
#include "schedstats/capture/trace/libbpf.h"

#define ATTACH_PATIENCE_NS (5 * NS_PER_SECOND)
#define DETACH_PATIENCE_NS (2 * NS_PER_SECOND)

_Noreturn static void hold(const int *programs, int socket)
{
	const int kept[] = { programs[0], programs[1], socket };
	int links[NR_BALANCE_PROGRAMS] = { -1, -1 }, failure = 0;
	char none;

	helper_begin("balance-probe", kept, ARRAY_SIZE(kept));
	for (size_t i = 0; i < NR_BALANCE_PROGRAMS && !failure; i++) {
		links[i] = libbpf.bpf_raw_tracepoint_open(NULL, programs[i]);
		failure = links[i] < 0 ? errno : 0;
	}
	fd_write_all(socket, &failure, sizeof(failure));
	/* Nothing is ever written: this returns when the recorder is done, or gone. */
	while (!failure && read(socket, &none, 1) < 0 && errno == EINTR)
		continue;
	array_for_each(link, links)
		fd_close(link);
	_exit(0);
}

static bool answers_by(int socket, uint64_t deadline_ns)
{
	int ready;

	while ((ready = poll_until(&(struct pollfd){ socket, POLLIN }, deadline_ns, NULL)) < 0 &&
	       errno == EINTR)
		continue;
	return ready > 0;
}

int balance_probe_attach(struct balance_probe *probe, const int *programs, struct error *err)
{
	int sockets[2], failure = EIO;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0)
		return error_errno(err, "it has no socket");
	*probe = (struct balance_probe){ fork(), sockets[0] };
	if (!probe->helper)
		hold(programs, sockets[1]);
	fd_close(&sockets[1]);
	if (probe->helper < 0 || !answers_by(probe->socket, monotonic_ns() + ATTACH_PATIENCE_NS)) {
		const bool forked = probe->helper > 0;

		fd_close(&probe->socket);
		probe->helper = 0;
		return forked ? error_set(err, "attaching it blocked, as it does while a real-time "
					       "task holds a CPU")
			      : error_errno(err, "it cannot start");
	}
	if (read(probe->socket, &failure, sizeof(failure)) == sizeof(failure) && !failure)
		return 0;
	balance_probe_detach(probe);
	return error_set(err, "this kernel refuses it (%s)", strerror(failure));
}

/* A helper that is blocked is left to end by itself. */
void balance_probe_detach(struct balance_probe *probe)
{
	if (!probe->helper)
		return;
	shutdown(probe->socket, SHUT_WR);
	if (answers_by(probe->socket, monotonic_ns() + DETACH_PATIENCE_NS))
		waitpid(probe->helper, NULL, 0);
	fd_close(&probe->socket);
	probe->helper = 0;
}
