#include "schedstats/capture/machine.h"

#include <inttypes.h>

#include "parse/recording_write.h"
#include "schedstats/capture/host.h"
#include "schedstats/capture/process.h"
#include "schedstats/capture/sources/cpu_time.h"
#include "schedstats/capture/sources/events.h"
#include "schedstats/capture/sources/schedstat.h"
#include "schedstats/capture/sources/threads.h"
#include "schedstats/capture/sources/topology.h"

/*
 * In the order that they are started and read. schedstat is first: it finds the online CPUs for
 * the rest, and it forks, which is cheaper before thousands of perf events are open.
 */
/* clang-format off */
static const struct source_sampler *const samplers[] = {
	&schedstat_sampler,
	&cpu_time_sampler,
	&events_sampler,
	&threads_sampler,
	&topology_sampler,
	NULL,
};
/* clang-format on */

int machine_open(struct machine *machine, const struct capture_request *request, struct error *err)
{
	struct sampling *sampling = &machine->sampling;

	*machine = (struct machine){ .sampling.request = *request };
	if (sysroot_open(&sampling->root, request->sysroot, err) < 0)
		return -1;
	list_for_each(sampler, samplers) {
		void *state = xcalloc(1, MAX(sampler->state_size, 1));

		*vec_add(&machine->sources) = (struct open_source){ sampler, state };
		machine->bad_request = sampler->check && sampler->check(state, sampling, err) < 0;
		if (machine->bad_request)
			return -1;
	}
	vec_for_each(source, &machine->sources)
		if (source->sampler->open &&
		    source->sampler->open(source->state, sampling, err) < 0)
			return -1;
	machine->pid = request->pid ? process_of(&sampling->root, request->pid) : 0;
	if (request->pid && !machine->pid)
		return error_set(err, "-p %" PRIu32 ": no such process", request->pid);
	machine_begin_run(machine);
	return 0;
}

int machine_start(struct machine *machine, struct error *warning)
{
	int status = 0;

	vec_for_each(source, &machine->sources)
		if (source->sampler->start &&
		    source->sampler->start(source->state, &machine->sampling, warning) < 0)
			status = -1;
	return status;
}

void machine_describe(const struct machine *machine, struct run_info *info)
{
	info->kind = INPUT_RECORDING;
	info->id = machine->run_id;
	info->pid = machine->pid;
	info->interval_ns = machine->sampling.request.interval_ns;
	host_identify(&machine->sampling.root, info);
	vec_for_each(source, &machine->sources)
		if (source->sampler->describe)
			source->sampler->describe(source->state, &machine->sampling, info);
}

void machine_begin_run(struct machine *machine)
{
	machine->run_id = monotonic_ns();
	machine->sampling.first = true;
	machine->sampling.workload_pid = machine->pid;
}

int machine_sample(struct machine *machine, struct buf *out, bool last, struct error *err)
{
	struct sampling *sampling = &machine->sampling;

	sample_clear(&sampling->sample);
	sampling->exhaustive = sampling->first || last;
	vec_for_each(source, &machine->sources) {
		source->data.len = 0;
		if (source->sampler->read(source->state, sampling, &source->data, err) < 0)
			return -1;
	}
	sampling->first = false;

	recording_put_sample(out, machine->run_id, &sampling->sample);
	vec_for_each(source, &machine->sources)
		if (source->data.len)
			recording_put_data(out, source->sampler->parser,
					   substr_of_buf(&source->data));
	return 0;
}

void machine_close(struct machine *machine)
{
	if (!machine->sampling.root.label)
		return;
	vec_for_each(source, &machine->sources) {
		if (source->sampler->close)
			source->sampler->close(source->state);
		free(source->state);
		buf_free(&source->data);
	}
	vec_free(&machine->sources);
	sample_free(&machine->sampling.sample);
	cpuset_free(&machine->sampling.online);
	sysroot_close(&machine->sampling.root);
	*machine = (struct machine){ 0 };
}
