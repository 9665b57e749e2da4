#include "schedstats/capture/trace/function_probes.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "schedstats/capture/helper.h"
#include "schedstats/capture/trace/programs.h"

/* The first is for each program. */
#define ATTACH_PATIENCE_NS (5 * NS_PER_SECOND)
#define DETACH_PATIENCE_NS (2 * NS_PER_SECOND)

static bool is_of(const struct program *program, uint32_t probes)
{
	return program->stage == STAGE_FUNCTIONS && program->probe & probes;
}

/* Answers with an errno, or 0, for each program. */
_Noreturn static void hold(const struct bpf_object *object, uint32_t probes, int socket)
{
	VEC(int) kept = { 0 }, links = { 0 };
	char none;

	programs_for_each(program) if (is_of(program, probes)) * vec_add(&kept) =
		program_fd(object, program);
	*vec_add(&kept) = socket;
	helper_begin("balance-probe", kept.at, kept.len);
	for (size_t i = 0; i + 1 < kept.len; i++) {
		const int link = libbpf.bpf_raw_tracepoint_open(NULL, kept.at[i]);
		const int failure = link < 0 ? errno : 0;

		*vec_add(&links) = MAX(link, -1);
		if (fd_write_all(socket, &failure, sizeof(failure)) < 0)
			break;
	}
	/* Nothing is ever written: this returns when the recorder is done, or gone. */
	while (read(socket, &none, 1) < 0 && errno == EINTR)
		continue;
	vec_for_each(link, &links)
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

static uint32_t await_answers(struct function_probes *held, uint32_t probes, struct error *why_not)
{
	uint32_t attached = probes;

	programs_for_each(program)
	{
		int failure = EIO;

		if (!is_of(program, probes))
			continue;
		if (!answers_by(held->socket, monotonic_ns() + ATTACH_PATIENCE_NS)) {
			fd_close(&held->socket);
			held->helper = 0;
			error_format(why_not,
				     "attaching blocked, as it does while a real-time task "
				     "holds a CPU");
			return 0;
		}
		if (read(held->socket, &failure, sizeof(failure)) != sizeof(failure) || failure) {
			error_format(why_not, "this kernel refuses it (%s)", strerror(failure));
			attached &= ~program->probe;
		}
	}
	return usable_probes(attached);
}

uint32_t function_probes_attach(struct function_probes *held, const struct bpf_object *object,
				uint32_t probes, struct error *why_not)
{
	int sockets[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0) {
		error_format_errno(why_not, "it has no socket");
		return 0;
	}
	*held = (struct function_probes){ fork(), sockets[0] };
	if (!held->helper)
		hold(object, probes, sockets[1]);
	fd_close(&sockets[1]);
	if (held->helper < 0) {
		error_format_errno(why_not, "it cannot start");
		fd_close(&held->socket);
		held->helper = 0;
		return 0;
	}
	probes = await_answers(held, probes, why_not);
	if (!probes)
		function_probes_detach(held);
	return probes;
}

/* A helper that is blocked is left to end by itself. */
void function_probes_detach(struct function_probes *held)
{
	if (!held->helper)
		return;
	shutdown(held->socket, SHUT_WR);
	if (answers_by(held->socket, monotonic_ns() + DETACH_PATIENCE_NS))
		waitpid(held->helper, NULL, 0);
	fd_close(&held->socket);
	held->helper = 0;
}
