#include "schedstats/capture/machine.h"

#include "schedstats/capture/host.h"

int machine_open(struct machine *machine, const char *sysroot, const char *const *event_lists,
		 size_t count, struct error *err)
{
	*machine = (struct machine){ 0 };
	if (sysroot_open(&machine->root, sysroot, err) < 0)
		return -1;
	machine->bad_events =
		events_resolve(&machine->events, &machine->root, event_lists, count, err) < 0;
	return machine->bad_events ? -1 : sampler_open(&machine->sampler, &machine->root, err);
}

int machine_start(struct machine *machine, struct error *warning)
{
	/* First, so that the guardian is not forked with thousands of counters open. */
	const int status = sysctl_hold(&machine->hold, &machine->root, warning);

	if (machine->events.all.len) {
		counters_open(&machine->counters, &machine->events, &machine->sampler.online,
			      &real_perf_calls);
		machine->sampler.counters = &machine->counters;
	}
	return status;
}

void machine_describe(const struct machine *machine, struct run_info *info)
{
	info->kind = INPUT_RECORDING;
	host_identify(&machine->root, info);
	events_describe(&machine->events, info);
}

void machine_close(struct machine *machine)
{
	if (!machine->root.label)
		return;
	sysctl_release(&machine->hold);
	counters_close(&machine->counters);
	sampler_close(&machine->sampler);
	events_free(&machine->events);
	sysroot_close(&machine->root);
	*machine = (struct machine){ 0 };
}
